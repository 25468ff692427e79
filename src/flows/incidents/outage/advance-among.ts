import type { Members } from "../member.ts";
import type { IncidentRecord } from "../record.ts";
import { type Advanced, advance } from "../state/advance.ts";
import type { Circumstances, Observation } from "../state/observation.ts";
import { follow, type Leaving } from "./follow.ts";
import { bequeath, mayHavePeers } from "./inherit.ts";
import { type Joining, join } from "./join.ts";
import { addressesOf, holderOf, NO_SIGNS, type Outline, outlineOf, sharesPage } from "./outline.ts";
import type { PartOf, Signs } from "./stored.ts";

export interface Surroundings {
  /** Of the incident as it stands after the observation. */
  signs(advanced: Advanced): Signs | undefined;
  /**
   * The incidents that could be joined to this one, those that they are part of, and the holders of their pages.
   * For one that has ended, those that share its page.
   */
  around(self: Outline): Outline[];
}

/** A change to another incident, which must be stored with this one's. */
export interface Adoption {
  key: string;
  change(record: IncidentRecord): IncidentRecord;
}

export interface AdvancedAmong extends Advanced {
  adoptions?: Adoption[];
  /** Why it has just stopped being part of an outage. */
  left?: Leaving;
  /** It has taken over the page of a symptom, so its news wakes nobody anew. */
  hasTakenPage?: boolean;
}

/** `advance`, for an incident that may be part of an outage. It is pure, and asks what is around only where that matters. */
export function advanceAmong(
  before: IncidentRecord,
  observation: Observation,
  circumstances: Circumstances,
  surroundings: Surroundings,
): AdvancedAmong {
  const { now } = circumstances;
  const advanced = withSigns(before, advance(before, observation, circumstances), surroundings);
  const { record, news } = advanced;
  const { partOf, kind, incident } = record;
  if (incident.status === "closed" && before.incident.status !== "closed") return ended(before, advanced, surroundings);
  if (incident.status !== "open") return advanced;
  const hasPage = hasOwnPage(before);
  if (!partOf) return isFirstOfItsKind(news) ? joined(advanced, surroundings, { hasPage, now }) : advanced;
  if (!partOf.page && news?.reason === "more of the same") return advanced;

  const self = outlineOf(record);
  const failedAt = observation.kind !== "time" && incident.count > before.incident.count ? observation.at : undefined;
  const hasNews = isFailure(news) && news?.event !== "flapping";
  const next = follow(self, partOf, surroundings.around(self), { kind, now, failedAt, hasNews });
  if (typeof next !== "string") return withRecord(advanced, { ...record, partOf: next });
  if (!partOf.page) return { ...withRecord(advanced, { ...record, partOf: undefined }), left: next };

  const alone = withSigns(before, advance(neverTold(before), observation, circumstances), surroundings);
  if (!isFirstOfItsKind(alone.news)) return { ...alone, left: next };
  if (next === "another fault") return { ...alone, news: ledBy(news, alone.news), left: next };
  const around = (outline: Outline) => {
    const all = surroundings.around(outline);
    return next === "outlived its cause"
      ? [...fellowSurvivors(all, partOf, now), ...otherDependencies(outline, all, partOf)]
      : all;
  };
  return { ...joined(alone, { around }, { hasPage: false, now }), left: next };
}

/** A part looks around too, which makes it take turns with a holder that would leave it the page. */
function ended(before: IncidentRecord, advanced: Advanced, { around }: Surroundings): AdvancedAmong {
  const { record, news } = advanced;
  const bequest = mayHavePeers(before) && bequeath(before, around(outlineOf(record)));
  if (!bequest) return advanced;
  const { given, adoption } = bequest;
  return {
    record: { ...record, ...given },
    news: news && { ...news, about: { ...news.about, ...given } },
    adoptions: [adoption],
  };
}

/**
 * What outlives its cause must not slip under some older page. It may share only one that went out since, for another
 * survivor, and an error that the cause left behind in both is no evidence for that.
 */
