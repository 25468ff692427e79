// A job that must run, such as a backup, pings us each time. Its failure or its silence opens an incident.
import { Cron } from "croner";
import { lengthOf, minuteOf } from "../../notify/facts.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Ping } from "../../playbook/schema.ts";
import { digestOf, type Expected, incidentKey } from "../incidents/record.ts";
import type { Signal } from "../incidents/state/observation.ts";

/** What a job has said of itself. "awaited" is our own word for a ping that is new, or whose schedule has changed. */
export interface PingReceived {
  name: string;
  at: number;
  says: "succeeded" | "failed" | "started" | "awaited";
  exitStatus?: number;
  /** The end of what it printed, redacted. */
  output?: string;
}

export function pingKey(playbook: Playbook, site: string | undefined, name: string): string {
  return incidentKey(playbook.name, "ping", site, name);
}

export function pingNamed({ pings }: Playbook, name: string): Ping | undefined {
  return Object.hasOwn(pings, name) ? pings[name] : undefined;
}

/** Whether the stored deadline was worked out from the ping as it is written now. */
export function isAwaited(known: Expected | undefined, ping: Ping): boolean {
  return known?.ping?.settings === digestOf(ping);
}

/** What a ping says, with the deadline for the next one. */
export function pingSignal(known: Expected | undefined, ping: Ping, received: PingReceived): Signal | undefined {
  const { name, at, says, exitStatus, output } = received;
  if (says === "awaited" && isAwaited(known, ping)) return undefined;
  const about = { title: `Ping ${name}`, severity: ping.severity, ping: { name, settings: digestOf(ping) } };
  const nextAt = nextTime(ping, at);
  const heardAt = says === "succeeded" ? at : known?.heardAt;
  const last = heardAt ? `It last succeeded at ${minuteOf(heardAt)}.` : "It has never succeeded.";
  const next = {
    dueAt: nextAt + ping.grace,
    whenLate: `${name} was due at ${minuteOf(nextAt)}, and has not pinged. ${last}`,
  };
  const signal = { kind: "signal", at, expected: { ...about, ...next } } as const;
  switch (says) {
    case "succeeded":
      return { ...signal, says: "well" };
    case "failed": {
      const failure = exitStatus === undefined ? "reported a failure" : `ended with exit status ${exitStatus}`;
      return { ...signal, says: "failed", reason: `${name} ${failure}. ${last}`, output };
    }
    case "started": {
      // A job that starts again and again, and never ends, must not keep putting off its deadline.
      const dueAt = Math.min(at + ping.grace, known?.dueAt ?? Infinity);
      const whenLate = `${name} started at ${minuteOf(at)}, and has not finished within its grace of ${lengthOf(ping.grace)}. ${last}`;
      return { ...signal, says: "nothing", expected: { ...about, dueAt, whenLate } };
    }
    case "awaited":
      return { ...signal, says: "nothing" };
  }
}

function nextTime({ every = 0, cron, timezone }: Ping, after: number): number {
  if (!cron) return after + every;
  return new Cron(cron, { timezone }).nextRun(new Date(after))?.getTime() ?? after;
}
