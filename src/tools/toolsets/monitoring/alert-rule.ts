import * as z from "zod";
import { type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { ask, nameOf, type Series, seriesOver } from "./prometheus-api.ts";
import { Labels } from "./server.ts";

const STEPS = 40;
const MAX_SERIES = 4;
/** `… > 0.9` at the end of a rule. With it, the query has no value until the alert is pending. */
const THRESHOLD = /(?:[<>]=?|[=!]=) ?-?[\d.]{1,30}(?:e[+-]?\d{1,3})?$/;

const Rule = z.object({
  name: z.string(),
  query: z.string(),
  labels: Labels.nullish(),
  alerts: z.array(z.object({ labels: Labels })).nullish(),
});
type Rule = z.infer<typeof Rule>;
const Rules = z.object({ groups: z.array(z.object({ rules: z.array(Rule) })) });

/** An alerting rule, and what its query measured around a time. src/tools/series.ts reads these lines, to draw them. */
export async function aroundAlert(call: BuiltInCall, name: string, time: string, minutes: string): Promise<string[]> {
  const moment = Date.parse(time) / 1000;
  if (Number.isNaN(moment)) throw new CouldNotSee(`Prometheus: ${time} is not a time.`);
  const { groups } = await ask(call, "rules", { type: "alert", "rule_name[]": name }, Rules);
  // Older servers ignore the filter.
  const named = groups.flatMap(({ rules }) => rules).filter((rule) => rule.name === name);
  const alert = call.labels?.alertname === name ? call.labels : undefined;
  const rules = likeliest(named, alert);
  const [rule] = rules;
  if (!rule) throw new CouldNotSee(`Prometheus: it has no alerting rule named ${name}.`);

  const reach = Number(minutes) * 60;
  const end = Math.floor(Math.min(moment + reach, Date.now() / 1000));
  const step = Math.max(1, Math.round((end - moment + reach) / STEPS));
  const start = end - STEPS * step;
  const query = /\s(?:and|or|unless)\s/.test(rule.query) ? rule.query : rule.query.replace(THRESHOLD, "");
  const series = seriesOfAlert(await seriesOver(call, { query, start, end, step }), rule, alert);
  const others = [...new Set(rules.map((each) => each.query))].slice(1);
  return [
    `${name} fires on: ${rule.query}`,
    ...series.slice(0, MAX_SERIES).map((each) => lineOf(each, end, step)),
    ...(series.length > MAX_SERIES ? [`And ${series.length - MAX_SERIES} more series.`] : []),
    ...others.map((other) => `Another rule of this name fires on: ${other}`),
  ];
}

/** Rules often share a name and differ in severity. Gives those that fit the alert best, which is usually one. */
function likeliest(rules: Rule[], alert: Labels | undefined): Rule[] {
  const hasItsLabels = ({ labels }: Rule) =>
    // A label with a template in it has a different value in each alert.
    Object.entries(labels ?? {}).every(([label, text]) => text.includes("{{") || alert?.[label] === text);
  const isActive = ({ alerts }: Rule) => alerts?.some(({ labels }) => !alert || isAmong(labels, alert)) ?? false;
  const scores = rules.map((rule) => 2 * Number(alert !== undefined && hasItsLabels(rule)) + Number(isActive(rule)));
  return rules.filter((_, index) => scores[index] === Math.max(...scores));
}

/** The alert's own series, or else those that fire, or else all. */
function seriesOfAlert(all: Series[], rule: Rule, alert: Labels | undefined): Series[] {
  // A rule's labels replace those of the series.
  const isOf = (labels: Labels, { metric }: Series) => isAmong(metric, labels, Object.keys(rule.labels ?? {}));
  const own = all.filter((series) => alert && isOf(alert, series));
  if (own.length > 0) return own;
  const firing = all.filter((series) => rule.alerts?.some(({ labels }) => isOf(labels, series)));
  return firing.length > 0 ? firing : all;
}

/** On its way to us an alert gains labels, such as the name of its cluster. */
function isAmong(some: Labels, all: Labels, ignored: string[] = []): boolean {
  return Object.entries(some).every(
    ([label, text]) => label === "__name__" || ignored.includes(label) || all[label] === text,
  );
}

function lineOf({ metric, points }: Series, end: number, step: number): string {
  const byTime = new Map(points);
  const from = points[0]?.[0] ?? end;
  const numbers = Array.from({ length: Math.floor((end - from) / step) + 1 }, (_, index) => {
    const sample = byTime.get(from + index * step);
    return sample === undefined
      ? "-"
      : Number(Number(typeof sample === "string" ? sample : sample.count).toPrecision(4));
  });
  const what = points.some(([, sample]) => typeof sample !== "string") ? "count of " : "";
  const when = `from ${new Date(from * 1000).toISOString()} every ${step} s`;
  return `${what}${nameOf(metric).slice(0, 120)} ${when}: ${numbers.join(" ")}`;
}
