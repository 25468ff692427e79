import * as z from "zod";

/** Enough to recognise any delivery that is repeated, and small enough for a marker. `count` keeps the total. */
const REMEMBERED_OCCURRENCES = 100;

const Status = z.enum(["closed", "open", "stale"]);

/** Whether a fault is open, and what people believe of it. Times are milliseconds since the epoch. Stored in issue markers and in the runner's database. */
export const Incident = z.object({
  status: Status,
  /** What is wrong, in a form that changes only on a real change. Where there are members, the opening's id. */
  cause: z.string(),
  /** What people were last told. It lags while the incident is muted. */
  told: z.object({ status: Status, cause: z.string() }).optional(),
  occurrences: z.array(z.string()),
  count: z.number(),
  /** The `order` of the newest observation. */
  order: z.number(),
  /** Observations in a row that contradict `status`. */
  streak: z.number(),
  openedAt: z.number(),
  lastFailedAt: z.number(),
  snoozedUntil: z.number().optional(),
});
export type Incident = z.infer<typeof Incident>;

/** `order` grows with the age of what was observed, not with the time of its delivery. */
export type Result =
  /** With an `id`, a second delivery of it changes nothing. */
  | { kind: "failing"; id?: string; cause?: string; order: number }
  | { kind: "passing"; order: number }
  /** Nothing was seen, so only time has passed. */
  | { kind: "tick" };

export interface Damping {
  /** Failing results in a row before it opens. */
  openAfter?: number;
  /** Passing results in a row before it closes. */
  closeAfter?: number;
  /** A pass closes it only once the last failure is this old. For flakes. */
  holdOpenMs?: number;
  /** With no failure for this long, an open incident is stale. */
  staleAfterMs?: number;
}

type Effect = "opened" | "reopened" | "changed" | "repeated" | "recovered" | "stale";

export function nextStatus(state: Incident, result: Result, now: number, damping: Damping): Incident {
  if (result.kind === "failing") return fail(state, result, now, damping);
  if (result.kind === "passing") return pass(state, result.order, now, damping);
  const isStale = state.status === "open" && now - state.lastFailedAt >= (damping.staleAfterMs ?? Infinity);
  return isStale ? { ...state, status: "stale" } : state;
}

/** How the status differs from what people were last told. */
export function statusNews({ status, cause, told }: Incident): Exclude<Effect, "repeated"> | undefined {
  if (!told) return status === "open" ? "opened" : undefined;
  if (status === told.status) return status === "open" && cause !== told.cause ? "changed" : undefined;
  if (status === "open") return "reopened";
  if (status === "closed") return "recovered";
  return told.status === "open" ? "stale" : undefined;
}

export function markedTold(state: Incident): Incident {
  return { ...state, told: { status: state.status, cause: state.cause } };
}

/** Both steps, for a fault that has no members, such as a cause in CI. While `muted`, people hear nothing. */
export function advanceStatus(
  state: Incident | undefined,
  result: Result,
  now: number,
  { muted, ...damping }: Damping & { muted?: boolean } = {},
): { state?: Incident; effect?: Effect } {
  if (!state && result.kind !== "failing") return {};
  const next = nextStatus(state ?? unseen(now), result, now, damping);
  if (muted) return { state: next };
  const isRepeat = next.status === "open" && next.count > (state?.count ?? 0);
  const effect = statusNews(next) ?? (isRepeat ? "repeated" : undefined);
  return effect ? { state: markedTold(next), effect } : { state: next };
}

export function unseen(now: number): Incident {
  return {
    status: "closed",
    cause: "",
    occurrences: [],
    count: 0,
    order: 0,
    streak: 0,
    openedAt: now,
    lastFailedAt: now,
  };
}

function fail(state: Incident, seen: Result & { kind: "failing" }, now: number, damping: Damping): Incident {
  if (seen.id && state.occurrences.includes(seen.id)) return state;
  const occurrences = state.occurrences.concat(seen.id ?? []).slice(-REMEMBERED_OCCURRENCES);
  const counted = { ...state, occurrences, count: state.count + 1 };
  // Late news counts, but changes nothing that something newer has decided.
  if (seen.order < state.order) return counted;
  const current = { ...counted, cause: seen.cause ?? state.cause, order: seen.order, lastFailedAt: now };
  if (state.status !== "closed") return { ...current, status: "open", streak: 0 };
  if (state.streak + 1 < (damping.openAfter ?? 1)) return { ...current, streak: state.streak + 1 };
  return { ...current, status: "open", streak: 0, openedAt: now };
}

function pass(state: Incident, order: number, now: number, damping: Damping): Incident {
  if (order < state.order) return state;
  if (state.status === "closed") return { ...state, order, streak: 0 };
  // The same pass, delivered again, is not another in a row.
  const streak = order === state.order ? Math.max(1, state.streak) : state.streak + 1;
  const isOver = streak >= (damping.closeAfter ?? 1) && Math.abs(now - state.lastFailedAt) >= (damping.holdOpenMs ?? 0);
  return isOver ? { ...state, order, status: "closed", streak: 0 } : { ...state, order, streak };
}
