import { expect, it } from "vitest";
import stored from "../fixtures/version1-fingerprints.json" with { type: "json" };
import { ROOT } from "../support/cli.ts";
import { analyseFile } from "../support/samples.ts";

// 0d5064e computed these. They are never regenerated.
it.each(Object.entries(stored))("gives %s the fingerprint that it had", async (name, fingerprint) => {
  const analysis = await analyseFile(`${ROOT}bench/failures/logs/${name}.log`);
  expect((await analysis.version1Fingerprint()) ?? null).toBe(fingerprint);
});