function fellowSurvivors(around: Outline[], { cause, page, outlives }: PartOf, now: number): Outline[] {
  const isFellow = (one: Outline) =>
    sharesPage(one) ? one.page.thread === page?.thread : (one.pagedAt ?? 0) >= (outlives?.since ?? now);
  return around
    .filter((one) => one.id !== cause && isFellow(one))
    .map((one) => ({ ...one, signs: { ...one.signs, errors: [] } }));
}

/** What else it is declared to need, which explains its going on even if it failed later, and the holders of their pages. */
function otherDependencies(self: Outline, around: Outline[], { cause }: PartOf): Outline[] {
  const needed = around
    .filter((one) => one.id !== cause && addressesOf(one).some((address) => self.signs.dependsOn.includes(address)))
    .map((one) => ({
      ...one,
      faults: one.faults.map((fault) => ({ ...fault, since: Math.min(fault.since, self.openedAt) })),
    }));
  const holders = needed.filter(sharesPage).flatMap((one) => holderOf(one, around) ?? []);
  // The declaration is the only evidence that counts here.
  return [...needed, ...holders].map((one) => ({ ...one, signs: { ...NO_SIGNS, audience: one.signs.audience } }));
}

/** A page quotes its first member, which must be the one that it is sent for. */
function ledBy(latest: Advanced["news"], all: Advanced["news"]): Advanced["news"] {
  const names = new Set(latest?.members?.map(({ name }) => name));
  const members = all?.members?.toSorted((a, b) => Number(names.has(b.name)) - Number(names.has(a.name)));
  return all && { ...all, members: members ?? [] };
}

function withSigns(before: IncidentRecord, advanced: Advanced, { signs }: Surroundings): Advanced {
  const { record, news } = advanced;
  const isWanted = record.id !== before.id || isFirstOfItsKind(news) || (isFailure(news) && sharesPage(record));
  return isWanted ? withRecord(advanced, { ...record, signs: signs(advanced) }) : advanced;
}

function joined(
  advanced: Advanced,
  { around }: Pick<Surroundings, "around">,
  options: { hasPage: boolean; now: number },
): AdvancedAmong {
  if (!advanced.record.signs) return advanced;
  const self = outlineOf(advanced.record);
  const { partOf, adopted, takesPageOf } = join(self, around(self), options);
  const taken = takesPageOf && { takenPage: takesPageOf.page, escalations: takesPageOf.escalations };
  return {
    ...withRecord(advanced, { ...advanced.record, partOf, ...taken }),
    adoptions: adopted.map(adoption),
    hasTakenPage: taken !== undefined,
  };
}

function adoption({ outline, partOf }: Joining["adopted"][number]): Adoption {
  function change(record: IncidentRecord): IncidentRecord {
    if (record.id !== outline.id) return record;
    if (!partOf.page) return { ...record, partOf };
    return { ...record, partOf, takenPage: undefined, pagesGiven: (record.pagesGiven ?? 0) + 1 };
  }
  return { key: outline.key, change };
}

/** It has woken nobody so far, so `advance` now announces it as it would a first failure. */
function neverTold(record: IncidentRecord): IncidentRecord {
  const members: Members = {};
  for (const [id, member] of Object.entries(record.members))
    members[id] = { ...member, told: undefined, flapping: member.flapping && "untold" };
  const paging = { severities: undefined, escalations: undefined, pagedAt: undefined, acknowledged: undefined };
  return { ...record, ...paging, members, partOf: undefined, incident: { ...record.incident, told: undefined } };
}

function hasOwnPage(record: IncidentRecord): boolean {
  return (record.incident.told?.status ?? "closed") !== "closed" && !sharesPage(record);
}

function withRecord(advanced: Advanced, record: IncidentRecord): Advanced {
  return { record, news: advanced.news && { ...advanced.news, about: record } };
}

function isFailure(news: Advanced["news"]): boolean {
  return news !== undefined && ["opened", "reopened", "changed", "flapping"].includes(news.event);
}

function isFirstOfItsKind(news: Advanced["news"]): boolean {
  return isFailure(news) && news?.reason !== "more of the same";
}
