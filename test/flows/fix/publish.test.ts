import { gunzipSync } from "node:zlib";
import { expect, it } from "vitest";
import { takeClaim } from "../../../src/flows/approval/claims.ts";
import { renderDiff } from "../../../src/flows/fix/patch/patch.ts";
import { packProveOutput, unpackProveOutput } from "../../../src/flows/fix/prove-output.ts";
import { publishFix } from "../../../src/flows/fix/publish.ts";
import { connectGitHub } from "../../../src/github/client.ts";
import { runContext } from "../../support/context.ts";
import { startGitHub } from "../../support/github/index.ts";

const file = (text, mode = "100644") => ({ mode, text });
const MEND = { path: "src/a.js", before: file("a - b\n"), after: file("a + b\n") };
const FILES = { "src/a.js": "a - b\n", "src/old.js": "old\n", "src/dos.js": "a\r\nb\r\n", "README.md": "Hello\n" };
const PROOF = {
  recipe: "test",
  author: "model",
  explanation: "Ask @everyone. Fixes #1",
  before: { ending: "`npm test` failed", output: "1: not ok 1 - adds" },
  after: { ending: "`npm test` passed", output: "1: ok 1 - adds" },
  basis: "1 test ran.",
  seen: { failedBefore: 4, passedAfter: 5, tests: ["adds"] },
};
const recipe = {
  name: "test",
  cwd: ".",
  paths: ["src/**", ".github/**"],
  setup: [],
  lock: [],
  services: [],
  fixers: [],
  verify: [["true"]],
};
const catalog = { playbooks: [{ file: "fix.yml", fix: { test: recipe } }], problems: [] };

/** A pull request that has failed. Each `publish` answers a new claim on it. */
async function failedPull({ fork, others, ...options } = {}) {
  const server = await startGitHub({ files: FILES, ...options });
  const sha = server.commit({ "README.md": "Hello again\n" }, { branch: "feature", from: "main" });
  const pull = server.addPull({ branch: "feature", sha, fork });
  const github = connectGitHub(server.connection);
  const failure = { workflow: "CI", runUrl: "https://example.com/1", jobs: ["test"], failedTests: [], evidence: "" };
  const plan = { kind: "fix", executor: "action", sha, branch: "feature", pull: pull.number, fork: !!fork, failure };

  async function publish(patch, { result = { kind: "proven", patch, proof: PROOF }, ...changes } = {}) {
    const key = `label-${server.nextId()}`;
    const state = { status: "claimed", plan: { ...plan, others, summary: "add subtracts." }, by: "maintainer" };
    await takeClaim(github, pull.number, { key, state, text: "Claimed." });
    const proveOutput = unpackProveOutput(packProveOutput(result, { key, commit: sha, footer: "Agent-Reach" }));
    const publication = { github, thread: pull.number, key, proveOutput, catalog, dryRun: false, ...changes };
    const run = () => publishFix(runContext({ env: {}, cwd: "/" }), publication);
    return { ...(await run()), again: run, said: server.commentsOn(pull.number).at(-1).body };
  }
  const drafts = () => server.pulls.filter(({ number }) => number !== pull.number);
  return { server, pull, publish, drafts, branch: `agent-reach/fix-${pull.number}-test` };
}

