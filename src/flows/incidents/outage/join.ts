// Which incidents are one outage, and whose page stands for which. All of it is pure.
import { isAtLeast } from "../../../core/severity.ts";
import type { Page } from "../../../notify/notice.ts";
import { evidenceOfCause, evidenceOfPeers, faultsBehind, isAlike, isAmongPeers } from "./evidence.ts";
import { holderOf, isAsGraveAs, type Outline, sharesPage } from "./outline.ts";
import type { Evidence, PartOf } from "./stored.ts";

/** Two targets that fail alike may be chance. */
const SEVERAL = 3;
/** Strongest first. */
const KINDS: Evidence["kind"][] = ["declared", "named", "same place", "alike"];

export interface Joining {
  partOf?: PartOf;
  /** Those that were announced by themselves, and turn out to be part of this outage. */
  adopted: { outline: Outline; partOf: PartOf }[];
  /** The one among them whose page it takes over, in place of sending another. */
  takesPageOf?: Outline;
}

interface Link {
  cause: Outline;
  evidence: Evidence;
}

/** For an incident with news of a failure. `hasPage` says that it has paged by itself already. */
export function join(self: Outline, around: Outline[], { hasPage, now }: { hasPage: boolean; now: number }): Joining {
  const others = around.filter(({ key, closedAt }) => key !== self.key && closedAt === undefined);
  const symptoms = others.flatMap((outline) => {
    const evidence = outline.isTold && outline.faults.length > 0 && evidenceOfCause(outline, self);
    return evidence && !evidenceOfCause(self, outline) ? [{ outline, evidence }] : [];
  });
  const links = linksOf(self, others).filter(({ cause }) => !symptoms.some(({ outline }) => outline === cause));
  const covering = hasPage ? undefined : links.find(({ cause }) => covers(holderOf(cause, others), self, now));
  const link = covering ?? links.find(({ evidence }) => !isAmongPeers(evidence));
  const partOf = link && partOfBy(self, link, covering?.cause.page);

  const loose = symptoms.filter(({ outline }) => !outline.partOf);
  const takesPageOf =
    hasPage || covering ? undefined : symptoms.find(({ outline }) => mayHandOver(outline, self, now))?.outline;
  const adopted = symptoms
    .filter((symptom) => loose.includes(symptom) || symptom.outline === takesPageOf)
    .map(({ outline, evidence }) => ({
      outline,
      partOf: partOfBy(outline, { cause: self, evidence }, outline === takesPageOf ? outline.page : undefined),
    }));
  return { partOf, takesPageOf, adopted: [...adopted, ...(link ? earlierAlike(link, others) : [])] };
}

/** Whether the page of `holder` has reached everyone whom `part` would have woken, about something no less grave. */
export function reaches(holder: Outline | undefined, part: Outline): holder is Outline {
  return holder?.isTold === true && isAsGraveAs(holder, part.severity) && isHeardByAll(holder, part);
}

/** Whoever snoozed one fault has not agreed to sleep through another that is critical. */
function covers(holder: Outline | undefined, part: Outline, now: number): boolean {
  return reaches(holder, part) && !(isSnoozed(holder, now) && part.severity === "critical");
}

/** A page that someone has put aside would wake nobody for the cause. */
function mayHandOver(symptom: Outline, cause: Outline, now: number): boolean {
  const isLive = !sharesPage(symptom) && !symptom.acknowledgedBy && !isSnoozed(symptom, now);
  const isSameAudience = isHeardByAll(symptom, cause) && isHeardByAll(cause, symptom);
  return (
    isLive && isSameAudience && isAsGraveAs(symptom, cause.severity) && isAtLeast(cause.severity, symptom.severity)
  );
}

/** All that it could be joined to: by the strongest evidence first, and then the oldest. */
function linksOf(self: Outline, others: Outline[]): Link[] {
  const alike = Math.max(self.signs.alikeInRound ?? 0, 1 + others.filter((other) => isAlike(self, other)).length);
  const links = others.flatMap((other): Link[] => {
    const evidence = evidenceOfCause(self, other) ?? evidenceOfPeers(self, other);
    if (!evidence || (evidence.kind === "alike" && alike < SEVERAL)) return [];
    // Peers all point at the first of them, so that a slow trickle cannot stretch one outage for ever.
    const isFollower = isAmongPeers(evidence) && other.partOf?.page && isAmongPeers(other.partOf.evidence);
    return isFollower ? [] : [{ cause: other, evidence }];
  });
  const rankOf = ({ evidence }: Link) => KINDS.indexOf(evidence.kind);
  return links.sort((a, b) => rankOf(a) - rankOf(b) || a.cause.openedAt - b.cause.openedAt);
}

/** The second of several had paged before the third showed that they belong together. It keeps that page. */
function earlierAlike({ cause, evidence }: Link, others: Outline[]): Joining["adopted"] {
  if (evidence.kind !== "alike") return [];
  return others
    .filter((outline) => outline !== cause && outline.isTold && !outline.partOf && isAlike(outline, cause))
    .map((outline) => ({ outline, partOf: partOfBy(outline, { cause, evidence }) }));
}

function partOfBy(part: Outline, { cause, evidence }: Link, page?: Page): PartOf {
  const sources = part.faults.map(({ source }) => source);
  return { cause: cause.id, title: cause.title, evidence, faults: faultsBehind(part, cause), sources, page };
}

export function isHeardByAll(told: Outline, other: Outline): boolean {
  return other.signs.audience.every((address) => told.signs.audience.includes(address));
}

function isSnoozed({ snoozedUntil = 0 }: Outline, now: number): boolean {
  return snoozedUntil > now;
}
