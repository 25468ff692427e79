// Each rule of the guard, with a value on either side of it. guard.test.ts has the properties that hold for any value.
import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, it } from "vitest";
import { guard } from "../../src/playbook/guard/guard.ts";
import { Slot } from "../../src/playbook/schema.ts";
import { scratch } from "../support/scratch.ts";

const PLACE = { cwd: "/srv/app", env: { HOME: "/home/app", UNIT: "web", SITE: "https://blog.example.com/a" } };

/** The argument that the program gets, or the refusal. */
async function ruling(slots, values, { argument = "${{ a }}", place = PLACE } = {}) {
  const params = Object.fromEntries(Object.entries(slots).map(([name, slot]) => [name, Slot.parse(slot)]));
  const result = await guard({ name: "show", run: ["show", argument], params }, values, place);
  return result.kind === "allowed" ? result.argv[1] : { refused: result.reason };
}

const refused = (words) => ({ refused: expect.stringContaining(words) });
const TEXT = { type: "string" };

it.each([
  [{ a: TEXT }, "x", refused("an object of slots")],
  [{ a: { ...TEXT, default: "d" } }, [], refused("an object of slots")],
  [{ a: { ...TEXT, default: "d" } }, 5, refused("an object of slots")],
  [{ a: { ...TEXT, default: "d" } }, null, "d"],
  [{ a: { ...TEXT, default: "d" } }, { a: null, b: undefined }, "d"],
  [{ a: { ...TEXT, default: "d" } }, { a: "x" }, "x"],
  [{ a: TEXT }, {}, refused("a is required")],
  [{ a: TEXT, unused: TEXT }, { a: "x" }, refused("unused is required")],
  [{ a: TEXT }, { a: { b: 1 } }, refused("must be one value")],
  [{ a: TEXT }, { a: "x", b: "y" }, refused('"b" cannot be set. show takes a.')],
  [{ a: { ...TEXT, value: "fixed" } }, { a: "fixed" }, refused("show takes no values")],
  [{ a: { ...TEXT, value: "${{ env.UNIT }}" } }, {}, "web"],
  [{ a: { ...TEXT, value: "${{ env.ABSENT }}" } }, {}, refused("a has no value. The variable ABSENT is not set.")],
  [{ a: TEXT }, { a: "x\0" }, refused("no argument can carry")],
  [{ a: TEXT }, { a: "x\ud800" }, refused("no argument can carry")],
])("the slots %j, given %j, give %j", async (slots, values, expected) => {
  expect(await ruling(slots, values)).toEqual(expected);
});

it.each([
  [{ ...TEXT, max_length: 2 }, "😀😀", "😀😀"],
  [{ ...TEXT, max_length: 2 }, "abc", refused("at most 2 characters")],
  [{ ...TEXT, pattern: "[a-z]+" }, "ab1", refused("must match the pattern")],
  [{ ...TEXT, pattern: "(a+)+" }, `${"a".repeat(50)}!`, refused("has a pattern that took over 1 s")],
  [{ type: "integer", min: 10, max: 20 }, "010", "10"],
  [{ type: "integer", min: 10, max: 20 }, 20, "20"],
  [{ type: "integer", min: 10, max: 20 }, 9, refused("at least 10")],
  [{ type: "integer", min: 10, max: 20 }, 21, refused("at most 20")],
  [{ type: "integer", allow_dash: true }, -5, "-5"],
  [{ type: "integer" }, " 5", refused("a whole number")],
  [{ type: "integer" }, "5 ", refused("a whole number")],
  [{ type: "integer" }, "9".repeat(16), refused("a whole number")],
  [{ type: "enum", values: [1, "${{ env.UNIT }}"] }, "web", "web"],
  [{ type: "enum", values: [1, "${{ env.UNIT }}"] }, "db", refused("must be one of 1, web.")],
  [{ type: "enum", values: ["${{ env.ABSENT }}"] }, "undefined", refused("one of ${{ env.ABSENT }} (not set)")],
])("the slot %j, given %j, gives %j", async (slot, value, expected) => {
  expect(await ruling({ a: slot }, { a: value })).toEqual(expected);
});

const SHOP = "https://shop.example.com/";

