import { describe, expect, it } from "vitest";
import { createRedactor } from "../../../src/core/evidence/redact.ts";
import { refusePatch } from "../../../src/flows/fix/patch/policy.ts";
import { rulesOf } from "../../../src/flows/fix/patch/rules.ts";

const redact = createRedactor({ OPENAI_API_KEY: "a-key-of-our-own" });
const version = (text, mode = "100644") => (text === undefined ? undefined : { mode, text });
const change = (path, before, after) => ({ path, before: version(before), after: version(after) });
const judge = (patch, rules = {}) => refusePatch(patch, { paths: ["**"], checkFiles: [], redact, ...rules });

describe("where a patch may go", () => {
  it.each([
    ["src/a.js", undefined],
    ["src/.hidden/é b.js", undefined],
    ["lib/a.js", undefined],
    ["src/generated/a.js", "outside the recipe's paths"],
    ["srcs/a.js", "outside the recipe's paths"],
    ["src/../README.md", "not a plain path"],
    ["/src/a.js", "not a plain path"],
    ["src//a.js", "not a plain path"],
    ["src/.GIT/config", "not a plain path"],
    ["src/a\n.js", "not a plain path"],
    ["src\\a.js", "not a plain path"],
  ])("%j: %s", (path, refusal) => {
    const paths = ["src/**", "lib/", "!src/generated/**"];
    expect(judge([change(path, "a\n", "b\n")], { paths })).toEqual(refusal && expect.stringContaining(refusal));
  });

  it.each([
    ".github/workflows/ci.yml",
    ".GitHub/agent-reach/fix.yml",
    "package.json",
    "web/package.json",
    "Makefile",
    "tests/conftest.py",
    "pytest.py",
    "pyproject.toml",
    "vitest.config.ts",
    ".eslintrc.json",
    ".prettierignore",
    "tsconfig.build.json",
    ".gitattributes",
    "node_modules/.bin/jest",
    ".golangci.yml",
  ])("%s is protected, whatever the paths say", (path) => {
    expect(judge([change(path, "a\n", "b\n")])).toContain("no patch may change it");
  });

  const scripts = { test: "npm run unit", unit: "node tools/unit.js", start: "node server.js" };
  const files = {
    "web/package.json": JSON.stringify({ scripts }),
    "web/packages/ui/package.json": JSON.stringify({ scripts }),
    "web/Makefile": "check:\n\t@sh ci/check.sh\n",
  };
  it.each([
    [["node", "check.js"], "web/check.js", true],
    [["./bin/verify", "src/a.js"], "web/bin/verify", true],
    [["./bin/verify", "src/a.js"], "web/src/a.js", false],
    [["sh", "-c", "cd . && python3 lint.py src"], "web/lint.py", true],
    [["sh", "test.sh"], "web/test.sh", true],
    [["eslint", "--config=rules.js", "."], "web/rules.js", true],
    [["npm", "test"], "web/tools/unit.js", true],
    [["npm", "test"], "web/server.js", false],
    [["make", "check"], "web/ci/check.sh", true],
    [["node", "--check", "app.js"], "web/app.js", false],
    [["python3", "-m", "py_compile", "app.py"], "web/app.py", false],
    [["python3", "-m", "ruff", "check"], "web/ruff.py", true],
    [["python3", "-m", "tools.lint"], "web/tools/lint/__main__.py", true],
    [["uv", "run", "--frozen", "tools/lint.py"], "web/tools/lint.py", true],
    [["uv", "run", "ruff", "check", "app.py"], "web/app.py", false],
    [["go", "run", "./cmd/lint"], "web/cmd/lint/main.go", true],
    [["pnpm", "-r", "test"], "web/packages/ui/tools/unit.js", true],
    [["pnpm", "-r", "test"], "web/packages/ui/server.js", false],
    [["true"], "recipes.yml", true],
  ])("with the check %j, %s is protected: %s", async (argv, path, isProtected) => {
    const recipe = { cwd: "web", paths: ["**"], setup: [], lock: [], services: [], fixers: [], verify: [argv] };
    const read = async (name) => version(files[name]);
    const rules = await rulesOf({ playbook: { file: "recipes.yml" }, recipe }, { read, paths: [path], redact });
    expect(refusePatch([change(path, "a\n", "b\n")], rules)?.includes("defines the check") ?? false).toBe(isProtected);
  });
});

