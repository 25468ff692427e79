import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, it } from "vitest";
import { FORMATS } from "../../../src/logs/formats/all.ts";
import { expectedOf, samples } from "../../support/samples.ts";

const SAMPLES = samples().map(({ path }) => ({ path, tools: expectedOf(path).failures.map(({ tool }) => tool) }));

// Logs are cut short, and parallel jobs write into each other's lines.
it.each(FORMATS)("$tool reads any part of its samples, and quotes only lines that it was given", ({ tool, read }) => {
  const texts = SAMPLES.filter(({ tools }) => tools.includes(tool)).flatMap(({ path }) =>
    readFileSync(path, "utf8").split("\n"),
  );
  const property = fc.property(fc.subarray(texts), (kept) => {
    const lines = kept.map((text, at) => ({
      number: at + 1,
      text,
      message: text.trim(),
      indent: Math.max(0, text.search(/\S/)),
    }));
    for (const { block, shown = [] } of read(lines, "")) {
      expect(block).not.toEqual([]);
      expect([...block, ...shown].filter(({ number }) => !lines[number - 1])).toEqual([]);
    }
  });
  fc.assert(property, { seed: 1, numRuns: 12 });
});
