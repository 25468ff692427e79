import { chmodSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { leftOutByDf } from "../../src/tools/toolsets/linux/mounts.ts";
import { scratch } from "../support/scratch.ts";
import { readingsOf } from "../support/web-cases.ts";

/** The reading of a check of a script, run where `files` are. */
async function check(script, expectation, { files, command, ...more } = {}) {
  const keys = {
    commands: { it: { run: ["sh", "-c", script], ...command } },
    checks: { it: { call: "it", expect: expectation, ...more } },
  };
  return (await readingsOf(keys, { files, env: { SHOP_TOKEN: "PlumOrchard7-secret" } })).it;
}

const utf16 = (text) => Buffer.from(text, "utf16le");

it.each([
  ["UTF-16 with a mark", utf16("\uFEFFdisk échec\r\n"), "failing"],
  ["big-endian UTF-16 with a mark", utf16("\uFEFFdisk échec\r\n").swap16(), "failing"],
  ["a clean log in UTF-16 with a mark", utf16("\uFEFFdisk fine\r\n"), "healthy"],
  ["UTF-16 that ends in half a letter", utf16("\uFEFFdisk fine").subarray(0, -1), "unknown"],
  ["a page that claims another encoding", "<meta charset=latin1>disk échec", "failing"],
  ["UTF-16 with none", utf16("disk failed\n"), "unknown"],
  ["big-endian UTF-16", utf16("disk failed\n").swap16(), "unknown"],
  ["Latin-1", Buffer.from("disk échec\n", "latin1"), "unknown"],
  ["Latin-1, beside words that can be read", Buffer.from("échec\ndisk failed\n", "latin1"), "failing"],
  ["decomposed accents", "disk échec\n".normalize("NFD"), "failing"],
  ["colour between the words", "disk \x1b[1;31mfailed\x1b[0m\x1b[K\n", "failing"],
  ["a clean log in colour", "disk \x1b[32mfine\x1b[0m\n", "healthy"],
  ["a clean log that was truncated in place", `${"\0".repeat(100)}disk fine\n`, "healthy"],
  ["a clean log that holds the replacement character", "disk \uFFFD fine\n", "healthy"],
])("not_matches, on %s", async (_, log, state) => {
  const reading = await check("cat log", { not_matches: "disk (échec|failed)" }, { files: { log } });
  expect(reading).toMatchObject({
    state,
    ...(state === "unknown" && { reason: expect.stringContaining("not UTF-8") }),
  });
});

it.each([
  ["échec", { not_matches: "échec".normalize("NFD") }, "failing"],
  ["prêt".normalize("NFD"), { equals: "prêt" }, "healthy"],
  ["\x1b[32m42\x1b[0m", { below: 50 }, "healthy"],
  ["\x1b[31mred\x1b[0m", { not_matches: "\\x1b\\[31m" }, "failing"],
  ['{"log":"disk \\u001b[31mfailed"}', { json: "log", not_matches: "disk failed" }, "failing"],
])("%j against %j is %s", async (log, expectation, state) => {
  expect((await check("cat log", expectation, { files: { log } })).state).toBe(state);
});

it.each([
  ["tail gone.log | grep -c ERROR", "unknown", /could not read everything: .*gone.log/],
  ["no-such-program | grep -c ERROR", "unknown", /no-such-program: (command )?not found/],
  ["cat . | grep -c ERROR", "unknown", /Is a directory/],
  ["cat gone.log log | grep -c fine", "failing", /at the limit/],
  ["echo 'psql: FATAL: password authentication failed' >&2 | grep -c ERROR", "unknown", /FATAL/],
  ["echo 'No resources found' >&2 | grep -c ERROR", "healthy"],
  ["cat gone.log 2>/dev/null | grep -c ERROR", "healthy"],
  ["echo 'warning: cannot change locale' >&2; grep -c ERROR log", "healthy"],
])("%s is %s", async (script, state, reason?) => {
  const reading = await check(script, { below: 1 }, { files: { log: "fine\n" }, command: { ok: [0, 1] } });
  expect([reading.state, reading.reason]).toEqual([state, reason && expect.stringMatching(reason)]);
});

it("what is missing from a part of the output is not known to be missing", async () => {
  expect(await check("cat gone.log | grep -c done; true", { above: 0 })).toMatchObject({ state: "unknown" });
  expect(await check("yes | head -c 3000000", { matches: "done" })).toMatchObject({
    state: "unknown",
    reason: expect.stringContaining("too long"),
  });
});

it.each([
  ["echo 'no queue named mail' >&2; exit 3", "it failed with exit code 3: no queue named mail"],
  ["echo inactive; exit 3", "it failed with exit code 3: inactive"],
  ["exit 3", "it failed with exit code 3"],
])("%s says what the program said", async (script, reason) => {
  expect(await check(script, undefined)).toMatchObject({ state: "failing", reason });
});

const DEPTH = { message: "${{ queue }} holds ${{ value }} (limit ${{ limit }})" };
const command = { ...DEPTH, params: { queue: { type: "string", default: "mail" } } };

it.each([
  [{ below: 100 }, {}, "mail holds 500 (limit 100)"],
  [{ below: 100 }, { with: { queue: "sms" } }, "sms holds 500 (limit 100)"],
  [{ below: 100 }, { with: { queue: "${{ env.SHOP_TOKEN }}" } }, expect.not.stringContaining("PlumOrchard7")],
  [{ below: 100 }, { message: "Mail is late" }, "Mail is late"],
  [{ below: 100 }, { message: "${{ env.UNSET }} is late" }, "500 is over the limit of 100"],
  [{ extract: "(\\d)00", below: 1 }, {}, "5 is over the limit of 1"],
  [{ equals: 0 }, {}, '"500" is not 0'],
])("a fault against %j, with %j, is worded", async (expectation, more, reason) => {
  expect(await check("echo 500", expectation, { command, ...more })).toMatchObject({ state: "failing", reason });
});

it("each member has the message, and a misspelt fact is refused at load", async () => {
  const disks = (message) => check("echo /var 96%; echo /srv 91%", { extract: "(\\d+)%", below: 90 }, { message });
  expect(await disks("${{ member }} is ${{ value }}% full")).toMatchObject({
    reason: "/var is 96% full, and 1 more",
    members: [{ reason: "/var is 96% full" }, { reason: "/srv is 91% full" }],
  });
  await expect(disks("${{ vaule }}")).rejects.toThrow(/vaule }} means nothing here.*"value"/);
});

