import * as z from "zod";
import { type BuiltIn, type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { aroundAlert } from "./alert-rule.ts";
import { ask, HistogramPoint, NumberPoint, nameOf, type Sample, seriesOver } from "./prometheus-api.ts";
import { Labels } from "./server.ts";

const POINTS = 20;
const MAX_BUCKETS = 12;
const NO_SERIES = "No series matches.";

const Instant = z.discriminatedUnion("resultType", [
  z.object({
    resultType: z.literal("vector"),
    result: z.array(
      z.union([
        z.object({ metric: Labels, value: NumberPoint }),
        z.object({ metric: Labels, histogram: HistogramPoint }),
      ]),
    ),
  }),
  z.object({ resultType: z.literal(["scalar", "string"]), result: NumberPoint }),
  z.object({ resultType: z.literal("matrix") }),
]);
const Alerts = z.object({ alerts: z.array(z.object({ state: z.string(), activeAt: z.string(), labels: Labels })) });
const Targets = z.object({
  activeTargets: z.array(z.object({ health: z.string(), labels: Labels, lastError: z.string() })),
});

/** Each prints a series a line, since Prometheus's JSON is one long line that cannot be quoted in part. */
export const commands = {
  async value(call, query) {
    return (await samplesOf(call, query)).map(({ sample }) => {
      if (typeof sample === "string") return sample;
      throw new CouldNotSee(
        "Prometheus: the query gives a histogram, not a number. Wrap it in histogram_quantile() or histogram_count().",
      );
    });
  },

  async query(call, query) {
    const lines = (await samplesOf(call, query)).map(({ metric, sample }) => `${nameOf(metric)} ${textOf(sample)}`);
    return lines.length > 0 ? lines : [NO_SERIES];
  },

  async history(call, query, minutes) {
    const [end, seconds] = [Date.now() / 1000, Number(minutes) * 60];
    const series = await seriesOver(call, { query, start: end - seconds, end, step: seconds / POINTS });
    const lines = series.flatMap(({ metric, points }) => [
      nameOf(metric),
      ...points.map(([time, sample]) => `  ${new Date(time * 1000).toISOString().slice(0, 19)}Z ${textOf(sample)}`),
    ]);
    return lines.length > 0 ? lines : [NO_SERIES];
  },

  around: aroundAlert,

  async metrics(call, text) {
    return (await ask(call, "label/__name__/values", {}, z.array(z.string()))).filter((name) => name.includes(text));
  },

  async alerts(call) {
    const { alerts } = await ask(call, "alerts", {}, Alerts);
    return alerts.map(({ state, activeAt, labels }) => `${state} since ${activeAt} ${nameOf(labels)}`);
  },

  async down(call, job, instance) {
    const { activeTargets } = await ask(call, "targets", { state: "active" }, Targets);
    if (activeTargets.length === 0) call.sawOnlyPart("Prometheus scrapes no target at all.");
    return activeTargets
      .filter(({ health }) => health === "down")
      .filter(({ labels }) => (!job || labels.job === job) && (!instance || labels.instance === instance))
      .map(({ labels, lastError }) => `${nameOf(labels)} ${lastError}`);
  },
} satisfies Record<string, BuiltIn>;

async function samplesOf(call: BuiltInCall, query: string): Promise<{ metric: Labels; sample: Sample }[]> {
  const data = await ask(call, "query", { query }, Instant);
  if (data.resultType === "matrix") {
    throw new CouldNotSee("Prometheus: the query gives a range. Wrap it in a function such as rate().");
  }
  if (data.resultType !== "vector") return [{ metric: {}, sample: data.result[1] }];
  return data.result.map((each) => ({
    metric: each.metric,
    sample: "value" in each ? each.value[1] : each.histogram[1],
  }));
}

/** A histogram may have hundreds of buckets, so only the fullest are shown, in their order. */
function textOf(sample: Sample): string {
  if (typeof sample === "string") return sample;
  const { count, sum, buckets } = sample;
  const fullest = new Set(buckets.toSorted((a, b) => Number(b[3]) - Number(a[3])).slice(0, MAX_BUCKETS));
  const short = (bound: string) => (Number.isFinite(Number(bound)) ? Number(Number(bound).toPrecision(3)) : bound);
  const shown = buckets
    .filter((bucket) => fullest.has(bucket))
    .map(([, from, to, amount]) => `, ${short(from)} to ${short(to)}: ${amount}`);
  const more = buckets.length > MAX_BUCKETS ? `, and ${buckets.length - MAX_BUCKETS} smaller buckets` : "";
  return `histogram with count ${count}, sum ${sum}${shown.join("")}${more}`;
}
