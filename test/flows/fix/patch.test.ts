import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, it } from "vitest";
import { replaceOnce } from "../../../src/flows/fix/model/edit.ts";
import { renderDiff } from "../../../src/flows/fix/patch/patch.ts";
import { packProveOutput, rebuildPatch, unpackProveOutput } from "../../../src/flows/fix/prove-output.ts";
import { scratch } from "../../support/scratch.ts";

const pieces = ["a", "b", " ", "\n", "\n", "\r\n", "\r", "-- ", "++ ", "@@ ", "\\", "\ufeff", "é", "\u2028"];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 30 }).map((parts) => parts.join(""));
const before = fc.option(fc.record({ mode: fc.constant("100644"), text }), { nil: undefined });
const after = fc.option(fc.record({ mode: fc.constantFrom("100644", "100755"), text }), { nil: undefined });
const change = fc
  .record({ before, after })
  .filter((sides) => JSON.stringify(sides.before) !== JSON.stringify(sides.after));

const shown = { ending: "", output: "" };
const proof = {
  recipe: "test",
  author: "model",
  before: shown,
  after: shown,
  basis: "",
  seen: { failedBefore: 1, passedAfter: 1, tests: [] },
};
const sent = (patch) =>
  unpackProveOutput(packProveOutput({ kind: "proven", patch, proof }, { key: "k", commit: "c", footer: "" }));

it("renders diffs from which git makes the same bytes, modes and deletions", () => {
  const patch = fc.sample(change, 300).map((sides, n) => ({ ...sides, path: n % 2 ? `${n}.txt` : `a b/é ${n}` }));
  const folder = scratch(
    Object.fromEntries(patch.flatMap(({ path, before }) => (before ? [[path, before.text]] : []))),
  );
  const env = { PATH: process.env.PATH };
  execFileSync("git", ["apply", "--whitespace=nowarn"], { cwd: folder, env, input: renderDiff(patch) });
  for (const { path, after } of patch) {
    const file = join(folder, path);
    const mode = existsSync(file) && (statSync(file).mode & 0o100 ? "100755" : "100644");
    expect(mode ? { mode, text: readFileSync(file, "utf8") } : undefined).toEqual(after);
  }
});

it("hands any patch from one job to the next unchanged", async () => {
  await fc.assert(
    fc.asyncProperty(change, async (sides) => {
      const patch = [{ path: "a", ...sides }];
      expect(await rebuildPatch(sent(patch).result.edits, async () => sides.before)).toEqual(patch);
    }),
  );
});

it("does not fit a patch to other text than it was made for", async () => {
  const file = (text) => ({ mode: "100644", text });
  const { edits } = sent([{ path: "a", before: file("a\nb\n"), after: file("a\nc\n") }]).result;
  expect(await rebuildPatch(edits, async () => file("x\n"))).toBeUndefined();
  expect(await rebuildPatch(edits, async () => file("x\na\nb\n"))).toBeUndefined();
});

it.each(["", "not base64!", "e30="])("reads %j as no proveOutput", (given) => {
  expect(unpackProveOutput(given)).toBeUndefined();
});

it.each([
  ["a\nb\n", "b", "$& c", { text: "a\n$& c\n" }],
  ["a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", { text: "x\r\ny\r\nz\r\nc\r\n" }],
  ["a\nb\nc\nd(\r\ne\r\n", "d(\ne", "x\ny", { text: "a\nb\nc\nx\r\ny\r\n" }],
  ["a\nb\nc\r\nd\r\ne\r\n", "a\nb", "x\ny", { text: "x\ny\nc\r\nd\r\ne\r\n" }],
  ["a\na\n", "a", "b", { reason: expect.stringContaining("2 times") }],
  ["a\n", "z", "b", { reason: expect.stringContaining("not in the file") }],
])("in %j, replaces %j with %j", (content, old, replacement, result) => {
  expect(replaceOnce(content, old, replacement)).toMatchObject(result);
});