it.each([
  ["UTF-8", "fine\ndisk (échec)\n", "failing"],
  ["decomposed accents", "disk (échec)\n".normalize("NFD"), "failing"],
  ["colour between the words", "\x1b[31mdisk\x1b[0m (échec)\n", "failing"],
  ["a log that was truncated in place", "\0\0\0\0\ndisk (échec)\n", "failing"],
  ["UTF-16 with a mark", utf16("\uFEFFfine\r\ndisk (échec)\r\n"), "failing"],
  ["big-endian UTF-16", utf16("\uFEFFdisk (échec)\r\n").swap16(), "failing"],
  ["a clean log in UTF-16", utf16("\uFEFFdisk fine\r\n"), "healthy"],
  ["UTF-16 with no mark", utf16("disk (échec)\n"), "unknown"],
  ["Latin-1", Buffer.from("disk (échec)\n", "latin1"), "unknown"],
  ["a packed log", gzipSync("disk (échec)\n"), "unknown"],
  ["an empty file", "", "healthy"],
])("each command that reads a log, on %s", async (_, log, state) => {
  const folder = scratch({ log });
  const [text, path, expectation] = ["disk (échec)", `${folder}/log`, { not_matches: "échec" }];
  const checks = {
    count: { call: "files_count", with: { text, path }, expect: { below: 1 } },
    search: { call: "files_search", with: { text, path }, expect: expectation },
    anyCase: { call: "linux_log_search", with: { text: text.toUpperCase(), file: path }, expect: expectation },
    tail: { call: "linux_log_tail", with: { lines: 1, file: path }, expect: expectation },
  };
  const readings = await readingsOf({ use: [{ files: { within: folder } }, { linux: { logs: folder } }], checks });
  expect(Object.values(readings).map((reading) => reading.state)).toEqual(Array(4).fill(state));
});

