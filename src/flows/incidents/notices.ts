import { randomUUID } from "node:crypto";
import type { Fact, Report } from "../../core/report/report.ts";
import { gravestOf } from "../../core/severity.ts";
import { historyLine, memberLines } from "../../notify/facts.ts";
import type { IncidentDetails, Notice } from "../../notify/notice.ts";
import { isUnheard, type Member } from "./member.ts";
import { pageOf } from "./outage/outline.ts";
import { partLine } from "./outage/wording.ts";
import { firingIn, type IncidentRecord, membersOf, severityOf } from "./record.ts";
import { recurrenceOf } from "./state/history.ts";

const MAX_MEMBERS = 50;
const MAX_FACTS = 20;

/** `news` are those of the record's members that people have not heard of. */
export function noticeOf(record: IncidentRecord, event: Notice["event"], report: Report, news: Member[] = []): Notice {
  const details = detailsOf(record, news);
  const { playbook, key: incident, partOf } = record;
  const page = pageOf(record);
  // A page that it has handed on still bears its key.
  const isOwnPage = page.key === incident && page.thread === details.id && !partOf?.page;
  return {
    id: randomUUID(),
    event,
    playbook,
    incident,
    severity: gravestOf(details.severities),
    details,
    report,
    page: isOwnPage ? undefined : page,
    partOf: partOf && {
      id: partOf.cause,
      title: partOf.title,
      text: partLine(record),
      sharesPage: partOf.page && true,
      gavePage: partOf.gavePage,
    },
  };
}

export function detailsOf(record: IncidentRecord, news: Member[] = []): IncidentDetails {
  const { id = "", incident, since = incident.openedAt, links = [], severities = [] } = record;
  const all = onceEach(incident.status === "closed" ? membersOf(record) : firingIn(record));
  const shown = onceEach([...new Set([...news, ...all])]).slice(0, MAX_MEMBERS);
  return {
    id,
    since,
    ...recurrenceOf(record),
    escalations: record.escalations,
    severities: severities.length > 0 ? severities : [severityOf(record)],
    failing: all.length,
    members: shown.map((member) => ({
      name: member.name,
      severity: member.severity,
      since: member.since,
      endedAt: member.end?.at,
      reason: reasonOf(member),
      ...(member.kind === "check" && { value: member.value, before: member.before }),
      isNew: news.includes(member) || undefined,
    })),
    links,
  };
}

/** What went from failing to unknown is two members. It is shown as it is now, or once it is over, as it began. */
function onceEach(members: Member[]): Member[] {
  const byName = new Map<string | Member, Member>();
  for (const member of members) {
    const name = member.kind === "check" ? member.name : member;
    const other = byName.get(name);
    if (!other || (member.firing ? member.since > other.since : member.since < other.since)) byName.set(name, member);
  }
  return [...byName.values()];
}

const UNSEEN_ENDS: Record<string, string> = {
  silenced: "silenced, and not seen to end",
  unheard: "no longer heard of",
  unwatched: "no longer checked",
};

/** What is wrong with a member, after anything that qualifies it. */
export function reasonOf(member: Member): string | undefined {
  const qualifiers = [
    member.flapping && "it keeps failing and passing",
    isUnheard(member) && UNSEEN_ENDS.unheard,
    member.kind === "alert" && member.silenced && "silenced in Alertmanager",
    member.end && UNSEEN_ENDS[member.end.how],
  ];
  return [...qualifiers, member.reason].filter(Boolean).join(". ") || undefined;
}

/** What a message says of an incident, for a report and for the model. */
export function factsOf(details: IncidentDetails): Fact[] {
  const lines = [...memberLines(details, MAX_FACTS), historyLine(details)].map((line) => ({
    text: line.replace(/\.$/, ""),
  }));
  return details.links.length > 0 ? [...lines, { text: "Where to look", links: details.links }] : lines;
}
