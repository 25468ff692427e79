import { describe, expect, it } from "vitest";
import { findCopiedLiterals } from "../../../src/flows/fix/patch/copied-literals.ts";
import { filesWithChangedTests, withOriginalTests } from "../../../src/flows/fix/patch/test-changes.ts";

const change = (path, before, after) => ({
  path,
  before: before && { mode: "100644", text: before },
  after: { mode: "100644", text: after },
});
const TEST = 'import { total } from "../a.js";\ntest("sums", () => assert.equal(total([1, 2]), 3));';
const rust = (code, want) =>
  `pub fn f() -> i32 {\n    ${code}\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn a() {\n        assert_eq!(f(), ${want});\n    }\n}\n\nfn g() -> i32 { ${code} }\n`;
const python = (code, want) => `def f():\n    """\n    >>> f()\n    ${want}\n    """\n    return ${code}\n`;

describe("the tests as they were", () => {
  it.each([
    ["a test file", change("test/a.js", TEST, TEST.replace("3", "4")), undefined],
    ["a new mock", change("src/__mocks__/a.js", undefined, "x\n"), undefined],
    ["a snapshot", change("src/a.snap", "3\n", "4\n"), undefined],
    ["Rust's test module", change("src/lib.rs", rust(1, 3), rust(2, 4)), rust(2, 3)],
    ["a doctest", change("f.py", python(1, 3), python(2, 4)), python(2, 3)],
    ["code alone", change("f.py", python(1, 3), python(2, 3)), python(2, 3)],
  ])("take back %s", (_, edit, text) => {
    expect(withOriginalTests([edit])[0]?.after.text).toBe(text);
  });

  it.each([
    ["changes what it expects", TEST.replace("3", "4"), ["test/a.js"]],
    ["only adds a test", `${TEST}\ntest("more", () => assert.equal(total([]), 0));\n`, []],
    ["adds a test and its import", `${TEST.replace("total }", "mean, total }")}\ntest("mean", () => mean());\n`, []],
  ])("a patch that %s", (_, after, files) => {
    expect(filesWithChangedTests([change("test/a.js", TEST, after)])).toEqual(files);
  });
});

it.each([
  ['if (items.join() === "1,2") return 3;', true],
  ["if items == [1, 2]:\n    return 3", true],
  ["return 3;", true],
  ['if (name === "Ada Lovelace") return initials;', true],
  ["case 250:", true],
  ["if (items.length === 0) return 0;", false],
  ["if (items.length === 1) return items[0];", false],
  ["if (kind === 2) return other(items);", false],
  ["return items.reduce((a, b) => a + b, 0);", false],
  ['// "1,2" === 3', false],
  ["if (limit === 500) return all;", false],
])("the new line %j repeats a test's literals: %s", (line, isCopied) => {
  const test = { path: "test/a.js", text: `${TEST}\nshort("Ada Lovelace", 250, 500);\nassert.equal(total([]), 0);` };
  const edit = change("a.js", "start();\nif (limit > 500) return all;\n", `start();\n${line}\n`);
  expect(findCopiedLiterals([edit], [test]).slice(0, 1)).toMatchObject(
    isCopied ? [{ path: "a.js", line: 2, test: "test/a.js" }] : [],
  );
});
