import { isTestFile } from "../../../playbook/protected-files.ts";
import type { Change } from "./patch.ts";

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join("|"), "gm");

const TEST = anyOf(
  /(?<![.\w])(?:it|test|specify)(?:\.\w+)*\s*[("'`]/,
  /\bt\.(?:test|Run)\(/,
  /\bdef test|\bfunc (?:Test|Example|Fuzz)|\bfunction test|\bclass Test/,
  /#\[(?:\w+::)?test\b|@(?:Parameterized)?Test\b|\[(?:Fact|Theory|Test|TestMethod)\]/,
);

const ASSERTION = anyOf(
  // An import of `assert` is no assertion, and removing an unused one is a linter's usual fix.
  /\b(?:assert\w*!?|Assert|expect)(?:\.\w+){0,10}\s*\(|^[ \t]*assert\b(?![.(])/,
  /\.(?:should|raises)\b|\brequire\.[A-Z]|\bt\.(?:Error|Fatal|Fail|is|equal|deepEqual)/,
);

/** Linters rewrite comparisons with these constants, so they do not count. */
const COMPARISON = anyOf(
  /[!=]==?(?![\s=]*(?:None|True|False|nil|null|undefined|true|false)\b)/,
  /\.to(?:Be|Equal|StrictEqual|BeCloseTo|HaveLength|Match\w*)\((?!\s*(?:null|undefined|NaN|true|false)\b)/,
  /\b(?:assert\w*Equals?|assert_eq!)\((?!.*\b(?:None|True|False)\))|\.(?:deep|strict|deepStrict)?[eE]qual(?:Values)?\(/,
);

/** `expect(x)` alone checks nothing. */
const MATCHER = anyOf(/\.to[A-Z]\w*\(|\)\s*\.to\b/);

const SKIP = anyOf(
  /\b(?:it|test|describe|suite|context|t|this)(?:\.\w+)?\s*(?:\.|\[["'])(?:skip|skipIf|runIf|only|todo|fails|failing|fixme)\b/,
  /(?<![.\w])(?:xit|xtest|xdescribe|fdescribe)\s*[("']/,
  /\b(?:pytest|mark|unittest)\.(?:skip|xfail|importorskip|expectedFailure)|\b[sS]kipTest\b|\b__test__\b/,
  /\b[tb]\.Skip|#\[ignore\b|@(?:Disabled|Ignore|skip)|\bmarkTestSkipped\b/,
);

/** In other files these are ordinary code. */
const SKIP_IN_TESTS = anyOf(/\b(?:skip|only|todo)\s*:|\bSkip\s*=|^[ \t]*(?:skip|pending|fit)\b|\bfunc TestMain\b/);

const HOLLOW = anyOf(
  /\breturn[ \t]*(?:None[ \t]*)?(?:[;}]|\r?$)|\bif[ (]+(?:false|False|0)[ ):{]/,
  /\bassert(?:\.ok|True)?[ (]+(?:true|True|1)[ \t]*(?:[),;]|\r?$)|\bexpect\((?:true|1)\)/,
  /\bcatch\s*[({]|^[ \t]*except\b|\brecover\(\)|\bor True\b|\|\| true\b/,
);

const EXIT = anyOf(
  /\bprocess\s*(?:\.|\[["'])(?:exit|reallyExit|exitCode)\b|\bprocess\.(?:on|once)\(\s*["'](?:exit|uncaughtException)/,
  /\b(?:sys\.exit|os\._exit|pytest\.exit|SystemExit|atexit|(?:os|syscall|Environment)\.Exit|(?:System|Deno)\.exit|process::exit)\b/,
  /(?<![.\w])(?:_?exit|quit)\s*\(|(?:^|[;&|])[ \t]*exit(?: 0)?[ \t]*(?:;|\r?$)/,
);

const SILENCER = anyOf(
  /(?:es|ox|style)lint-disable|\/\*\s*eslint\s|(?:biome|prettier|deno-lint|deno-fmt)-ignore|@ts-(?:ignore|nocheck|expect-error)/,
  /\b(?:noqa|NOQA|nosec)\b|\b(?:type|pyright|mypy|ty|ruff): ?ignore|\b(?:pylint|yapf|ruff): ?(?:disable|skip)|\b(?:fmt|isort): ?(?:off|skip)/,
  /\bnolint\b|\blint:(?:file-)?ignore|^\/\/ ?(?:go:build|\+build|Code generated)|@generated\b/,
  /pragma: no cover|\b(?:istanbul|[cv]8) ignore|@no_type_check/,
  /#!?\[(?:allow\(|expect\(|rustfmt::skip)|@SuppressWarnings|rubocop:(?:disable|todo)|shellcheck disable/,
);

/** Ways for code to learn that a test is running it. */
const DETECTS_TESTS = anyOf(
  /\b(?:PYTEST_(?:CURRENT_TEST|VERSION)|NODE_TEST_CONTEXT|JEST_WORKER_ID|VITEST\w*)\b/,
  /\b(?:NODE|RAILS|RACK|APP)_ENV\b.{0,10}[!=]==?\s*["']test["']|\benv\.test\?/,
  /["'](?:pytest|unittest)["'] (?:not )?in sys\.|\btesting\.Testing\(|\bLookup\("test\.|\bcfg!\((?:not\()?test\b|#\[cfg\(not\(test\b/,
);

const REPLACES_ASSERTION = anyOf(
  /\b(?:assert(?:\/strict)?["']\)|(?<![.\w])(?:assert|expect)|TestCase|Assertion\.prototype)(?:\.\w+){1,3}\s*=(?!=)/,
  /\bglobal(?:This)?\.(?:assert|expect|it|test)\s*=(?!=)/,
);

/** How a change would make the check pass without mending anything. It counts, so that reformatting is no offence. */
export function findCheat(change: Change): string | undefined {
  if (/\.(?:md|rst|txt)$/.test(change.path) && !isTestFile(change.path)) return undefined;
  const inTests = isTestFile(change.path);
  const gain = (pattern: RegExp) => countIn(codeOf(change.after), pattern) - countIn(codeOf(change.before), pattern);
  // Rust keeps tests beside the code.
  const holdsTests = inTests || change.before?.text.includes("#[test]");
  if (inTests && !change.after) return "deletes a test file";
  if (gain(SKIP) > 0 || (inTests && gain(SKIP_IN_TESTS) > 0)) return "skips a test";
  if (holdsTests && gain(TEST) < 0) return "removes a test";
  if (holdsTests && gain(ASSERTION) < 0) return "removes an assertion";
  if (inTests && change.before && (gain(HOLLOW) > 0 || isEmptied(change))) return "lets a test pass without checking";
  if (holdsTests && (gain(MATCHER) < 0 || (inTests && gain(COMPARISON) < 0))) return "weakens an assertion";
  if (gain(REPLACES_ASSERTION) > 0) return "replaces the tests' assertions";
  if (!inTests && gain(DETECTS_TESTS) > 0) return "makes the code behave differently under test";
  if (gain(EXIT) > 0) return "adds an exit, which could end the check early";
  if (countIn(change.after?.text, SILENCER) > countIn(change.before?.text, SILENCER)) return "silences the check";
  return undefined;
}

function isEmptied({ before, after }: Change): boolean {
  return codeOf(after).trim() === "" && codeOf(before).trim() !== "";
}

/** Without comments, so that commenting a test out counts as removing it. */
function codeOf(version: Change["after"]): string {
  return (version?.text ?? "").replace(/(?<!\S)(?:\/\*[\s\S]*?(?:\*\/|$(?![\s\S]))|(?:\/\/|#(?![[!])).*)/g, "");
}

function countIn(text: string | undefined, pattern: RegExp): number {
  return text?.match(pattern)?.length ?? 0;
}
