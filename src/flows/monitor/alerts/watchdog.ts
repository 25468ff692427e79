// Watchdog is an alert that always fires. Its end, or its silence, means that its sender can tell us nothing.
import type { Alert } from "../../../core/alert.ts";
import { oneLine } from "../../../core/report/inert.ts";
import { destinationsOf } from "../../../notify/destinations.ts";
import { lengthOf, minuteOf } from "../../../notify/facts.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { select } from "../../../playbook/select.ts";
import type { Expected } from "../../incidents/record.ts";
import type { Signal } from "../../incidents/state/observation.ts";
import { hostOf, intervalOf, isDown, WATCHDOG_NAMES } from "../../incidents/state/senders.ts";

const REMEMBERED_INTERVALS = 5;
const GRACE_MS = 60_000;
const CONSEQUENCE = "Until it is back, new alerts may not reach us, and none that ends counts as recovered.";

export function isWatchdog({ labels: { alertname = "" } }: Alert): boolean {
  return WATCHDOG_NAMES.includes(alertname);
}

/** The playbooks that match a Watchdog. If none does, enough of those for alerts that each of their sinks is told. */
export function watchersOf(labels: Alert["labels"], playbooks: Playbook[]): Playbook[] {
  const matching = playbooks.filter((playbook) => select({ kind: "alert", labels }, [playbook]).length > 0);
  if (matching.length > 0) return matching;
  const reached = new Set<string>();
  return playbooks
    .filter(({ on }) => on.alert)
    .filter((playbook, index) => {
      const added = destinationsOf(playbook).filter(({ id }) => !reached.has(id));
      for (const { id } of added) reached.add(id);
      return index === 0 || added.length > 0;
    });
}

interface Received {
  source: string;
  receivedAt: number;
  isAlone?: boolean;
  rules: Pick<Playbook["incidents"], "stale_after">;
}

/** What a Watchdog's message says of its sender. The deadline for the next is learnt from how often they come. */
export function watchdogSignal(known: Expected | undefined, alert: Alert, received: Received): Signal | undefined {
  const { source, receivedAt: at, rules } = received;
  const { fingerprint: id, labels, startsAt } = alert;
  const isFiring = alert.status === "firing";
  const isLateEnd = !isFiring && startsAt !== undefined && startsAt < (known?.watchdog?.startsAt ?? "");
  if (isLateEnd) return undefined;

  const intervals = intervalsAfter(known, received, isFiring);
  const interval = intervalOf({ intervals });
  const patience =
    interval === undefined ? Math.max(rules.stale_after, 2 * Math.max(...intervals)) : 2 * interval + GRACE_MS;
  const usually = interval === undefined ? "" : `, and it used to come every ${lengthOf(interval)}`;
  const expected = {
    title: titleOf(alert),
    severity: "critical" as const,
    dueAt: at + patience,
    whenLate: `Watchdog has not come since ${minuteOf(at)}${usually}. ${CONSEQUENCE}`,
    watchdog: { id, source, host: hostOf(alert), labels, startsAt, intervals },
  };
  if (isFiring) return { kind: "signal", at, says: "well", expected };
  return { kind: "signal", at, says: "failed", reason: `Watchdog has stopped firing. ${CONSEQUENCE}`, expected };
}

/** Only a plain repeat shows the sender's pace. A message with other alerts in it may have been sent for their sake. */
function intervalsAfter(known: Expected | undefined, { receivedAt, isAlone }: Received, isFiring: boolean): number[] {
  const { intervals = [] } = known?.watchdog ?? {};
  // Each return may come twice, from a pair of Alertmanagers, and several returns must not add up to a pace.
  if (!known?.heardAt || isDown(known)) return intervalOf({ intervals }) === undefined ? [] : intervals;
  const isRepeat = isFiring && isAlone && receivedAt > known.heardAt;
  return isRepeat ? [...intervals, Math.round(receivedAt - known.heardAt)].slice(-REMEMBERED_INTERVALS) : intervals;
}

function titleOf({ labels: { alertname, severity, ...labels } }: Alert): string {
  const place = Object.entries(labels).map(([name, value]) => `${name}=${value}`);
  return oneLine(`Monitoring is down${place.length > 0 ? ` (${place.join(", ")})` : ""}`, 120);
}
