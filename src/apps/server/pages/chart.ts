import { html } from "hono/html";
import { minuteOf } from "../../../notify/facts.ts";
import type { Markup } from "./layout.ts";
import { withTimes } from "./parts.ts";

interface Series {
  name: string;
  /** [time, value], oldest first. */
  values: [number, string][];
  /** What the check expects it to stay on one side of. */
  limit?: number;
}

/** A value over time, with its limit as a dashed line. Nothing, unless there are two numbers to join. */
export function chart({ name, values, limit }: Series): Markup | undefined {
  const points = values
    .map(([time, text]) => ({ time, text, value: Number.parseFloat(text) }))
    .filter(({ value }) => Number.isFinite(value));
  const [first, last] = [points[0], points.at(-1)];
  if (!first || !last || first.time === last.time) return undefined;
  const numbers = [...points.map(({ value }) => value), limit ?? first.value];
  const [least, most] = [Math.min(...numbers), Math.max(...numbers)];
  const x = (time: number) => ((100 * (time - first.time)) / (last.time - first.time)).toFixed(1);
  const y = (value: number) => (most === least ? 50 : 95 - (90 * (value - least)) / (most - least)).toFixed(1);
  const words = `${name}: ${first.text} at ${minuteOf(first.time)}, ${last.text} at ${minuteOf(last.time)}`;
  return html`<figure class="chart"><figcaption>${withTimes(words)}${limit !== undefined && `. The dashed line is its limit, ${limit}`}</figcaption>
<div><div class="dim"><span>${most}</span><span>${least}</span></div><svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label="${words}">
${limit !== undefined && html`<line x1="0" x2="100" y1="${y(limit)}" y2="${y(limit)}"/>`}
<polyline points="${points.map(({ time, value }) => `${x(time)},${y(value)}`).join(" ")}"/></svg></div></figure>`;
}
