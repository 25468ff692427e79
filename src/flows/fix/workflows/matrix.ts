import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { fill } from "./expressions.ts";
import type { Job } from "./workflow.ts";

type Values = Record<string, unknown>;

/** One of the jobs that a job's matrix makes, or the job itself if it has none. */
export interface Leg {
  /** As a run shows it. */
  name: string;
  matrix: Values;
}

/** GitHub's own limit. */
const MAX_LEGS = 256;
const Entries = z.array(z.record(z.string(), z.unknown())).default([]);
const Matrix = z.object({ include: Entries, exclude: Entries }).catchall(z.array(z.unknown()));

/** Undefined when only a run can tell them: the matrix or the name is computed. */
export function legsOf(id: string, { name = id, strategy }: Job): Leg[] | undefined {
  const given = strategy?.matrix ?? {};
  const { data } = Matrix.safeParse(given);
  if (!data || JSON.stringify(given).includes("${{")) return undefined;
  const { include, exclude, ...lists } = data;
  if (Object.values(lists).reduce((size, list) => size * list.length, 1) > MAX_LEGS + exclude.length) return undefined;

  const combinations = Object.entries(lists).reduce<Values[]>(
    (partial, [key, list]) => partial.flatMap((values) => list.map((value) => ({ ...values, [key]: value }))),
    Object.keys(lists).length > 0 || include.length === 0 ? [{}] : [],
  );
  const agrees = (values: Values, entry: Values) =>
    Object.entries(entry).every(([key, value]) => !(key in values) || isDeepStrictEqual(values[key], value));
  const originals = combinations.filter((values) => !exclude.some((entry) => agrees(values, entry)));
  // An entry adds its values to each combination that it does not contradict, or else is a leg of its own.
  const legs = [
    ...originals.map((shown) => ({
      shown,
      matrix: Object.assign({}, shown, ...include.filter((entry) => agrees(shown, entry))),
    })),
    ...include
      .filter((entry) => !originals.some((values) => agrees(values, entry)))
      .map((matrix) => ({ shown: matrix, matrix })),
  ];
  try {
    return legs.map(({ shown, matrix }) => ({ matrix, name: nameOf(name, shown, matrix) }));
  } catch {
    return undefined;
  }
}

/** GitHub puts a leg's values after a name that holds no expression. */
function nameOf(name: string, shown: Values, matrix: Values): string {
  const flat = (value: unknown): unknown[] =>
    value && typeof value === "object" ? Object.values(value).flatMap(flat) : [value];
  const values = flat(shown).filter((value) => value !== "" && value !== null);
  return name.includes("${{") || values.length === 0 ? fill(name, { matrix }).trim() : `${name} (${values.join(", ")})`;
}
