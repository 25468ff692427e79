import type { Line, Source } from "../evidence/source.ts";
import type { Category, Location } from "../report/report.ts";
import { fingerprintOfText } from "./fingerprint.ts";
import { placesIn } from "./locations.ts";
import { renderLine } from "./render.ts";

/** All that code can tell from one log. */
export interface Digest {
  lineCount: number;
  failedStep?: string;
  /** The lines that explain the failure, in order. `renderLines` of them is at most `maxChars` long. */
  excerpt(maxChars: number): Line[];
  /** The few lines to quote when there is no model. */
  cause: Line[];
  /** The one line that says most. */
  headline: string;
  failedTests: string[];
  locations: Location[];
  category: Category;
  infrastructure?: { kind: "runner" | "network" | "quota" | "disk"; line: Line };
  /** Absent when nothing identifies the failure. */
  fingerprint?: string;
  /** The runner's image and the versions of tools. */
  environment: Record<string, string>;
}

export async function digestLog(source: Source, _options: { green?: Source } = {}): Promise<Digest> {
  const lines: Line[] = [];
  for await (const batch of source.read()) lines.push(...batch);
  const errors = lines.filter(({ text }) => /error|fail|panic/i.test(text) && !/exit code/.test(text));
  const first = errors[0];
  const centre = first?.number ?? lines.length;
  const nearest = lines.toSorted((a, b) => Math.abs(a.number - centre) - Math.abs(b.number - centre));
  return {
    lineCount: lines.length,
    excerpt(maxChars) {
      let left = maxChars;
      const fitting = nearest.filter((line) => {
        left -= renderLine(line).length + 1;
        return left >= 0;
      });
      return fitting.sort((a, b) => a.number - b.number);
    },
    cause: errors.slice(0, 5),
    headline: (first ?? lines.at(-1))?.text.trim() ?? "",
    failedTests: [],
    locations: errors.flatMap(({ text }) => placesIn(text).map((place) => ({ ...place, message: text }))),
    category: "unknown",
    fingerprint: first && fingerprintOfText(first.text),
    environment: {},
  };
}
