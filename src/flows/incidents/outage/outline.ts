import { oneLine } from "../../../core/report/inert.ts";
import { gravestOf, isAtLeast, type Severity } from "../../../core/severity.ts";
import type { Page } from "../../../notify/notice.ts";
import type { Member } from "../member.ts";
import { type IncidentRecord, severityOf } from "../record.ts";
import { hostOf } from "./addresses.ts";
import type { Evidence, PartOf, Signs } from "./stored.ts";

const MINUTE_MS = 60_000;
const MAX_FAULTS = 20;
export const NO_SIGNS: Signs = { dependsOn: [], names: [], errors: [], audience: [] };

/** As much of one opening as other incidents need to know. It stays small, however many members there are. */
export interface Outline {
  id: string;
  key: string;
  playbook: string;
  target?: string;
  title: string;
  /** What its first report said. */
  summary?: string;
  severity: Severity;
  openedAt: number;
  closedAt?: number;
  /** Its checks or alerts that are known to fail now, each with the minute in which its newest member began. */
  faults: { source: string; severity: Severity; since: number }[];
  isFlapping?: true;
  /** People have been told that it fails, and not that it is over. */
  isTold: boolean;
  acknowledgedBy?: string;
  snoozedUntil?: number;
  pagedAt?: number;
  escalations?: number;
  page: Page;
  /** What had joined it to the peer whose page it now holds. */
  inheritedOn?: Evidence;
  partOf?: PartOf;
  signs: Signs;
}

export function outlineOf(record: IncidentRecord): Outline {
  const { id = "", key, playbook, target, title, incident, closedAt, escalations, partOf, signs = NO_SIGNS } = record;
  const summary = record.report?.findings[0]?.summary;
  return {
    id,
    key,
    playbook,
    target,
    title,
    summary: summary && oneLine(summary, 300),
    severity: severityOf(record),
    openedAt: incident.openedAt,
    closedAt,
    faults: incident.status === "open" ? faultsOf(record) : [],
    isFlapping: Object.values(record.members).some(({ flapping }) => flapping) || undefined,
    isTold: incident.told?.status === "open",
    acknowledgedBy: record.acknowledged?.by,
    snoozedUntil: incident.snoozedUntil,
    pagedAt: record.pagedAt,
    escalations,
    page: pageOf(record),
    inheritedOn: record.inherited?.id === id ? record.inherited.evidence : undefined,
    partOf,
    signs,
  };
}

export function pageOf({ id = "", key, partOf, takenPage, pagesGiven }: IncidentRecord): Page {
  const suffix = pagesGiven ? `.${pagesGiven}` : "";
  return partOf?.page ?? takenPage ?? { key: key + suffix, thread: id + suffix };
}

export function sharesPage({ partOf }: { partOf?: PartOf }): boolean {
  return partOf?.page !== undefined;
}

/** The incident whose page stands for this one: itself, or the one that it shares a page with. */
export function holderOf(outline: Outline, others: Outline[]): Outline | undefined {
  if (!sharesPage(outline)) return outline;
  return others.find((one) => one.page.thread === outline.page.thread && !sharesPage(one) && !one.closedAt);
}

/** Whether what is known to fail in `outline` is at least that grave. */
export function isAsGraveAs(outline: Outline, severity: Severity): boolean {
  const gravest = gravestOf(outline.faults.map((fault) => fault.severity));
  return gravest !== undefined && isAtLeast(gravest, severity);
}

/** What `depends_on` may call it. */
export function addressesOf({ playbook, target }: Pick<Outline, "playbook" | "target">): string[] {
  return target === undefined ? [playbook] : [playbook, `${playbook}/${target}`];
}

/** A store finds an open incident by its `own` tags. Whatever could be joined to it has one of those `sought`. */
export function tagsOf(outline: Outline): { own: string[]; sought: string[] } {
  const { dependsOn, names, errors } = outline.signs;
  const tags = (kind: string, values: string[]) => [...new Set(values)].map((value) => `${kind} ${value}`);
  const indexed = (places: string[]) => places.map((place) => (hostOf(place) === "localhost" ? place : hostOf(place)));
  const [is, needs] = [
    [...addressesOf(outline), ...indexed(names)],
    [...dependsOn, ...indexed(errors.flat())],
  ];
  return {
    own: [...tags("is", is), ...tags("needs", needs)],
    sought: [...tags("is", needs), ...tags("needs", [...is, ...indexed(errors.flat())])],
  };
}

function faultsOf({ members }: IncidentRecord): Outline["faults"] {
  const bySource = new Map<string, Outline["faults"][number]>();
  for (const member of Object.values(members)) {
    if (!isKnownToFail(member)) continue;
    const { source } = member;
    const known = bySource.get(source);
    const began = (member.kind === "alert" && member.joinedAt) || member.since;
    const since = Math.max(known?.since ?? 0, began - (began % MINUTE_MS));
    const severity = known && isAtLeast(known.severity, member.severity) ? known.severity : member.severity;
    bySource.set(source, { source, severity, since });
  }
  return [...bySource.values()].sort((a, b) => b.since - a.since).slice(0, MAX_FAULTS);
}

/** What flaps, has begun to pass or is no longer heard of cannot answer for another incident. */
function isKnownToFail(member: Member): boolean {
  if (!member.firing || member.flapping) return false;
  return member.kind === "check" ? member.streak > 0 : !(member.resolution || member.unheard || member.silenced);
}