it("opens a draft against the failing branch, with the proof and no word that CI passed", async () => {
  const { server, pull, publish, drafts, branch } = await failedPull();
  const report = await publish([
    MEND,
    { path: "src/old.js", before: file("old\n") },
    { path: "src/dos.js", before: file("a\r\nb\r\n"), after: file("a\r\nc\r\n") },
    { path: "src/bin/run", after: file("#!/bin/sh\n", "100755") },
  ]);

  const [draft] = drafts();
  expect(report).toMatchObject({
    outcome: "acted",
    url: draft.html_url,
    said: expect.stringContaining(`#${draft.number}`),
  });
  expect(draft).toMatchObject({ draft: true, base: { ref: "feature" }, head: { ref: branch } });
  for (const text of ["add subtracts.", "not ok 1 - adds", "1: ok 1 - adds", "Authorised by `maintainer`"]) {
    expect(draft.body).toContain(text);
  }
  expect(draft.body).not.toMatch(/@everyone|Fixes #1|(CI|checks|workflows?) (has |have )?(passed|is green)/);
  expect(server.git.run(["diff", "--summary", "feature", branch])).toMatch(
    /create mode 100755 src\/bin\/run\s+delete mode 100644 src\/old.js/,
  );
  expect(server.git.read(branch, "src/dos.js")).toBe("a\r\nc\r\n");
  expect(server.headOf("feature")).toBe(pull.head.sha);

  const writes = server.writes().length;
  expect(await report.again()).toMatchObject({ outcome: "refused" });
  expect(server.writes()).toHaveLength(writes);
});

it("says in its headline that a patch may serve only the test", async () => {
  const { publish, drafts } = await failedPull();
  const copied = [{ path: "src/a.js", line: 1, text: "if (a === 1) return 3;", test: "test/a.js" }];
  const { said } = await publish([], { result: { kind: "proven", patch: [MEND], proof: PROOF, copied } });
  for (const text of [said, drafts()[0].body])
    expect(text).toMatch(/Fix proven, but it may serve only the test.*src\/a\.js:1/s);
});

it("updates the same draft on a second try, until a person pushes to it", async () => {
  const { server, publish, drafts, branch } = await failedPull();
  server.fail("502-stored", { on: "POST /pulls", times: 1 });
  await publish([MEND]);
  expect((await publish([{ ...MEND, after: file("b + a\n") }])).said).toContain("was updated");
  expect(drafts()).toHaveLength(1);
  expect(server.git.read(branch, "src/a.js")).toBe("b + a\n");

  const theirs = server.commit({ "src/a.js": "mine\n" }, { branch });
  expect((await publish([MEND])).said).toContain("Someone has pushed");
  expect(server.headOf(branch)).toBe(theirs);
});

it("names as its cause only what the patch mends, and stays the one draft when another recipe leads", async () => {
  const lint = { workflow: "Style", runUrl: "https://example.com/2", jobs: ["lint"], failedTests: [], evidence: "" };
  const failures = [{ job: "lint", subject: "src/a.js", error: "not formatted", fingerprint: "x", verdict: "new" }];
  const { publish, drafts } = await failedPull({ others: [{ ...lint, failures }] });
  const fix = { test: recipe, lint: { ...recipe, name: "lint", jobs: ["lint"] } };
  const both = { catalog: { playbooks: [{ file: "fix.yml", fix }], problems: [] } };

  await publish([], { ...both, result: { kind: "proven", patch: [MEND], proof: { ...PROOF, recipe: "lint" } } });
  expect(drafts()[0].body).toContain("[Style / lint](https://example.com/2): src/a.js: not formatted");
  expect(drafts()[0].body).not.toContain("add subtracts");
  expect((await publish([MEND], both)).said).toContain("was updated");
  expect(drafts()).toHaveLength(1);
});

it.each([
  ["a fork", { fork: "stranger" }, "in a fork"],
  ["Actions that may not open one", { settings: { actionsMayCreatePulls: false } }, "Allow GitHub Actions"],
  [
    "a token that may not push",
    { permissions: { contents: "read", "pull-requests": "write", issues: "write" } },
    "contents: write",
  ],
])("posts the patch in place of a pull request for %s", async (_, options, why) => {
  const { server, publish, drafts, branch } = await failedPull(options);
  const { said, outcome } = await publish([MEND]);
  expect(outcome).toBe("acted");
  for (const text of [why, "git apply fix.patch", `\`\`\`diff\n${renderDiff([MEND])}\`\`\``])
    expect(said).toContain(text);
  expect(drafts()).toEqual([]);
  expect(server.git.branches()).not.toContain(branch);
});

it("posts the patch when GitHub refuses the branch because of a workflow file", async () => {
  const { server, publish, drafts } = await failedPull();
  const message = "refusing to allow a GitHub App to create or update workflow `.github/workflows/ci.yml`";
  server.fail({ status: 403, message }, { on: "POST /git/refs" });
  const { said, outcome } = await publish([MEND]);
  expect([outcome, drafts()]).toEqual(["acted", []]);
  for (const text of ["refusing to allow", renderDiff([MEND])]) expect(said).toContain(text);
});

it("posts the model's diagnosis when there is no patch", async () => {
  const quotes = [{ source: "lib/a.js", line: 1, endLine: 1, text: "a - b" }];
  const diagnosis = { summary: "lib/a.js subtracts. @everyone", nextSteps: ["Make it add."], quotes };
  const result = { kind: "none", outcome: "evidence-only", reason: "No patch.", tried: [], diagnosis };
  const { said } = await (await failedPull()).publish([], { result });
  for (const text of ["subtracts.", "Make it add.", "a - b"]) expect(said).toContain(text);
  expect(said).not.toContain("@everyone");
});

it("posts carriage returns in a form that a comment keeps", async () => {
  const patch = [{ path: "src/dos.js", before: file("a\r\nb\r\n"), after: file("a\r\nc\r\n") }];
  const { said } = await (await failedPull({ fork: "stranger" })).publish(patch);
  expect(gunzipSync(Buffer.from(said.match(/H4sI[^`]+/)[0], "base64")).toString()).toBe(renderDiff(patch));
});

it("writes no code for a proof that it cannot accept, and says why", async () => {
  const { server, pull, publish } = await failedPull();
  const none = { kind: "none", outcome: "evidence-only", reason: "No patch.", tried: ["Round 1 failed."] };
  const cases = [
    [[{ path: ".github/workflows/ci.yml", after: file("on: push\n") }], {}, "refused", "no patch may change it"],
    [[{ path: "b.js", after: file("b\n") }], {}, "refused", "outside the recipe's paths"],
    [[{ ...MEND, before: file("other\n") }], {}, "refused", "does not fit"],
    [[MEND], { catalog: { playbooks: [], problems: [] } }, "refused", "recipe has changed"],
    [[MEND], { proveOutput: { key: "label-0" } }, "refused", "another grant"],
    [[MEND], { proveOutput: undefined }, "failed", "ended without a result"],
    [[], { result: none }, "evidence-only", "- Round 1 failed."],
    [[MEND], { dryRun: true }, "diagnosed", "Claimed."],
  ];
  for (const [patch, changes, outcome, why] of cases) {
    expect(await publish(patch, changes)).toMatchObject({ outcome, said: expect.stringContaining(why) });
  }
  pull.head.sha = server.commit({ "src/a.js": "newer\n" }, { branch: "feature" });
  expect(await publish([MEND])).toMatchObject({ outcome: "refused", said: expect.stringContaining("superseded") });
  expect(server.writes().filter(({ path }) => !path.includes("/comments"))).toEqual([]);
});
