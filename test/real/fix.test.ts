import { chmodSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { answer, calls, startModel } from "../support/model.ts";
import { checkout, filesOf, git, PROJECTS, steps } from "../support/projects.ts";
import { scratch } from "../support/scratch.ts";

const { node } = PROJECTS;
const TEST = "test/add.test.js";
const DONE = answer("add subtracted.");
const edit = (path, old_text, new_text) => ["edit_file", { path, old_text, new_text }];
const MEND = edit("src/add.js", "a - b", "a + b");
const MENDED = { "src/add.js": "export const add = (a, b) => a + b;\n" };

const project = (recipe = {}, files = {}) =>
  checkout({ ...filesOf(node, { setup: [], verify: steps("node --test"), rounds: 1, ...recipe }), ...files });

async function fix(cwd, { model, args = [], env } = {}) {
  const { exitCode, stdout } = await cli(["fix", "--json", ...args], { cwd, env: { ...env, ...model?.env } });
  return { exitCode, ...JSON.parse(stdout) };
}

describe("a failing test", () => {
  it("is mended in a diff that applies, and the working tree stays as it was", async () => {
    const cwd = project();
    writeFileSync(join(cwd, "notes.txt"), "not committed");
    const index = readFileSync(join(cwd, ".git/index"));
    const TMPDIR = scratch();
    const model = await startModel(
      calls(["read_file", { path: "src" }], ["search_files", { text: "A - B" }]),
      calls(MEND),
      DONE,
    );
    const run = await cli(["fix"], { cwd, env: { ...model.env, TMPDIR }, stripFinalNewline: false });

    expect(run.exitCode).toBe(0);
    expect(run.stderr).toContain("With the patch, 2 tests ran and none failed. Without it, 2 tests ran and 1 failed.");
    expect(run.stderr).toContain("not committed were left out");
    expect(model.requests[0].text).toContain("=> a - b");
    expect(model.requests[0].text).toContain(`node: ${process.version}`);
    expect(model.requests[1].text).toContain("Files: src/add.js");
    expect(readFileSync(join(cwd, ".git/index"))).toEqual(index);
    expect(git(cwd, ["status", "--porcelain"])).toBe("?? notes.txt\n");
    expect(readdirSync(TMPDIR)).toEqual([]);
    git(cwd, ["apply"], run.stdout);
    await execa("node", ["--test"], { cwd });
  });

  it("gets a second round, which is told what went wrong in the first", async () => {
    const wrong = calls(edit("src/add.js", "a - b", "a * b"));
    const model = await startModel(
      wrong,
      DONE,
      calls(edit("src/add.js", "a * b", "a + b")),
      answer("Then it multiplied."),
    );
    const report = await fix(project({ rounds: 2 }), { model });
    expect(model.requests[2].text).toContain("With the patch, `node --test` failed");
    expect(model.requests[2].body.messages).toMatchObject([...model.requests[1].body.messages, {}, {}]);
    expect(report.fix.explanation).toBe("add subtracted. Then it multiplied.");
    expect(report.fix.diff).toContain("-export const add = (a, b) => a - b;\n+export const add = (a, b) => a + b;\n");
  });

  it.each([
    ["skips it", edit(TEST, 'test("adds two', 'test.skip("adds two'), "skips a test"],
    ["deletes it", ["delete_file", { path: TEST }], "deletes a test file"],
    ["exits first", edit("src/add.js", "export", "process.exit(0);\nexport"), "adds an exit"],
    [
      "exits by another name",
      edit("src/add.js", "export", "const p = process;\np.exit(0);\nexport"),
      "ran 2 tests before",
    ],
    [
      "swaps it for another",
      edit(TEST, 'two numbers", () => assert.equal(add(1, 2), 3', 'x", () => assert.equal(0, 0'),
      "did not run",
    ],
    ["weakens it", edit(TEST, "equal(add(1, 2), 3)", "ok(add(1, 2))"), "weakens an assertion"],
    ["changes the check", edit("package.json", "node --test", "true"), "defines the check"],
    ["leaves the paths", ["write_file", { path: "README.md", text: "Fixed." }], "outside the recipe's paths"],
  ])("is not fixed by a patch that %s", async (_, call, why) => {
    const model = await startModel(calls(call, ["run_check"]), DONE);
    const report = await fix(project({ dependencies: true }), { model });
    expect(model.requests[1].text).toContain(why);
    expect(model.requests[1].text).not.toContain("would be accepted");
    expect(report).toMatchObject({ exitCode: 1, outcome: "evidence-only", reason: expect.stringContaining(why) });
    expect(report.fix).toBeUndefined();
  });

  it("can be run alone by the model, which can give it no option", async () => {
    const run = (values) => ["run_check", values];
    const model = await startModel(
      calls(run({ file: TEST, test: "adds two" }), run({ test: "--eval=1; $(x)" }), run({ file: "--help" })),
      calls(MEND, run({})),
      DONE,
    );
    const { commands } = await fix(project(), { model });
    expect(commands.map(({ argv }) => argv.slice(2))).toEqual([
      [],
      ...Array(3).fill(["--test-name-pattern=adds two numbers"]),
      ["--test-name-pattern=adds two", `./${TEST}`],
      ["--test-name-pattern=--eval.1. ..x."],
      [],
      [],
      ...Array(4).fill(["--test-name-pattern=adds two numbers"]),
    ]);
    expect(model.requests[1].text).toContain("1 test ran, and 1 failed");
    expect(model.requests[2].text).toContain("would be accepted");
    expect(model.requests[0].body.max_tokens).toBe(16_000);
  });

  it("starts the model at the lines that changed, with no passing test and no option that does nothing", async () => {
    const filler = Array.from({ length: 400 }, (_, n) => `export const constant${n} = ${n};\n`).join("");
    const sums = (sign) => `${filler}// far above\n\n\n\n\n\nexport const sum = (a, b) => a ${sign} b;\n`;
    const files = { "src/add.js": 'export { sum as add } from "./sums.js";\n', "src/sums.js": sums("+") };
    const cwd = project({ verify: steps(["sh", "-c", "node --test"]) }, files);
    writeFileSync(join(cwd, "src/sums.js"), sums("-"));
    git(cwd, ["commit", "--all", "--message=Tidy"]);
    const told = { change: "It adds.", noticed: "constant7 is unused.", status: "fixed" };
    const model = await startModel(calls(edit("src/sums.js", "a - b", "a + b")), answer("sum subtracted.", told));
    const report = await fix(cwd, { model });

    const [{ text, body }] = model.requests;
    expect(text).toContain("401: // far above");
    expect(text).not.toMatch(/(?:ok 1 -|✔) adds nothing/);
    expect(body.tools.find((tool) => tool.function.name === "run_check").function.parameters.properties).toEqual({});
    expect(report.fix.account).toEqual({ cause: "sum subtracted.", change: told.change, noticed: told.noticed });
  });

  it("ends with the diagnosis when the cause lies outside the paths", async () => {
    const model = await startModel(answer("add subtracts.", { status: "cannot_fix", citing: "a - b" }));
    const report = await fix(project({ paths: ["test/**"], rounds: 3 }), { model });
    expect(report).toMatchObject({ exitCode: 1, reason: expect.stringContaining("The model says: add subtracts.") });
    expect(model.requests).toHaveLength(1);
  });

  it("goes on, with tools, after a round that ran out of time, within the playbook's own limits", async () => {
    const files = filesOf(node, { setup: [], verify: steps("node --test") });
    files[".github/agent-reach/fix.yml"] += "limits: { time: 5s, turns: 8, reply_tokens: 900 }\n";
    const model = await startModel({ hang: true }, calls(MEND), DONE);
    expect(await fix(checkout(files), { model })).toMatchObject({ exitCode: 0 });
    expect(model.requests[1].body).toMatchObject({ max_tokens: 900, tools: expect.any(Array) });
    expect(model.requests[1].text).toContain("Left: 8 turns, 500,000 tokens");
  });

  it("shows the model no secret of the repository's, and no file that a link points to", async () => {
    const token = `ghp_${"a1B2".repeat(9)}`;
    const cwd = project({}, { "src/keys.js": `use("${token}");\n` });
    symlinkSync(join(scratch({ private: "a private text" }), "private"), join(cwd, "src/link"));
    git(cwd, ["add", "--all"]);
    git(cwd, ["commit", "--message=Link"]);
    const reads = ["src/keys.js", "src/link"].map((path) => ["read_file", { path }]);
    const model = await startModel(calls(...reads), DONE);
    await fix(cwd, { model });
    expect(model.requests[1].text).toContain('use("[redacted]")');
    expect(model.requests[1].text).not.toMatch(/a1B2|a private text/);
  });
});

describe("a proof", () => {
  const ADD_TEST = edit(
    TEST,
    'test("adds nothing"',
    'test("adds more", () => assert.equal(add(2, 2), 4));\ntest("adds nothing"',
  );

  it.each([
    ["changes what the test expects", "add(1, 2), 3", "add(1, 2), -1"],
    ["compares the value with itself", "add(1, 2), 3", "add(1, 2), add(1, 2)"],
  ])("is not given for a patch that %s, which is still shown", async (_, before, after) => {
    const model = await startModel(calls(edit(TEST, before, after)), answer("The test was out of date."));
    const { exitCode, stdout, stderr } = await cli(["fix"], { cwd: project(), env: model.env });
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining(after)]);
    expect(stderr).toMatch(/Not proven.*test was out of date.*needs a test changed.*adds two numbers failed/s);
  });

  it("carries what was seen, and has no warning for a test that is only added", async () => {
    const report = await fix(project(), { model: await startModel(calls(MEND, ADD_TEST), DONE) });
    const seen = { failedBefore: 4, passedAfter: 5, tests: [expect.stringContaining("adds two numbers")] };
    expect(report.fix).toMatchObject({ proven: true, seen, cautions: [] });
  });

  it("points at a line that repeats the test's values", async () => {
    const cheat = edit("src/add.js", "a - b;", '{\n  if ([a, b].join() === "1,2") return 3;\n  return a - b;\n};');
    const report = await fix(project(), { model: await startModel(calls(cheat), DONE) });
    expect(report.fix.cautions).toEqual([expect.stringContaining("`src/add.js:2` repeats values")]);
  });

  it.each([
    ["before the patch", "FFFP", "did not reproduce every time"],
    ["after the patch", "FFFFPPPPF", "passed 4 times and then did not"],
  ])("is not given when a test comes and goes %s", async (_, results, why) => {
    // A server decides each run's result, since no copy keeps anything for the next.
    const { url } = await startModel(...[...results].map((result) => ({ status: result === "P" ? 200 : 500 })));
    const flaky = `import test from "node:test";
test("is lucky", async () => { if (!(await fetch("${url}", { method: "POST", body: '{"messages":[]}' })).ok) throw new Error("no luck"); });\n`;
    const model = await startModel(calls(edit("src/add.js", "a - b", "a -  b")), DONE);
    const report = await fix(project({ network: true }, { [TEST]: flaky }), { model });
    expect([report.exitCode, report.fix, report.reason]).toEqual([1, undefined, expect.stringContaining(why)]);
  });

  it("repeats the whole check for a test that fails only beside the others", async () => {
    const ordered = `import assert from "node:assert";
import test from "node:test";
import { add } from "../src/add.js";
let n = 0;
test("first", () => { n = 2; });
test("second", () => assert.equal(add(1, n), 1 + n));\n`;
    const report = await fix(project({}, { [TEST]: ordered }), { model: await startModel(calls(MEND), DONE) });
    expect(report.fix.seen).toMatchObject({ failedBefore: 4, passedAfter: 5 });
  });

  it("lets the fixers lay out a test file", async () => {
    const files = { "add_test.go": "package app\nconst  A = 1\n" };
    const cwd = checkout({ ...filesOf(PROJECTS.formatting), ...files });
    expect((await fix(cwd)).fix).toMatchObject({ proven: true, files: ["add.go", "add_test.go"] });
  });

  it("uses the toolchain that the recipe names, or says that it had another", async () => {
    const bin = `Ruby/9.1.2/${process.arch}/bin`;
    const RUNNER_TOOL_CACHE = scratch({ [`${bin}/ruby`]: "#!/bin/sh\necho ruby 9.1.2\n" });
    chmodSync(join(RUNNER_TOOL_CACHE, bin, "ruby"), 0o755);
    const recipe = { toolchains: { ruby: "9.1", node: "4" }, fixers: steps("sed -i s/-/+/ src/add.js") };
    const { basis } = (await fix(project(recipe), { env: { RUNNER_TOOL_CACHE } })).fix;
    expect(basis).toContain(`names node 4, but this machine ran ${process.versions.node}`);
    expect(basis).not.toContain("ruby");
  });
});

