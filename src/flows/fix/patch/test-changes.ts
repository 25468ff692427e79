import { diffLines } from "diff";
import { isTestFile } from "../../../playbook/protected-files.ts";
import { type Change, overlay, type Patch } from "./patch.ts";

/** A test that is added often needs one more name from the code. */
const IMPORT_OR_BLANK = /^\s*(?:$|(?:import|from|use|using|require)\b|(?:const|let|var) [^=]+= require\()/;

/** Tests that live beside the code: Rust's test module and the examples in its comments, and Python's doctests. */
const INLINE_TESTS: [RegExp, RegExp][] = [
  [
    /\.rs$/,
    /^([ \t]*)#\[(?:cfg\(test\)|(?:\w+::)?test)\].*\n(?:\1#.*\n){0,20}(?:.*[;}]\r?$|[\s\S]*?^\1\})|^[ \t]*\/\/[/!].*\bassert.*/gm,
  ],
  [/\.py$/, /^[ \t]*>>> .*(?:\n(?![ \t]*(?:"""|'''|\r?$)).*)*/gm],
];

/** The patch with every test as it was before. Those in `reformatted` are taken as that patch leaves them. */
export function withOriginalTests(patch: Patch, reformatted: Patch = []): Patch {
  const code = patch.filter(({ path }) => !isTestFile(path)).map(withOriginalInlineTests);
  const tests = reformatted.filter(({ path }) => isTestFile(path) && patch.some((change) => change.path === path));
  return overlay(code, tests);
}

/** The files in which the patch rewrites or removes a line of a test. Adding a test is neither. */
export function filesWithChangedTests(patch: Patch): string[] {
  const changesTests = (change: Change) =>
    editsOf(change).some(
      ({ removed, isOfTest, value }) =>
        removed && isOfTest && value.split("\n").some((line) => !IMPORT_OR_BLANK.test(line)),
    );
  return patch.filter(changesTests).map(({ path }) => path);
}

function withOriginalInlineTests(change: Change): Change {
  const { before, after } = change;
  const edits = editsOf(change);
  if (!before || !after || !edits.some(({ isOfTest }) => isOfTest)) return change;
  const kept = edits.filter(({ added, removed, isOfTest }) => (isOfTest ? !added : !removed));
  return { ...change, after: { ...after, text: kept.map(({ value }) => value).join("") } };
}

/** The file as stretches of lines that stay, go or come, each marked if it is a change to a test. */
function editsOf({ path, before, after }: Change) {
  const [oldText, newText] = [before?.text ?? "", after?.text ?? ""];
  const [inOld, inNew] = [testSpansIn(path, oldText), testSpansIn(path, newText)];
  let [oldAt, newAt] = [0, 0];
  return diffLines(oldText, newText, { ignoreNewlineAtEof: isTestFile(path) }).map(({ added, removed, value }) => {
    const [spans, start] = added ? [inNew, newAt] : [inOld, oldAt];
    const isOfTest = (added || removed) && spans.some(([from, to]) => from < start + value.length && start < to);
    if (!added) oldAt += value.length;
    if (!removed) newAt += value.length;
    return { added, removed, value, isOfTest };
  });
}

function testSpansIn(path: string, text: string): [from: number, to: number][] {
  if (isTestFile(path)) return [[0, Number.POSITIVE_INFINITY]];
  const pattern = INLINE_TESTS.find(([name]) => name.test(path))?.[1];
  return pattern ? [...text.matchAll(pattern)].map((found) => [found.index, found.index + found[0].length]) : [];
}