it.each([
  ["HTTPS://Shop.Example.com:443", SHOP],
  ["http://shop.example.com/", "http://shop.example.com/"],
  ["https://blog.example.com/b", "https://blog.example.com/b"],
  [SHOP.padEnd(2000, "a"), SHOP.padEnd(2000, "a")],
  [SHOP.padEnd(2001, "a"), refused("must be an http")],
  ["shop.example.com", refused("must be an http")],
  ["ftp://shop.example.com/", refused("must be an http")],
  ["git+https://shop.example.com/", refused("must be an http")],
  ["https://user@shop.example.com/", refused("user name or password")],
  ["https://:word@shop.example.com/", refused("user name or password")],
  ["https://null/", refused("these hosts")],
  ["https://undefined/", refused("these hosts")],
  ["https://example.com/", refused("port included: shop.example.com, blog.example.com, not a host.")],
])("the address %# is judged by its parsed host", async (value, expected) => {
  const hosts = ["shop.example.com", "${{ env.SITE }}", "https://", "not a host"];
  expect(await ruling({ a: { type: "url", hosts } }, { a: value })).toEqual(expected);
});

it.each([
  ["${{ a }}", { a: "-x" }, refused('a must not start with "-"')],
  ["${{ a }}.log", { a: "-x" }, refused('a must not start with "-"')],
  ["${{ a }}-", { a: "x" }, "x-"],
  ["${{ a }}-x", { a: "" }, refused('a must not start with "-"')],
  ["${{ a }}${{ b }}", { a: "", b: "-x" }, refused('b must not start with "-"')],
  ["${{ dash }}${{ a }}", { dash: "", a: "-x" }, refused('a must not start with "-"')],
  ["${{ dash }}", { dash: "-x" }, "-x"],
  ["--name=${{ a }}", { a: "-x" }, "--name=-x"],
  ["${{ a }}", { a: "../x" }, "../x"],
  ["logs/${{ a }}", { a: "a..b/..c/d../." }, "logs/a..b/..c/d../."],
  ["logs/${{ a }}", { a: "../x" }, refused("a is part of a path")],
  ["logs/${{ a }}", { a: "%2E./x" }, refused("a is part of a path")],
  ["logs/${{ a }}${{ b }}", { a: ".", b: "." }, refused("is part of a path")],
  ["../logs/${{ a }}", { a: "x" }, "../logs/x"],
  ["../logs/${{ a }}", { a: ".." }, refused("a is part of a path")],
  ["logs/${{ up }}", {}, "logs/.."],
  ["${{ env.ABSENT }}", {}, refused("ABSENT is not set")],
])("the argument %s, given %j, gives %j", async (argument, values, expected) => {
  const optional = { ...TEXT, default: "" };
  const up = { type: "enum", values: [".."], default: ".." };
  const slots = { a: optional, b: optional, dash: { ...optional, allow_dash: true }, up };
  expect(await ruling(slots, values, { argument })).toEqual(expected);
});