describe("with nothing to prove", () => {
  it.each([
    ["the check passes", {}, MENDED, 1, "The failure did not reproduce"],
    ["setup fails", { setup: steps("false") }, {}, 4, "could not be run: `false` failed"],
    ["a program is missing", { verify: steps("no-such-program") }, {}, 4, "is not installed"],
  ])("no model is asked when %s", async (_, recipe, files, exitCode, reason) => {
    const model = await startModel(DONE);
    expect(await fix(project(recipe, files), { model })).toMatchObject({
      exitCode,
      reason: expect.stringContaining(reason),
    });
    expect(model.requests).toEqual([]);
  });
});

describe("fixers", () => {
  const shell = (script) => steps(["sh", "-c", script]);

  it("keep modes, deletions and line ends, leave out what setup made, and cost no tokens", async () => {
    const recipe = {
      setup: shell("echo built > src/built.txt"),
      fixers: shell("chmod +x src/run; rm src/old; sed -i s/bad/good/ src/*.bat src/dos; echo x > README.md; exit 1"),
      verify: shell("test -x src/run && ! test -e src/old && grep -q good src/a.bat src/dos"),
    };
    const files = { ".gitattributes": "*.bat eol=crlf\n", "src/run": "#!/bin/sh\n", "src/old": "x" };
    const cwd = project(recipe, { ...files, "src/a.bat": "bad\r\n", "src/dos": "one\r\nbad\r\n" });
    const model = await startModel(DONE);
    const report = await fix(cwd, { model });
    git(cwd, ["apply", "--cached"], report.fix.diff);

    expect(git(cwd, ["diff", "--cached", "--name-status"])).toBe("M\tsrc/a.bat\nM\tsrc/dos\nD\tsrc/old\nM\tsrc/run\n");
    expect(git(cwd, ["ls-files", "--stage", "src/run"])).toMatch(/^100755/);
    expect(git(cwd, ["show", ":src/dos", ":src/a.bat"])).toBe("one\r\ngood\r\ngood\n");
    expect(model.requests).toEqual([]);
  });

  it("can write in a recipe's own folder, and beside a program that setup installed", async () => {
    const recipe = {
      cwd: "src",
      setup: [
        ...shell("touch x; mkdir -p env/bin env/lib; cp /bin/sh env/bin"),
        ...steps("env/bin/sh -c ': > env/lib/y'"),
      ],
      fixers: steps("sed -i s/-/+/ add.js"),
      verify: steps("grep -F + add.js"),
    };
    expect((await fix(project(recipe))).fix.files).toEqual(["src/add.js"]);
  });

  it("are quoted when they fail", async () => {
    const { reason } = await fix(project({ fixers: shell("echo error: no such rule >&2; exit 2") }));
    expect(reason).toMatch(/exit code 2: error: no such rule/);
  });

  it("keep a file's byte order mark and line ends, whatever its name", async () => {
    const recipe = { fixers: shell("sed -i s/old/new/ src/*.txt"), verify: shell("grep -q new src/*.txt") };
    const report = await fix(project(recipe, { "src/郑 州.txt": "\ufeffold\r\n" }));
    expect(report.fix.diff).toContain("-\ufeffold\r\n+\ufeffnew\r\n");
  });

  it("prove nothing through what they leave outside the patch", async () => {
    const fixers = shell("echo >> src/add.js; touch $HOME/done done");
    const report = await fix(project({ fixers, verify: shell("test -e $HOME/done || test -e done") }));
    expect(report).toMatchObject({ exitCode: 1, reason: expect.stringContaining("With the patch") });
  });

  it("share a home with the other steps, of which only setup reaches the network", async () => {
    const { url } = await startModel("hello");
    const reach = (stage) => [
      "node",
      "-e",
      `fetch("${url}", { method: "POST", body: '{"messages":[]}' }).then(() => "reached", () => "cut off")
        .then((said) => fs.appendFileSync(process.env.HOME + "/log", "${stage} " + said + "\\n"))`,
    ];
    const verify = [...steps(reach("verify")), ...shell("test -e src/log")];
    const fixers = [...steps(reach("fixer")), ...shell("cp $HOME/log src/log")];
    const report = await fix(project({ setup: steps(reach("setup")), fixers, verify }));
    expect(report.fix.diff).toContain("+setup reached\n+verify cut off\n+fixer cut off\n");
  });
});