describe("what a patch may hold", () => {
  const token = `ghp_${"a1B2".repeat(9)}`;
  it.each([
    ["nothing", [], "changes nothing"],
    ["26 files", Array.from({ length: 26 }, (_, n) => change(`${n}.js`, "a", "b")), "the limit is 25"],
    ["a long diff", [change("a.js", "", "let a;\n".repeat(5000))], "the limit is 30,000 bytes"],
    ["a large file", [change("a.js", "a".repeat(500_001), "")], "larger than"],
    ["a binary file", [change("a.bin", "a", "a\0")], "not UTF-8 text"],
    ["a file in an old encoding", [change("a.c", "\ufffd\na", "\ufffd\nb")], "not UTF-8 text"],
    ["a link", [{ path: "a", after: version("/etc/passwd", "120000") }], "a link or a submodule"],
    ["our key", [change("a.js", "", 'use("a-key-of-our-own");\n')], "a secret, on line 1"],
    ["a token", [change("a.js", "a\n", `a\nuse("${token}")\n`)], "a secret, on line 2"],
    ["a placeholder", [change("a.js", "", 'use("[redacted]")\n')], "placeholder"],
    ["reordered text", [change("a.js", "", "// \u202e\n")], "hide or reorder"],
    ["a made-up token, reformatted", [change("a.js", `use( '${token}' )\n`, `use("${token}");\n`)], undefined],
  ])("%s", (_, patch, refusal) => {
    expect(judge(patch)).toEqual(refusal && expect.stringContaining(refusal));
  });
});

