import type { Alert } from "../../core/alert.ts";
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { buildReport, type Conclusion, type RunContext } from "../../core/run/context.ts";
import { lengthOf, minuteOf } from "../../notify/facts.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { whyQuiet } from "../incidents/conclusions.ts";
import { detailsOf } from "../incidents/notices.ts";
import { observe, type Unexplained, type Update } from "../incidents/observe.ts";
import type { MaintenanceWindow } from "../incidents/policy.ts";
import { firingIn, type IncidentRecord } from "../incidents/record.ts";
import type { TimePassed } from "../incidents/state/observation.ts";
import { recoveredTitle } from "../incidents/timeline.ts";
import { findingOf, gatherEvidence, linksIn } from "./alert-evidence.ts";
import type { Routed } from "./alerts/route.ts";
import { isWatchdog, watchdogSignal } from "./alerts/watchdog.ts";
import type { MonitorDeps } from "./deps.ts";
import { type PingReceived, pingKey, pingNamed, pingSignal } from "./pings.ts";
import { respond } from "./respond.ts";
import { alertSigns } from "./signs.ts";

const MAX_EXAMINED = 200;

export interface Arrival extends Routed {
  receivedAt: number;
}

/** News that is stored and held, with the alerts to look into. Explaining is slow, so a runner makes it a job of its own. */
export interface UnexplainedAlerts extends Unexplained {
  alerts: Alert[];
}

/** Takes one incident's alerts. A new one is news, and only the last to resolve closes it. */
export async function takeAlerts(context: RunContext, deps: MonitorDeps, playbook: Playbook, arrival: Arrival) {
  const { key, title, batch, receivedAt, sharedLabels, isAlone, alike } = arrival;
  const watchdog = batch.alerts.find(isWatchdog);
  if (watchdog) {
    const observation: Update["observation"] = ({ expected }) =>
      watchdogSignal(expected, watchdog, { source: batch.source, receivedAt, isAlone, rules: playbook.incidents });
    return update(context, deps, playbook, { key, title, alerts: [], observation });
  }
  if (batch.truncated > 0) context.warnings.add(`The sender left out ${count(batch.truncated, "alert")}.`);
  const senders = await deps.senders();
  return update(context, deps, playbook, {
    key,
    title,
    alerts: batch.alerts,
    alike,
    identity: { subject: sharedLabels },
    observation: () => ({ kind: "alerts", at: receivedAt, batch, senders }),
  });
}

/** Takes a job's ping. `reviewAlerts` notices when the next is overdue. */
export async function takePing(context: RunContext, deps: MonitorDeps, playbook: Playbook, received: PingReceived) {
  const { name } = received;
  const ping = pingNamed(playbook, name);
  if (!ping) throw new UsageError(`The ping ${name} has been removed from ${playbook.name}.`);
  const observation: Update["observation"] = ({ expected }) => pingSignal(expected, ping, received);
  const key = pingKey(playbook, deps.site, name);
  return update(context, deps, playbook, { key, title: `Ping ${name}`, alerts: [], observation });
}

/** Lets time pass for an alert's incident: it may end, go stale, be due a reminder, or have news that was held back. */
export async function reviewAlerts(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  { key, title }: IncidentRecord,
  listed?: TimePassed["listed"],
) {
  const senders = await deps.senders();
  const observation = () => ({ kind: "time", senders, listed }) as const;
  return update(context, deps, playbook, { key, title, alerts: [], observation });
}

/** Passes a finished report through. */
export async function explainAlerts(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  taken: Report | UnexplainedAlerts,
) {
  if (!("notice" in taken)) return taken;
  return respond(context, deps, playbook, taken, () => gatherEvidence(context, playbook, taken));
}

export function unmatched(context: RunContext, { title, batch }: Routed): Report {
  const reason = `No playbook takes ${count(batch.alerts.length, "alert")}. Match its labels under "on: alert:" in one.`;
  return buildReport(context, { outcome: "skipped", title, url: batch.alerts[0]?.url, reason });
}

async function update(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  {
    alerts,
    alike,
    ...about
  }: Pick<Update, "key" | "title" | "identity" | "observation"> & { alerts: Alert[]; alike?: number },
): Promise<Report | UnexplainedAlerts> {
  const url = alerts[0]?.url;
  const { record, notice, unexplained, window } = await observe(deps, playbook, {
    ...about,
    kind: "alert",
    signs: (advanced) => alertSigns(context, playbook, advanced, { arrived: alerts, alikeInRound: alike }),
    shown: ({ sample, links }) => ({ links: sample ? linksIn(sample) : links }),
    report: (incident, news) => buildReport(context, { url, ...conclusionOf(incident, news) }),
  });
  if (record && unexplained) return { ...unexplained, alerts: toExamine(record, alerts) };
  if (notice && !notice.isRefresh) return notice.report;
  const isWell =
    record?.expected && record.expected.heardAt === record.expected.setAt && record.incident.status === "closed";
  const title = isWell && record.expected?.watchdog ? "Watchdog" : (record?.title ?? about.title);
  return buildReport(context, { outcome: isWell ? "healthy" : "skipped", title, url, reason: whyNot(record, window) });
}

/** The sample comes first, since it has those that were new. */
function toExamine(record: IncidentRecord, arrived: Alert[]): Alert[] {
  const byFingerprint = new Map([...(record.sample ?? []), ...arrived].map((alert) => [alert.fingerprint, alert]));
  const isFiring = ({ fingerprint, status }: Alert) =>
    status === "firing" && record.members[fingerprint]?.firing !== false;
  return [...byFingerprint.values()].filter(isFiring).slice(0, MAX_EXAMINED);
}

function conclusionOf(record: IncidentRecord, news: Parameters<Update["report"]>[1]): Conclusion {
  const { title, incident, expected, since = incident.openedAt } = record;
  switch (news?.reason) {
    case "seen to end": {
      const length = lengthOf(news.recovery.seen.at - since);
      const reason = expected
        ? `${expected.ping ? `${expected.ping.name} has succeeded` : "Watchdog is firing"} again, after ${length}.`
        : `Every alert has resolved. It was firing for ${length}.`;
      return { outcome: "healthy", title: recoveredTitle(record), reason };
    }
    case "sender is down": {
      const reason = "It is no longer heard of, because monitoring is down. It may still be failing.";
      return { outcome: "evidence-only", title, reason };
    }
    case "never resolved": {
      const reason = `Nothing has been heard of it since ${minuteOf(incident.lastFailedAt)}, and it never resolved.`;
      return { outcome: "evidence-only", title, reason };
    }
    case "silenced": {
      const reason = "Its sender has no more to report. An alert that was silenced there may still be firing.";
      return { outcome: "skipped", title, reason };
    }
    case "unwatched":
      return {
        outcome: "skipped",
        title,
        reason: "Nothing fires but Watchdog, which only shows that monitoring is alive.",
      };
    case "unheard": {
      const reason = "Nothing fires now, but an alert was no longer heard of, and was never seen to end.";
      return { outcome: "skipped", title, reason };
    }
    default: {
      const finding = findingOf(title, detailsOf(record, news?.members), toExamine(record, []));
      return { outcome: "evidence-only", title, findings: [finding] };
    }
  }
}

function whyNot(record: IncidentRecord | undefined, window?: MaintenanceWindow): string {
  if (record?.expected && record.incident.status === "closed")
    return `It must be heard from by ${minuteOf(record.expected.dueAt)}.`;
  if (!record || record.incident.status === "closed") return "It has resolved, and no incident is open for it.";
  return `${whyQuiet(record, window)} Firing: ${count(firingIn(record).length, "alert")}.`;
}