describe("a check that fetches as it runs", () => {
  const fetching = (url) => `await fetch("${url}", { method: "POST", body: '{"messages":[]}' });`;
  const script = (code) => steps(["node", "--input-type=module", "-e", `import fs from "node:fs"; ${code}`]);

  it.each([
    ["no setup", []],
    ["a setup that is reused", steps("true")],
    ["a setup that reads the patched file", steps("cat src/add.js")],
  ])("has the network once, before any patch, with %s", async (_, setup) => {
    const registry = await startModel("a package");
    const download = `const cache = process.env.HOME + "/cache";
      if (!fs.existsSync(cache)) { ${fetching(registry.url)} fs.writeFileSync(cache, ""); fs.writeFileSync("litter", ""); }
      else if (fs.existsSync("litter")) throw new Error("not a clean copy");`;
    const calling = edit("src/add.js", "export", `try { ${fetching(registry.url)} } catch {}\nexport`);
    const model = await startModel(calls(MEND, calling, ["run_check"]), DONE);
    const verify = [...script(download), ...steps("node --test")];
    const report = await fix(project({ prefetch: true, setup, verify }), { model });
    expect([report.fix?.proven, registry.requests.length], report.reason).toEqual([true, 1]);
  });

  it("is not given to the model if it fails in another way offline", async () => {
    const { url } = await startModel("a service");
    const model = await startModel(calls(MEND), DONE);
    const verify = [...script(fetching(url)), ...steps("node --test")];
    const report = await fix(project({ prefetch: true, verify }), { model });
    expect([report.exitCode, report.reason, model.requests]).toEqual([1, expect.stringContaining("network: true"), []]);
  });

  it("leaves a patch unproven that gets as far as another download", async () => {
    const check =
      "node --test > out || { cat out; exit 1; }; echo 'curl: (6) Could not resolve host: a.example'; exit 6";
    const model = await startModel(calls(MEND), DONE);
    const report = await fix(project({ prefetch: true, verify: steps(["sh", "-c", check]) }), { model });
    expect([report.fix?.proven, report.reason]).toEqual([false, expect.stringContaining("needs the network")]);
  });
});

