import { randomBytes } from "node:crypto";
import { Cron } from "croner";
import { UsageError } from "../../core/errors.ts";
import { type Author, snoozeLength } from "../../flows/incidents/handling.ts";
import type { MaintenanceWindow, Snooze } from "../../flows/incidents/policy.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Store } from "../database/store.ts";

/** What a snooze is for. */
export type Subject = Pick<MaintenanceWindow, "playbook" | "target">;

export interface SnoozeRequest extends Author {
  duration: string;
  /** "22:00", "2026-12-31 22:00", or the same with an offset. Now unless given. */
  at?: string;
  /** The zone of `at`, like Europe/Berlin. This machine's unless given. */
  zone?: string;
}

export function nameOfSubject({ playbook, target }: Subject): string {
  return target === undefined ? playbook : `${playbook}/${target}`;
}

export function subjectsOf({ name, targets }: Playbook): Subject[] {
  return [{ playbook: name }, ...targets.map(({ target }) => ({ playbook: name, target: target?.name }))];
}

/** All that a server has loaded, or that cron has patrolled. */
export async function knownSubjects({ snoozes, patrols }: Store): Promise<Subject[]> {
  const served = (await snoozes.served()).flatMap(({ playbook, targets }) =>
    [undefined, ...targets].map((target) => ({ playbook, target })),
  );
  const patrolled = (await patrols.statuses()).flatMap(({ status: { playbook, target } }) => [
    { playbook },
    { playbook, target },
  ]);
  return [...served, ...patrolled];
}

/** Mutes a playbook or a target for a time, whatever then fails. */
export async function addSnooze({ snoozes }: Store, subject: Subject, request: SnoozeRequest): Promise<Snooze> {
  const { duration, by, note } = request;
  const from = startOf(request);
  const until = from + snoozeLength(duration);
  if (until <= Math.max(from, Date.now()))
    throw new UsageError("That snooze would be over already. Give a later start, or a greater length.");
  const snooze = { id: randomBytes(6).toString("hex"), ...subject, from, until, by, note };
  await snoozes.add(snooze);
  return snooze;
}

/** A time of day means the next time that the clock shows it. */
export function startOf({ at = "", zone }: Pick<SnoozeRequest, "at" | "zone">, now = Date.now()): number {
  const text = at.trim().toUpperCase();
  if (text === "" || text === "NOW") return now;
  const [, hour, minute] = text.match(/^(\d\d?):(\d\d)$/) ?? [];
  const isDate = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)?$/.test(text);
  const next = (pattern: string, after: number) => new Cron(pattern, { timezone: zone }).nextRun(new Date(after));
  try {
    // The minute that has just begun still counts as today's.
    const start = hour ? next(`${minute} ${hour} * * *`, now - 60_000) : isDate && next(text.replace(" ", "T"), 0);
    if (start) return start.getTime();
  } catch {
    // The error below says what to write.
  }
  throw new UsageError(`"${at}"${zone ? ` in ${zone}` : ""} is no time. Write one like 22:00 or 2026-12-31T22:00.`);
}
