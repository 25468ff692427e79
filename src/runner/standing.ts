import { noticeOf } from "../flows/incidents/notices.ts";
import { recoveryOf } from "../flows/incidents/state/news.ts";
import { summarise } from "../flows/incidents/summary.ts";
import { recoveredTitle } from "../flows/incidents/timeline.ts";
import { minuteOf } from "../notify/facts.ts";
import { isFailure, type Notice } from "../notify/notice.ts";
import type { Standing } from "../notify/threads.ts";
import type { Opening } from "./database/incidents.ts";
import type { Store } from "./database/store.ts";

/** The outage of a thread as it stands now, for a message that is kept current. */
export async function standingOf(store: Store, thread: string, news: Notice[]): Promise<Standing | undefined> {
  const holder = await store.outages.holderOf(thread);
  const lead = holder && (await store.incidents.opening(holder.id));
  if (!lead) return undefined;
  const own = news.findLast((notice) => notice.details?.id === lead.id && isFailure(notice) && !notice.isBrief);
  const report = lead.explaining || !lead.report ? (own?.report ?? lead.report) : lead.report;
  if (!report) return undefined;

  const { title, summary = "", closedAt, acknowledged, snoozedUntil } = summarise({ ...lead, report });
  const isOver = closedAt !== undefined;
  const heading = isOver ? recoveredTitle(lead) : title;
  const findings = report.findings
    .slice(0, 1)
    .map((finding) => ({ ...finding, subject: heading, summary: isOver ? `What was wrong: ${summary}` : summary }));
  const notice = noticeOf(lead, eventOf(lead), {
    ...report,
    title: heading,
    findings,
    proposals: lead.pending ? report.proposals : [],
  });
  return {
    notice: {
      ...notice,
      incidentUrl: lead.url,
      issueUrl: lead.issue?.url,
      whyAlone: own?.whyAlone,
      // A survivor's later news may go elsewhere, so it is named in the thread's dated reply and not here.
      outage: isOver ? undefined : await store.outages.view(lead.id),
    },
    handling: [
      ...(acknowledged ? [`👀 Acknowledged by ${acknowledged.by}`] : []),
      ...(snoozedUntil ? [`💤 Snoozed until ${minuteOf(snoozedUntil)}`] : []),
    ],
    isAcknowledged: acknowledged !== undefined,
    isOver,
  };
}

function eventOf(lead: Opening): Notice["event"] {
  if (lead.incident.status === "closed") return recoveryOf(lead) ? "recovered" : "closed";
  return lead.incident.status === "stale" ? "stale" : "opened";
}
