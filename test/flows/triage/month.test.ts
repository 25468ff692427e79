import { expect, it } from "vitest";
import { inMemorySite } from "../../support/month/in-memory.ts";
import { liveMonth, scoreOf } from "../../support/month/month.ts";

const MONTHS = 20;

it("meets the targets in simulated months", async () => {
  const first = Number(process.env.SEED ?? 1) * MONTHS;
  const months = [];
  for (let seed = first; seed < first + MONTHS; seed++) months.push(await liveMonth(seed, inMemorySite()));
  const score = scoreOf(months);
  expect(score).toMatchObject({ ownExcused: [], closedEarly: [], faultyCleared: [], wronglyConfirmed: [] });
  expect(score.culpritFirst).toBeGreaterThanOrEqual(80);
  expect(score.othersCalledNew).toBeLessThanOrEqual(2);
  expect(score.knowableRight).toBeGreaterThanOrEqual(90);
  // A month in which nothing happened would meet them too.
  expect(Math.min(score.ownFailures, score.closed)).toBeGreaterThan(5 * MONTHS);
  expect(Math.min(score.faultyChanges, score.breakages)).toBeGreaterThan(2 * MONTHS);
  expect(score.soundCleared).toBeGreaterThan(10);
});