it.each([
  [{ "logs/a": "fine\n", "logs/b": utf16("\uFEFFfine\r\nERROR 9\r\n") }, "failing", "logs/b:2:ERROR 9"],
  [{ "logs/a": "\0\0\nERROR 9\n" }, "unknown", "Not everything was searched"],
  [{ "logs/a": `${"ERROR 1\n".repeat(60)}ERROR 9\n` }, "unknown", "Only the first 50"],
  [{ "logs/a": "ERROR 1\n", "logs/.env": utf16("\uFEFFERROR 9") }, "healthy", "logs/a:1:ERROR 1"],
])("files_search in a folder, case %#", async (files, state, words) => {
  const it = { call: "files_search", with: { text: "ERROR", path: "logs" }, expect: { not_matches: "ERROR 9" } };
  const readings = await readingsOf({ use: ["files"], checks: { it } }, { files });
  expect(readings.it).toMatchObject({ state, output: expect.stringContaining(words) });
});

it.each([
  ["systemd_failed_count", "systemctl", "echo 'Failed to connect to bus: Host is down' >&2; exit 1", "unknown"],
  ["systemd_failed", "systemctl", "true", "healthy"],
  ["systemd_errors", "journalctl", "echo 'No journal files were found.' >&2; echo '-- No entries --'", "unknown"],
  ["systemd_journal", "journalctl", "true", "unknown"],
  ["systemd_journal", "journalctl", "echo started", "healthy"],
  ["systemd_journal", "journalctl", "echo panic", "failing"],
  ["gh_runs", "gh", "echo 'To get started with GitHub CLI, please run:  gh auth login' >&2; exit 4", "unknown"],
  ["git_status", "unused", "the real git, outside a repository", "unknown"],
])("%s, where %s does %s", async (call, program, script, state) => {
  const bin = scratch({ [program]: `#!/bin/sh\n${script}` });
  chmodSync(`${bin}/${program}`, 0o755);
  const it = { call, with: call === "systemd_journal" ? { unit: "web" } : {}, expect: { not_matches: "panic" } };
  const env = { PATH: `${bin}:${process.env.PATH}` };
  expect((await readingsOf({ use: [call.split("_")[0]], checks: { it } }, { env })).it.state).toBe(state);
});

it.each([
  ["echo fine; echo 'panic: nil map' >&2", "failing", "panic: nil map"],
  ["echo 'GET /x: No such file or directory' >&2", "healthy", undefined],
  ["printf 'caf\\351'", "unknown", "not UTF-8"],
  ["echo 'No such container: web' >&2; exit 1", "failing", "No such container"],
])("docker_logs, where docker does %s", async (script, state, words) => {
  const bin = scratch({ docker: `#!/bin/sh\n${script}` });
  chmodSync(`${bin}/docker`, 0o755);
  const it = { call: "docker_logs", with: { container: "web" }, expect: { not_matches: "panic.*" } };
  const readings = await readingsOf(
    { use: ["docker"], checks: { it } },
    { env: { PATH: `${bin}:${process.env.PATH}` } },
  );
  expect([readings.it.state, readings.it.reason]).toEqual([state, words && expect.stringContaining(words)]);
});

it("a mount that df leaves out is missed only if its disk is listed nowhere", () => {
  const mounted = [
    "/dev/sda1 / ext4 rw 0 0",
    "/dev/sda1 /root/bound ext4 rw 0 0",
    "/dev/sdb1 /root/my\\040data xfs rw 0 0",
    "nas:/home /net nfs4 rw 0 0",
    "/dev/loop0 /snap/core squashfs ro 0 0",
    "portal /run/user/1000/doc fuse.portal rw 0 0",
    "/dev/sdc1 /mnt/old ext4 rw 0 0",
    "tmpfs /mnt tmpfs rw 0 0",
  ];
  expect(leftOutByDf(mounted.join("\n"), [{ path: "/" }, { path: "/mnt" }])).toEqual(["/root/my data", "/net"]);
});