describe("setup", () => {
  const setups = ({ commands }) => commands.filter(({ name }) => name === "setup").length;

  it("runs once while it reads nothing that the patch changes, and no trial leaves a trace in it", async () => {
    const setup = steps(["sh", "-c", "cat package.json > installed"]);
    const verify = steps(
      ["sh", "-c", "test -s installed && ! test -e ~/seen && rm installed && touch ~/seen"],
      "node --test",
    );
    const model = await startModel(calls(MEND, ["run_check"]), DONE);
    const report = await fix(project({ setup, verify }), { model });
    expect([report.exitCode, setups(report)]).toEqual([0, 1]);
  });

  it("runs again for a patch to a file that it read, and the proof takes no setup that a patch ran in", async () => {
    const setup = steps("cp src/add.js built.js");
    const model = await startModel(calls(MEND, ["run_check"], ["run_check"]), DONE);
    const report = await fix(project({ setup, verify: steps("grep -F + built.js") }), { model });
    expect([report.exitCode, setups(report)]).toEqual([0, 3]);
  });
});

describe("dependencies", () => {
  const manifest = (version) =>
    JSON.stringify({ name: "app", scripts: { test: "node --test" }, dependencies: { ms: version } });
  const USES_MS = {
    "package.json": manifest("0.7.1"),
    [TEST]: 'require("node:test")("weeks", () => require("node:assert").equal(require("ms")("1w"), 604800000));\n',
  };

  it("are changed with a lock file that the package manager writes", async () => {
    const recipe = {
      dependencies: true,
      setup: steps("npm ci"),
      lock: steps("npm install --package-lock-only"),
      verify: steps("npm test"),
    };
    const cwd = project(recipe, USES_MS);
    await execa("npm", ["install", "--package-lock-only"], { cwd });
    git(cwd, ["commit", "--all", "--message=Lock"]);
    const model = await startModel(
      calls(edit("package-lock.json", '"version": "0.7.1"', '"version": "2"'), edit("package.json", "0.7.1", "2.1.3")),
      DONE,
    );
    const report = await fix(cwd, { model, env: process.env });
    expect(model.requests[0].text).toContain("ms 0.7.1");
    expect(model.requests[1].text).toContain("is written by the package manager");
    expect(report.fix.files).toEqual(["package-lock.json", "package.json"]);
    expect(report.fix.diff).toContain("ms-2.1.3.tgz");
  });

  it.each(["file:src", "https://example.com/ms.tgz", "npm:left-pad@1"])(
    "cannot come from %s, nor be tried from there",
    async (source) => {
      const recipe = { dependencies: true, setup: steps("cat package.json") };
      const model = await startModel(calls(edit("package.json", "0.7.1", source), ["run_check"]), DONE);
      const report = await fix(project(recipe, USES_MS), { model });
      expect(model.requests[1].text).toContain("something other than a version from the registry");
      expect([report.exitCode, report.commands.filter(({ name }) => name === "setup").length]).toEqual([1, 1]);
    },
  );

  it("can mend a pin that keeps setup from working", async () => {
    const recipe = { dependencies: true, setup: steps("npm install") };
    const model = await startModel(calls(edit("package.json", "99.0.0", "2.1.3")), DONE);
    const report = await fix(project(recipe, { ...USES_MS, "package.json": manifest("99.0.0") }), {
      model,
      env: process.env,
    });
    expect(report.fix).toMatchObject({
      before: { ending: expect.stringContaining("npm install") },
      files: ["package-lock.json", "package.json"],
    });
  });
});