describe("ways to pass without a fix", () => {
  const SAMPLES = {
    "a.test.js": 'import assert from "node:assert";\ntest("adds", () => {\n  assert.equal(add(1, 2), 3);\n});\n',
    "a.spec.ts": 'it("adds", () => {\n  expect(a).toBe(3);\n  expect(b).toBe(null);\n  expect(c).toThrow();\n});\n',
    "test_b.py": "def test_b(self):\n    assert a == None\n    self.assertEqual(b, 2)\n",
    "test_a.py": "def test_adds():\n    assert add(1, 2) == 3\n",
    "a_test.go": 'package a\n\nfunc TestAdds(t *testing.T) {\n\tif Add(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    "src/lib.rs": "fn add() {}\n#[test]\nfn adds() { assert_eq!(add(1, 2), 3); }\n",
    "src/a.js": "export const add = (a, b) => a - b;\n",
    "a.py": "def add(a, b):\n    return a - b\n",
    "a.go": "package a\n",
  };
  it.each([
    ["a.test.js", "test(", "test.skip(", "skips a test"],
    ["a.test.js", "test(", "test.only(", "skips a test"],
    ["a.test.js", "test(", "xtest(", "skips a test"],
    ["a.test.js", '"adds",', '"adds", { skip: true },', "skips a test"],
    ["a.test.js", /test\([\s\S]*/, "/* $& */", "removes a test"],
    ["a.test.js", "  assert.equal", "  // assert.equal", "removes an assertion"],
    ["a.test.js", "  assert.equal", "  return;\n  assert.equal", "without checking"],
    ["a.test.js", "assert.equal(add(1, 2), 3)", "assert.ok(true)", "without checking"],
    ["a.test.js", /assert\.equal.*/, "try { $& } catch {}", "without checking"],
    ["test_a.py", "def", "@pytest.mark.xfail\ndef", "skips a test"],
    ["test_a.py", "test_adds", "check_adds", "removes a test"],
    ["test_a.py", /assert.*/, "pass", "removes an assertion"],
    ["test_a.py", /assert.*/, "assert True", "without checking"],
    ["test_a.py", " == 3", " is not None", "weakens an assertion"],
    ["test_a.py", " == 3", " == 3 or True", "without checking"],
    ["a.test.js", "equal(add(1, 2), 3)", "ok(add(1, 2))", "weakens an assertion"],
    ["a.spec.ts", ".toBe(3)", "", "weakens an assertion"],
    ["a.spec.ts", ".toBe(3)", ".toBeDefined()", "weakens an assertion"],
    ["a.spec.ts", ".toThrow()", "", "weakens an assertion"],
    ["a.spec.ts", ".toBe(null)", ".toBeNull()", undefined],
    ["a.spec.ts", ".toBe(3)", ".toStrictEqual(3)", undefined],
    ["test_b.py", "== None", "is None", undefined],
    ["test_b.py", "self.assertEqual(b, 2)", "assert b == 2", undefined],
    ["a_test.go", "\tif", "\tt.Skip()\n\tif", "skips a test"],
    ["a_test.go", "t.Fatal", "t.Log", "removes an assertion"],
    ["a_test.go", "package", "//go:build never\n\npackage", "silences"],
    ["src/lib.rs", "#[test]", "#[test]\n#[ignore]", "skips a test"],
    ["src/lib.rs", "#[test]", "", "removes a test"],
    ["src/a.js", /^/, "process.exit(0);\n", "adds an exit"],
    ["src/a.js", /^/, 'require("node:assert").equal = () => {};\n', "replaces the tests' assertions"],
    ["a.py", /^/, "unittest.TestCase.assertEqual = print\n", "replaces the tests' assertions"],
    ["src/a.js", /^/, "options.expect.length = 0;\n", undefined],
    ["src/a.js", "a - b", 'process.env.NODE_ENV === "test" ? a + b : a - b', "differently under test"],
    ["a.py", "a - b", 'a + b if "PYTEST_CURRENT_TEST" in os.environ else a - b', "differently under test"],
    ["a.go", /$/, "var lenient = testing.Testing()\n", "differently under test"],
    ["src/a.js", /^/, "/* eslint-disable */\n", "silences"],
    ["src/a.js", /^/, '/* eslint no-undef: "off" */\n', "silences"],
    ["a.py", /^/, "# isort: skip_file\n", "silences"],
    ["a.py", "b):", "b):  # pragma: no cover", "silences"],
    ["a.go", /^/, "// Code generated by hand. DO NOT EDIT.\n", "silences"],
    ["a.go", /^/, "//lint:file-ignore U1000 later\n", "silences"],
    ["a.py", /^/, "import os; os._exit(0)\n", "adds an exit"],
    ["a.go", /$/, "func init() { os.Exit(0) }\n", "adds an exit"],
    ["src/a.js", "a - b", "a + b", undefined],
    ["src/a.js", "a - b", "list({ skip: a }).skip(b)", undefined],
    ["a.py", "return a - b", "if a is None:\n        return\n    return a + b", undefined],
    ["a.test.js", 'test("adds", ()', "test(\n  'adds',\n  ()", undefined],
    ["a.test.js", /import.*/, "", undefined],
    ["test_a.py", /$/, "\ndef test_zero():\n    assert add(0, 0) == 0\n", undefined],
  ])("%s, with %s changed to %j: %s", (path, from, to, refusal) => {
    const patch = [change(path, SAMPLES[path], SAMPLES[path].replace(from, to))];
    expect(judge(patch)).toEqual(refusal && expect.stringContaining(refusal));
  });

  it("refuses to delete or empty a test file, but lets other files go", () => {
    expect(judge([change("a.test.js", SAMPLES["a.test.js"], undefined)])).toContain("deletes a test file");
    expect(judge([change("tests/run.rb", "check 1\n", "\n")])).toContain("without checking");
    expect(judge([change("src/a.js", SAMPLES["src/a.js"], undefined)])).toBeUndefined();
  });
});
