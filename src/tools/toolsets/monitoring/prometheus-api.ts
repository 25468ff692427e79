import * as z from "zod";
import type { BuiltInCall } from "../built-in.ts";
import { apiOf, Labels } from "./server.ts";

export const ask = apiOf({
  name: "Prometheus",
  variable: "PROMETHEUS_URL",
  root: "api/v1",
  headers: ({ PROMETHEUS_TOKEN: token }) => ({ authorization: token && `Bearer ${token}` }),
});

/** A native histogram. Each bucket is a code for which of its ends it includes, those ends, and its count. */
const Histogram = z.object({
  count: z.string(),
  sum: z.string(),
  buckets: z.array(z.tuple([z.number(), z.string(), z.string(), z.string()])).default([]),
});
export type Sample = string | z.infer<typeof Histogram>;

export const NumberPoint = z.tuple([z.number(), z.string()]);
export const HistogramPoint = z.tuple([z.number(), Histogram]);

export interface Series {
  metric: Labels;
  /** By time in seconds, oldest first. */
  points: [number, Sample][];
}

const Matrix = z.object({
  result: z.array(
    z.object({
      metric: Labels,
      values: z.array(NumberPoint).default([]),
      histograms: z.array(HistogramPoint).default([]),
    }),
  ),
});

export async function seriesOver(
  call: BuiltInCall,
  range: { query: string; start: number; end: number; step: number },
): Promise<Series[]> {
  const { result } = await ask(call, "query_range", range, Matrix);
  // A metric that became a histogram in this time has points of both kinds.
  return result.map(({ metric, values, histograms }) => ({
    metric,
    points: [...values, ...histograms].sort(([a], [b]) => a - b),
  }));
}

export function nameOf({ __name__ = "", ...labels }: Labels): string {
  const pairs = Object.entries(labels).map(([label, text]) => `${label}=${JSON.stringify(text)}`);
  return `${__name__}{${pairs.join(", ")}}`;
}