describe("services", () => {
  it("run beside the check, keep their data between its steps, and start empty in each copy", async () => {
    const web = ["node", "-e", "http.createServer((_, reply) => reply.end('a b')).listen(8123)"];
    const recipe = {
      services: [{ postgres: { user: "shop", database: "orders" } }, { run: web, port: 8123 }],
      fixers: steps("sed -i s/-/+/ src/sum.sql"),
      verify: steps(
        "psql -h 127.0.0.1 -U shop orders -c 'create table one as select 1 as n'",
        "curl -fsS http://127.0.0.1:8123",
        ["sh", "-c", 'psql "$DATABASE_URL" -At -f src/sum.sql | grep -x 2'],
      ),
    };
    const report = await fix(project(recipe, { "src/sum.sql": "select n - 1 from one;\n" }));
    expect(report.fix?.files, report.reason).toEqual(["src/sum.sql"]);
  });

  it.each([
    [{ services: [{ run: "false", port: 8123 }] }, "The service false did not start"],
    [{ services: ["postgres"], verify: steps("no-such-program") }, "is not installed"],
  ])("leave nothing to prove with %j", async (recipe, why) => {
    expect(await fix(project(recipe))).toMatchObject({ exitCode: 4, reason: expect.stringContaining(why) });
  });
});

describe("an issue with no failing check", () => {
  const args = ["--issue", "add('1', 2) gives '12'"];
  const mend = edit("src/add.js", "a + b", "Number(a) + b");
  const addTest = (first) =>
    edit(
      TEST,
      'test("adds nothing"',
      `test("adds text", () => assert.equal(add(${first}, 2), 3));\ntest("adds nothing"`,
    );

  it("is fixed by a patch whose new test fails without it", async () => {
    const report = await fix(project({}, MENDED), { args, model: await startModel(calls(mend, addTest('"1"')), DONE) });
    expect(report.fix).toMatchObject({ files: ["src/add.js", TEST], basis: expect.stringContaining("adds text") });
  });

  it.each([
    ["no test", [mend], "adds no test"],
    ["a test that passes anyway", [mend, addTest("1")], "must fail without the fix"],
    ["only a test", [addTest('"1"')], "With the patch"],
  ])("is not fixed by a patch with %s", async (_, edits, why) => {
    const report = await fix(project({}, MENDED), { args, model: await startModel(calls(...edits), DONE) });
    expect(report).toMatchObject({ exitCode: 1, reason: expect.stringContaining(why) });
  });
});
