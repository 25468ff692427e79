import { execFileSync } from "node:child_process";
import { stringify } from "yaml";
import { scratch } from "./scratch.ts";

const RECIPES = ".github/agent-reach/fix.yml";

export const steps = (...commands) => commands.map((run) => ({ run }));

/** Small projects whose `add` subtracts. `edit` is what a model would send to mend that. */
export const PROJECTS = {
  node: {
    check: "npm test",
    recipe: { setup: steps("npm ci --offline --no-audit"), paths: ["src/**", "test/**"] },
    edit: { path: "src/add.js", old_text: "a - b", new_text: "a + b" },
    files: {
      "package.json": '{ "name": "app", "type": "module", "scripts": { "test": "node --test" } }\n',
      "package-lock.json": '{ "name": "app", "lockfileVersion": 3, "packages": { "": { "name": "app" } } }\n',
      "src/add.js": "export const add = (a, b) => a - b;\n",
      "test/add.test.js": `import assert from "node:assert";
import test from "node:test";
import { add } from "../src/add.js";

test("adds nothing", () => assert.equal(add(1, 0), 1));
test("adds two numbers", () => assert.equal(add(1, 2), 3));
`,
    },
  },
  python: {
    check: "/usr/bin/python3 -m pytest",
    recipe: { paths: ["**/*.py"] },
    edit: { path: "add.py", old_text: "a - b", new_text: "a + b" },
    files: {
      "add.py": "def add(a, b):\n    return a - b\n",
      "test_add.py": "from add import add\n\n\ndef test_adds():\n    assert add(1, 2) == 3\n",
    },
  },
  go: {
    check: "go test ./...",
    recipe: { paths: ["**/*.go"] },
    edit: { path: "add.go", old_text: "a - b", new_text: "a + b" },
    files: {
      "go.mod": "module example.com/app\n\ngo 1.19\n",
      "add.go": "package app\n\nfunc Add(a, b int) int { return a - b }\n",
      "add_test.go": `package app

import "testing"

func TestAdd(t *testing.T) {
\tif got := Add(1, 2); got != 3 {
\t\tt.Fatalf("got %d, want 3", got)
\t}
}
`,
    },
  },
  formatting: {
    check: "sh check-format.sh",
    recipe: { fixers: steps("gofmt -w ."), paths: ["**/*.go"] },
    files: {
      "check-format.sh": 'test -z "$(gofmt -l .)" || { gofmt -l . | sed "s/$/: error: not formatted/"; exit 1; }\n',
      "add.go": "package app\nfunc Add(a,b int) int { return a+b }\n",
    },
  },
};

/** A project's files with its recipe, named `test`. `changes` are laid over the recipe. */
export function filesOf({ check, recipe, files }, changes = {}) {
  return { ...files, [RECIPES]: stringify({ fix: { test: { verify: steps(check), ...recipe, ...changes } } }) };
}

export function git(cwd, args, input) {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const env = { PATH: process.env.PATH };
  return execFileSync("git", [...identity, ...args], { cwd, env, input, encoding: "utf8", stdio: "pipe" });
}

/** A checkout with `files` in its one commit. */
export function checkout(files) {
  const folder = scratch(files);
  git(folder, ["init", "--quiet"]);
  git(folder, ["add", "--all"]);
  git(folder, ["commit", "--quiet", "--message=Start"]);
  return folder;
}