describe("a path", () => {
  const judge = (value, slot = {}, place = PLACE) => ruling({ a: { type: "path", ...slot } }, { a: value }, { place });
  const SECRET = refused("may hold secrets");

  it.each([
    ...[".git", ".ssh", ".gnupg", ".aws", ".azure", ".kube", ".docker"].map((folder) => `a/${folder}/b/config`),
    ...[".env", ".env.local", ".env-prod", ".env_prod", "prod.env", ".prod.env", ".envrc"],
    ...["pem", "key", "p8", "p12", "pfx", "ppk", "jks", "keystore", "kdbx", "tfstate", "tfvars"].map(
      (end) => `a.${end}`,
    ),
    ...["id_rsa", "id_dsa", "id_ecdsa_sk", "id_ed25519.old", "ssh_host_rsa_key", "a/b/c/ID_RSA"],
    ...[".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials", ".htpasswd"],
    ...["credentials.json", "credentials.toml", "gha-creds-1.json", "kubeconfig"],
    ...[".env.example.local", ".env.x.env.example", "id_rsa.pub.old", ".ssh/id_rsa.pub"],
  ])("to %s is refused, unless the slot allows secrets", async (path) => {
    expect([await judge(path), await judge(path, { allow_secrets: true })]).toEqual([SECRET, path]);
  });

  it.each([".env.example", ".env.sample", ".env.template", ".env.dist", "id_rsa.pub", "a.key/notes"])(
    "to %s is allowed",
    async (path) => expect(await judge(path)).toBe(path),
  );

  it.each([
    ...["/proc/4194305", "/proc/4194305/environ", "/proc/kcore", "/etc/shadow", "/etc/gshadow"].map((p) => [p, SECRET]),
    ...["/run/secrets", "/run/credentials/web/key", "/var/run/secrets/token"].map((path) => [path, SECRET]),
    ...["/proc/meminfo", "/proc/1x", "/srv/etc/shadow", "/run/secrets-howto"].map((path) => [path, path]),
  ])("to %s, within the root, gives %j", async (path, expected) => {
    // As another host would resolve them, so that this machine's own links play no part.
    const place = { ...PLACE, realPaths: async (paths) => paths.map((one) => resolve("/", one)) };
    expect(await judge(path, { within: ["/"] }, place)).toEqual(expected);
  });

  it.each([
    ["", refused("1 to 4,096")],
    ["a/".repeat(2048), "a/".repeat(2048)],
    [`${"a/".repeat(2048)}a`, refused("1 to 4,096")],
    ["../app-old/a", refused("within the working directory, after")],
    ["/etc/hosts", refused("within the working directory, after")],
    ["/srv/app/a", "/srv/app/a"],
    ["b/../a", "/srv/app/a"],
    ...["@a", "+a", "!a", "(a", "|a", "<a", ">a", "~a", "host:a", "a=b"].map((path) => [path, `./${path}`]),
    ...["a/b:c", "a@b"].map((path) => [path, path]),
    ["-a=b", refused('must not start with "-"')],
  ])("row %# is passed on as a plain path, or refused", async (path, expected) => {
    expect(await judge(path)).toEqual(expected);
  });

  it("is judged by its own name and by where its links lead", async () => {
    const cwd = scratch({ "logs/a.log": "", "logs/.env": "" });
    const links = { harmless: ".env", "b.key": "a.log", out: "/etc", in: join(cwd, "logs"), loop: "loop" };
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(cwd, "logs", name));
    const inLogs = (name) => judge(`logs/${name}`, { within: ["logs/loop", "logs"] }, { ...PLACE, cwd });
    expect(await Promise.all(["harmless", "b.key", "out/hosts", "in/a.log", "loop"].map(inLogs))).toEqual([
      SECRET,
      SECRET,
      refused("within logs/loop or logs"),
      join(cwd, "logs/a.log"),
      refused("too many links"),
    ]);
  });

  it.each([
    ["/srv/app/state", "state/notes", SECRET],
    ["/srv/app/state", "notes", "notes"],
    ["/srv/app", "state.db", SECRET],
    ["/srv/app", "state.db-wal", SECRET],
    ["/srv/app", "notes", "notes"],
  ])("with our state in %s, %s gives %j even where secrets are allowed", async (folder, path, expected) => {
    const place = { ...PLACE, env: { AGENT_REACH_STATE_DIR: folder } };
    expect(await judge(path, { allow_secrets: true }, place)).toEqual(expected);
  });

  it.each([
    ["~", "logs/a", "logs/a"],
    ["~/logs", "logs/a", "logs/a"],
    ["~/logs", "other/a", refused("within ~/logs")],
    ["~logs", "~logs/a", "./~logs/a"],
    ["logs/~", "logs/a", refused("within logs/~")],
  ])("on another host, within %s, %s gives %j", async (within, path, expected) => {
    const place = { ...PLACE, realPaths: async (paths) => paths.map((one) => resolve("/home/remote", one)) };
    expect(await judge(path, { within: [within] }, place)).toEqual(expected);
  });

  it("is given to the sandbox, which shows the program that file alone", async () => {
    const params = { a: Slot.parse({ type: "path" }), b: Slot.parse(TEXT) };
    const command = { name: "show", run: ["show", "${{ a }}", "${{ b }}"], params };
    expect(await guard(command, { a: "x", b: "y" }, PLACE)).toMatchObject({ paths: ["/srv/app/x"] });
  });
});
