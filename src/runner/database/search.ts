import { setImmediate as nextTurn } from "node:timers/promises";
import { type SqlBool, sql } from "kysely";

const BATCH = 1000;

/** The last item of a page. Many can share a millisecond, so the id says where among them it stood. */
export interface Position {
  before?: number;
  afterId?: string;
}

export interface Search<Item> {
  limit: number;
  /** The next items by the filters that have an index, newest first. */
  read(position: Position, limit: number): Promise<Item[]>;
  positionOf(item: Item): Position;
  /** The filters that have none. */
  matches?(item: Item): boolean;
}

/** Reads in batches until it has enough. SQLite answers on our own thread, so other work gets a turn between them. */
export async function search<Item>(
  start: Position,
  { limit, read, positionOf, matches }: Search<Item>,
): Promise<Item[]> {
  if (!matches) return read(start, limit);
  const found: Item[] = [];
  let position = start;
  for (;;) {
    const batch = await read(position, BATCH);
    found.push(...batch.filter(matches));
    const last = batch[BATCH - 1];
    if (found.length >= limit || last === undefined) return found.slice(0, limit);
    position = positionOf(last);
    await nextTurn();
  }
}

/** For rows ordered by `column`, newest first, and then by id. */
export function olderThan(column: string, { before, afterId }: Position) {
  const time = sql.ref(column);
  if (before === undefined) return sql<SqlBool>`true`;
  if (afterId === undefined) return sql<SqlBool>`${time} < ${before}`;
  return sql<SqlBool>`${time} <= ${before} and (${time} < ${before} or id > ${afterId})`;
}
