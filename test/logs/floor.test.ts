// Floors over the project's own logs. Each is a little below what is measured, and far above what a broken ranker gets.
import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { labelsOf, loadCorpus, recallOf } from "../../bench/corpus.ts";
import { renderLines } from "../../src/core/evidence/render-lines.ts";
import { linesOf, textSource } from "../../src/core/evidence/source.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { rank } from "../../src/logs/excerpt/rank.ts";
import { bestFirst, selectLines } from "../../src/logs/excerpt/select.ts";
import { guessCause } from "../../src/logs/fallback/unknown-tool.ts";
import { groupFailures } from "../../src/logs/group.ts";
import { mark } from "../../src/logs/mark.ts";
import { ROOT } from "../support/cli.ts";
import { analyseFile, expectedOf, samples } from "../support/samples.ts";

const cases = loadCorpus(`${ROOT}bench/failures/cases.jsonl`);
const mean = (values) => values.reduce((sum, value) => sum + Number(value), 0) / values.length;
/** Lines of one length that differ in their words, so that no rule for repeats removes them. */
const chatter = (from) =>
  Array.from(
    { length: 300 },
    (_, n) => `copied ${(from + n * 7919).toString(36).replace(/\d/g, "x")} to the cache`,
  ).join("\n");

it("keeps the labelled lines of a failure that stands far from both ends of its log", async () => {
  const recalls = cases.map(async (entry) => {
    const output = readFileSync(entry.log, "utf8").replace(/^Process completed.*/m, "");
    const { excerpt } = await analyseLog(textSource("log", [chatter(1e8), output, chatter(2e8)].join("\n")));
    return recallOf(labelsOf(entry), renderLines(excerpt(2000)));
  });
  expect(mean(await Promise.all(recalls))).toBeGreaterThan(0.9);
});

it("names a culprit and the category in the headline", async () => {
  const rows = await Promise.all(
    cases.map(async ({ log, culprits, category }) => {
      const [{ headline, failures }] = groupFailures((await analyseFile(log)).failures);
      return [culprits.some((culprit) => headline.includes(culprit)), failures[0].category === category];
    }),
  );
  expect(mean(rows.map(([named]) => named))).toBeGreaterThan(0.9);
  expect(mean(rows.map(([, isRight]) => isRight))).toBeGreaterThan(0.85);
});

it("finds most samples' errors by the general signs alone, as it must for an unknown tool", async () => {
  const rows = samples().flatMap(({ path }) => {
    const error = expectedOf(path).failures[0]?.error?.slice(-25);
    const text = readFileSync(path, "utf8");
    if (!error || !text.includes(error)) return [];
    const { lines, steps } = mark(linesOf([chatter(1e8), text].join("\n")));
    const excerpt = selectLines(lines, bestFirst(lines, rank(lines, steps, [])), 600);
    return [[excerpt, guessCause(lines, steps[0]).guess.block].map((kept) => renderLines(kept).includes(error))];
  });
  expect(mean(rows.map(([isKept]) => isKept))).toBeGreaterThan(0.92);
  expect(mean(rows.map(([, isQuoted]) => isQuoted))).toBeGreaterThan(0.75);
});
