// Alertmanager says "resolved" when an alert has ended, and also when Prometheus has stopped repeating it. The two look
// alike. Only the sender's Watchdog, which expires in the same way, can tell them apart.
import type { Alert } from "../../../core/alert.ts";
import type { AlertMember } from "../member.ts";
import type { Expected } from "../record.ts";

/** DeadMansSwitch is its earlier name. */
export const WATCHDOG_NAMES = ["Watchdog", "DeadMansSwitch"];
/** Prometheus repeats each alert at its own moment, so the alerts of one that has died expire up to this far apart. */
const MAX_EXPIRY_SPREAD_MS = 120_000;
/** Alertmanager's default `group_interval`, which is how long it may sit on news, and a little more. */
export const NOTIFY_DELAY_MS = 330_000;
/** For a message to be sent and handled. */
const DELIVERY_MS = 10_000;
/** They describe a rule, and not the Prometheus that evaluates it. */
const RULE_LABELS = ["alertname", "severity", "namespace", "team"];
/** One interval could be a repeat from a second Alertmanager. */
const MIN_INTERVALS = 3;

type Resolution = NonNullable<AlertMember["resolution"]>;

/** The Watchdog that comes from the same place as an alert: no label of theirs differs, or their links have one host. */
export function senderOf(alert: Alert, source: string, senders: Expected[]): string | undefined {
  const scored = senders.flatMap(({ watchdog }) => {
    if (watchdog?.source !== source) return [];
    const shared = Object.keys(watchdog.labels).filter((name) => !RULE_LABELS.includes(name) && alert.labels[name]);
    const agrees = shared.every((name) => watchdog.labels[name] === alert.labels[name]);
    const isSameHost = watchdog.host !== undefined && watchdog.host === hostOf(alert);
    const score = (agrees ? 1 + 2 * shared.length : 0) + Number(isSameHost);
    return score > 0 ? [{ id: watchdog.id, score }] : [];
  });
  return scored.sort((a, b) => b.score - a.score)[0]?.id;
}

export function hostOf({ url }: Alert): string | undefined {
  return url && new URL(url).host;
}

export function isDown({ downAt, backAt }: Expected): boolean {
  return downAt !== undefined && backAt === undefined;
}

export function beganAfterOutage({ startsAt }: AlertMember, { downAt = 0 }: Expected): boolean {
  return Date.parse(startsAt ?? "") > downAt;
}

/** The longest time between a Watchdog's messages, once enough have come to know it. */
export function intervalOf({ intervals }: { intervals: number[] }): number | undefined {
  return intervals.length >= MIN_INTERVALS ? Math.max(...intervals) : undefined;
}

/**
 * An alert expires four repeats after its last one, so the spread is also at most half of the time that it has fired.
 * `joinedAt` is when we first heard of it.
 */
export function resolutionOf({ endsAt }: Pick<Alert, "endsAt">, receivedAt: number, joinedAt = 0): Resolution {
  if (!endsAt) return { at: receivedAt, provenAt: receivedAt };
  const at = Math.min(receivedAt, Date.parse(endsAt));
  return { at, provenAt: at + Math.min(MAX_EXPIRY_SPREAD_MS, Math.max(0, receivedAt - joinedAt) / 2) };
}

interface Witness {
  sender: Expected;
  /** When the sender last repeated its Watchdog, by Alertmanager's API. */
  repeatedAt?: number;
  now: number;
  listeningSince?: number;
}

/** Whether the sender was alive when it resolved this alert. */
export function judgeResolution(
  member: AlertMember,
  { at, provenAt }: Resolution,
  { sender, repeatedAt = 0, now, listeningSince = 0 }: Witness,
): "alive" | "down" | "too early to tell" {
  const { lastReceivedAt, joinedAt = 0 } = member;
  const { heardAt = 0, backAt = 0, watchdog } = sender;
  if (backAt >= at - (provenAt - at) && !beganAfterOutage(member, sender)) return "down";
  if (heardAt >= provenAt) return "alive";
  if (isDown(sender)) return "down";
  if (repeatedAt > at) return "alive";
  const interval = watchdog && intervalOf(watchdog);
  if (interval !== undefined && interval <= NOTIFY_DELAY_MS) return "too early to tell";
  // A Watchdog that is seldom repeated shows life by not ending in the time that its end would take to reach us.
  // Alertmanager has told us of both the start and the end of this alert, so it sits on news no longer than that took.
  const delayMs = Math.min(NOTIFY_DELAY_MS, lastReceivedAt - joinedAt + DELIVERY_MS);
  return now >= Math.max(provenAt, lastReceivedAt, listeningSince) + delayMs ? "alive" : "too early to tell";
}
