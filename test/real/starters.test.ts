import { execa } from "execa";
import { expect, it } from "vitest";
import { cli } from "../support/cli.ts";
import { answer, calls, startModel } from "../support/model.ts";
import { scratch } from "../support/scratch.ts";

// The recipes that init writes, run unedited by the real toolchains in the sandbox. They fetch packages once, and
// every run with a patch is offline.

const NODE = {
  "package.json": JSON.stringify({
    scripts: { test: "node --test", lint: "prettier --check sum.mjs" },
    devDependencies: { prettier: "3.6.2" },
  }),
  ".gitignore": "node_modules\n",
  "sum.mjs": "export const sum = (a, b) =>   a - b;\n",
  "sum.test.mjs": `import assert from "node:assert";
import test from "node:test";
import { sum } from "./sum.mjs";
test("sum", () => assert.equal(sum(1, 2), 3));
`,
};

const POM = `<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>sum</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
</dependency></dependencies></project>`;

/** Each has one file that is badly formatted and that subtracts where it should add. */
const PROJECTS = [
  {
    name: "npm",
    path: "sum.mjs",
    files: NODE,
    lock: "npm install --package-lock-only",
    jobs: { test: ["npm ci", "npm test"], lint: ["npm ci", "npm run lint"] },
  },
  {
    name: "pnpm",
    path: "sum.mjs",
    files: NODE,
    lock: "npx --yes pnpm@10 install --lockfile-only",
    jobs: {
      test: [{ uses: "pnpm/action-setup@v4", with: { version: 10 } }, "pnpm install --frozen-lockfile", "pnpm test"],
    },
  },
  {
    name: "Python",
    path: "adding.py",
    jobs: { test: ["pip install tox", "tox"], lint: ["pip install ruff", "ruff format --check ."] },
    files: {
      "tox.ini": "[testenv]\ndeps = pytest\ncommands = pytest\n",
      "pyproject.toml":
        '[project]\nname = "adding"\nversion = "1"\n[tool.ruff]\n[tool.setuptools]\npy-modules = ["adding"]\n',
      "adding.py": "def add(a, b):\n    return   a - b\n",
      "tests/test_adding.py": "from adding import add\n\n\ndef test_add():\n    assert add(1, 2) == 3\n",
    },
  },
  {
    name: "Go",
    path: "sum.go",
    jobs: { test: ["go test ./..."], lint: ['test -z "$(gofmt -l .)"'] },
    files: {
      "go.mod": "module example.com/sum\n\ngo 1.20\n",
      "sum.go": "package sum\n\nfunc Sum(a, b int) int { return   a - b }\n",
      "sum_test.go":
        'package sum\n\nimport "testing"\n\nfunc TestSum(t *testing.T) {\n\tif Sum(1, 2) != 3 {\n\t\tt.Fatal("wrong")\n\t}\n}\n',
    },
  },
  {
    name: "Cargo",
    path: "src/lib.rs",
    jobs: { test: ["cargo test"], lint: ["cargo fmt --check"] },
    files: {
      "Cargo.toml": '[package]\nname = "sum"\nversion = "1.0.0"\nedition = "2021"\n',
      ".gitignore": "target\n",
      "src/lib.rs": "pub fn sum(a: i32, b: i32) -> i32 {   a - b }\n",
      "tests/sum.rs": "#[test]\nfn adds() {\n    assert_eq!(sum::sum(1, 2), 3);\n}\n",
    },
  },
  {
    name: "Maven",
    path: "src/main/java/Sum.java",
    jobs: { test: ["mvn -B test"] },
    files: {
      "pom.xml": POM,
      "src/main/java/Sum.java": "class Sum { static int of(int a, int b) { return a - b; } }\n",
      "src/test/java/SumTest.java":
        "public class SumTest { @org.junit.Test public void adds() { org.junit.Assert.assertEquals(3, Sum.of(1, 2)); } }\n",
    },
  },
];

async function initialise({ files, lock, jobs }) {
  const asJob = (steps) => ({ "runs-on": "ubuntu-latest", steps: steps.map((run) => (run.uses ? run : { run })) });
  const workflow = {
    on: "push",
    jobs: Object.fromEntries(Object.entries(jobs).map(([id, steps]) => [id, asJob(steps)])),
  };
  const cwd = scratch({ ...files, ".github/workflows/ci.yml": JSON.stringify(workflow) });
  const run = execa({ cwd });
  if (lock) await run`${lock.split(" ")}`;
  await run`git init`;
  expect(await cli(["init"], { cwd })).toMatchObject({ exitCode: 0 });
  await run`git add .`;
  await run`git -c user.name=maintainer -c user.email=maintainer@example.com commit -m Start`;
  return cwd;
}

/** Ends before the test does, so that a step that hangs shows in the output. */
const fix = (args, cwd, env = {}) =>
  cli(["fix", ...args], { cwd, env: { ...process.env, ...env }, all: true, timeout: 420_000 });

it.each(PROJECTS)("the recipes for $name prove a scripted model's patch, and mend formatting", async (project) => {
  const edit = { path: project.path, old_text: "a - b", new_text: "a + b" };
  const model = await startModel(calls(["edit_file", edit]), answer("It subtracted."));
  const cwd = await initialise(project);
  const [test, lint] = await Promise.all([
    fix(["test"], cwd, model.env),
    project.jobs.lint && fix(["lint", "--no-model"], cwd),
  ]);
  expect(test.exitCode, test.all).toBe(0);
  expect(test.stdout).toMatch(/^\+.*a \+ b/m);
  if (lint)
    expect([lint.exitCode, lint.stdout], lint.all).toEqual([0, expect.stringContaining(`+++ b/${project.path}`)]);
});
