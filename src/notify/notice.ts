import type { PlanOf } from "../core/plan.ts";
import type { Link, Report } from "../core/report/report.ts";
import type { Severity } from "../core/severity.ts";

export type NoticeEvent =
  | "opened"
  | "reopened"
  /** It has a new member, or a graver one. */
  | "changed"
  | "flapping"
  /** It fails as part of an outage that has paged already. */
  | "joined"
  /** It is critical, and nobody has acknowledged it. */
  | "reminder"
  | "recovered"
  | "stale"
  /** It ended with no proof of recovery: someone resolved it, or it is no longer watched. */
  | "closed"
  | "acknowledged"
  | "snoozed"
  | "note"
  /** The explanation, after the evidence went out without it. */
  | "follow-up"
  /** An approved action ran. */
  | "acted"
  /** Another sink did not take a message. */
  | "undelivered"
  /** Belongs to no incident: a scheduled summary, or the answer to a request. */
  | "report";

/** One thing to tell people. Plain data, so that it can be stored and sent later. */
export interface Notice {
  /** The same on every attempt, so that a receiver can drop a repeat. */
  id: string;
  event: NoticeEvent;
  playbook: string;
  report: Report;
  /** The incident's key, which is the same each time that it opens. */
  incident?: string;
  /** The gravest since the incident opened. */
  severity?: Severity;
  details?: IncidentDetails;
  /** Given where it is not the incident's own, which has its key and the id of its opening. */
  page?: Page;
  /** `id` and `title` are its likely cause's, and `text` says so with the evidence. */
  partOf?: { id: string; title: string; text: string; sharesPage?: true; gavePage?: true };
  /** It takes over the page of a symptom that came first. */
  isCauseFound?: true;
  /** Why it pages by itself, after it was part of an outage. */
  whyAlone?: string;
  /** Added as it is sent. */
  outage?: OutageDetails;
  incidentUrl?: string;
  issueUrl?: string;
  runId?: string;
  runUrl?: string;
  /** Only an issue shows it. */
  plan?: PlanOf<"action">;
  /** Nothing was gathered for it, so the incident's earlier report still stands. */
  isBrief?: true;
  /** It only brings the issue's list of alerts up to date, and goes to no other sink. */
  isRefresh?: true;
}

/** What people are woken by: `key` names an alert in PagerDuty, and `thread` a thread in Slack. */
export interface Page {
  key: string;
  thread: string;
}

/** The incidents around one, as they stand now. */
export interface OutageDetails {
  cause?: Neighbour;
  parts: Neighbour[];
  hasMoreParts?: true;
  /** Nothing shows that these are related. */
  alsoFailing: Neighbour[];
  hasMoreFailing?: true;
}

export interface Neighbour {
  /** Of its opening. */
  id: string;
  title: string;
  summary?: string;
  severity: Severity;
  isOver?: true;
  /** Why the two are joined: the kind of evidence, and a clause that starts with "it" or "its". */
  evidence?: "declared" | "named" | "same place" | "alike";
  reason?: string;
}

/** An incident as it stood. Times are milliseconds since the epoch. */
export interface IncidentDetails {
  /** Of this opening. */
  id: string;
  since: number;
  /** How often it has opened, and when it did before. */
  times: number;
  previousAt?: number;
  /** How often a new critical member has overridden an acknowledgement. */
  escalations?: number;
  /** Every one that it has had. */
  severities: Severity[];
  /** How many members fail. `members` has the first of them: the new ones, then the gravest. */
  failing: number;
  members: ShownMember[];
  links: Link[];
}

export interface ShownMember {
  name: string;
  severity: Severity;
  since: number;
  endedAt?: number;
  reason?: string;
  value?: string;
  /** Its value when it was last healthy. */
  before?: string;
  isNew?: true;
}

export function isFailure({ event }: Notice): boolean {
  return event === "opened" || event === "reopened" || event === "changed" || event === "flapping";
}

/** The same for all the news of one outage, and each time that an incident opens by itself. */
export function pageKeyOf({ page, incident, id }: Notice): string {
  return page?.key ?? incident ?? id;
}

/** Joins a brief notice to the news of its incident before it, so that a storm's members share a message. */
export function joinBriefs(notices: Notice[]): Notice[] {
  const joined: Notice[] = [];
  for (const notice of notices) {
    const index = joined.findLastIndex(({ incident }) => incident === notice.incident);
    const earlier = joined[index];
    if (!earlier?.details || !notice.details || !notice.isBrief || !(isFailure(earlier) || earlier.event === "joined"))
      joined.push(notice);
    else {
      const members = [...earlier.details.members.filter(({ isNew }) => isNew), ...notice.details.members];
      const byName = new Map(members.toReversed().map((member) => [member.name, member]));
      const details = { ...notice.details, members: members.filter((member) => byName.get(member.name) === member) };
      const report = earlier.isBrief ? notice.report : retitled(earlier.report, notice.report.title);
      joined[index] = { ...earlier, severity: notice.severity, details, report };
    }
  }
  return joined;
}

function retitled(report: Report, title: string): Report {
  return { ...report, title, findings: report.findings.map((finding) => ({ ...finding, subject: title })) };
}
