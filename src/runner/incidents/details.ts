import type { PlanOf } from "../../core/plan.ts";
import type { Finding, Link, Quote } from "../../core/report/report.ts";
import type { Severity } from "../../core/severity.ts";
import { reasonOf } from "../../flows/incidents/notices.ts";
import { type IncidentRecord, isPlanNeeded, membersOf } from "../../flows/incidents/record.ts";
import type { TimelineEntry } from "../../flows/incidents/store.ts";
import { type IncidentSummary, summarise } from "../../flows/incidents/summary.ts";
import type { FailingCheck } from "../../flows/monitor/patrol-status.ts";
import type { OutageDetails } from "../../notify/notice.ts";
import type { Store } from "../database/store.ts";

const MAX_EARLIER = 10;

/** All that is known of one opening. The page, the API, the terminal and the model are shown this. */
export interface IncidentDetail extends IncidentSummary {
  members: ShownMember[];
  /** What the latest patrol found, while it is open. */
  latest?: { at: number; runId: string; checks: FailingCheck[] };
  explanation?: {
    at: number;
    finding: Finding;
    /** What fails has changed since it was written. */
    isOutdated: boolean;
    /** What could not be gathered or checked. */
    warnings: string[];
  };
  /** Each check's values as [time, value], oldest first. */
  values: NonNullable<IncidentRecord["values"]>;
  links: Link[];
  /** Its likely cause, what it affects, and while it is open whatever else fails. */
  outage?: OutageDetails;
  /** Of its page, if the server has a public address. */
  url?: string;
  /** The action that waits for an approval. */
  plan?: Pick<PlanOf<"action">, "id" | "action" | "argv" | "expiresAt">;
  /** The run that is carrying out an approved action. */
  actingRunId?: string;
  timeline: TimelineEntry[];
  earlier: IncidentSummary[];
}

interface ShownMember {
  name: string;
  failing: boolean;
  severity: Severity;
  since?: number;
  endedAt?: number;
  reason?: string;
}

export async function detailOf(
  { incidents, patrols, outages }: Store,
  id: string,
): Promise<IncidentDetail | undefined> {
  const record = await incidents.opening(id);
  if (!record) return undefined;
  const summary = summarise(record);
  const isOpen = summary.state === "open";
  const [timeline, earlier, memory, outage] = await Promise.all([
    incidents.timeline(id),
    incidents.openings({ key: record.key, before: record.openedAt, limit: MAX_EARLIER }),
    isOpen && record.kind === "patrol" ? patrols.get(record.key) : undefined,
    outages.view(id),
  ]);
  const latest = memory?.status && { at: memory.ranAt, runId: memory.status.runId, checks: memory.status.failing };
  const [finding] = record.report?.findings ?? [];
  const at = record.reportedAt ?? record.openedAt;
  const hasChanged = timeline.some(({ type, at: when }) => when > at && (type === "failing" || type === "ended"));
  const isRead = ({ evidence }: FailingCheck) =>
    evidence.every(({ text }) => finding?.evidence.some((quote) => quote.text === text));
  const isOutdated = isOpen && (hasChanged || (latest !== undefined && latest.at > at && !latest.checks.every(isRead)));
  return {
    ...summary,
    members: membersOf(record).map((member) => ({
      name: member.name,
      failing: member.firing,
      severity: member.severity,
      since: member.since,
      endedAt: member.end?.at,
      reason: reasonOf(member),
    })),
    latest,
    explanation: finding && { at, finding, isOutdated, warnings: record.report?.warnings ?? [] },
    values: record.values ?? {},
    links: record.links ?? [],
    outage: outage && (isOpen ? outage : { ...outage, alsoFailing: [], hasMoreFailing: undefined }),
    url: record.url,
    ...actionOf(record),
    timeline: withoutRepeats(timeline),
    earlier: earlier.map((opening) => summarise(opening)),
  };
}

export function actionOf(record: IncidentRecord): Pick<IncidentDetail, "plan" | "actingRunId"> {
  const { incident, acting, pending } = record;
  if (acting && Date.now() <= acting.until) return { actingRunId: acting.runId };
  if (!pending || incident.status === "closed" || !isPlanNeeded(record)) return {};
  const { id, action, argv, expiresAt } = pending.plan;
  return { plan: { id, action, argv, expiresAt } };
}

/** A run quotes a check when it fails and again when it is explained. The timeline shows that once. */
function withoutRepeats(timeline: TimelineEntry[]): TimelineEntry[] {
  const shown = new Set<string>();
  return timeline.flatMap((entry) => {
    const keyOf = ({ source, text }: Quote) => `${entry.runId} ${source} ${text}`;
    const evidence = entry.evidence?.filter((quote) => !shown.has(keyOf(quote)));
    for (const quote of evidence ?? []) shown.add(keyOf(quote));
    return entry.type === "gathered" && !evidence?.length ? [] : { ...entry, evidence };
  });
}
