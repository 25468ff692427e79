import type { Quote, Report } from "../../core/report/report.ts";
import { isFailure, type Notice } from "../../notify/notice.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Member } from "./member.ts";
import { noticeOf } from "./notices.ts";
import { type AdvancedAmong, advanceAmong, type Surroundings } from "./outage/advance-among.ts";
import { type Outline, sharesPage } from "./outage/outline.ts";
import { whyAlone } from "./outage/wording.ts";
import { type MaintenanceWindow, openWindow, type Snooze } from "./policy.ts";
import { firingIn, type IncidentRecord, mayTakeUp, plannedFor } from "./record.ts";
import { type Advanced, unopened } from "./state/advance.ts";
import type { News } from "./state/news.ts";
import type { Circumstances, Observation } from "./state/observation.ts";
import type { IncidentStore, Revision } from "./store.ts";
import { changesBetween, MAX_KEPT_QUOTES } from "./timeline.ts";

/** Beyond an investigation's own limit, for gathering evidence. */
const GATHERING_MS = 120_000;

/** What one run has found out about one incident. */
export interface Update extends Pick<IncidentRecord, "key" | "kind" | "title"> {
  /** The observation, which may depend on what is stored. With none, nothing changes. */
  observation(current: IncidentRecord): Observation | undefined;
  /** What it is about, for its title. */
  identity?: Pick<IncidentRecord, "subject" | "target" | "scope">;
  /** Links and values to show with the incident as it now stands. */
  shown?(record: IncidentRecord, before: IncidentRecord): Pick<IncidentRecord, "links" | "values">;
  /** What was seen of its members, for the timeline. */
  evidence?(record: IncidentRecord): Quote[];
  signs?: Surroundings["signs"];
  /** The report as it stands with no explanation. */
  report(record: IncidentRecord, news?: News & { members: Member[] }): Report;
}

/** The notice that waits for an explanation which this run is to give. Plain data, so that a queue can carry it. */
export interface Unexplained {
  notice: Notice;
  heldAt: number;
}

export interface Observed extends Revision {
  unexplained?: Unexplained;
  /** The window that keeps people from being told. */
  window?: MaintenanceWindow;
}

interface Observer extends Pick<Circumstances, "runId" | "listeningSince"> {
  incidents: Pick<IncidentStore, "capacity" | "revise">;
  snoozes?(): Promise<Snooze[]>;
  /** Present where the store can find the incidents around one. */
  outages?: unknown;
}

/** Advances an incident and posts any news, in one step. News of a failure is held for its explanation. */
export async function observe(observer: Observer, playbook: Playbook, update: Update): Promise<Observed> {
  const { key, kind, title } = update;
  const window = openWindow(playbook, await observer.snoozes?.());
  return observer.incidents.revise(key, (stored, around): Observed => {
    const circumstances = circumstancesOf(observer, playbook, window);
    const { now, runId } = circumstances;
    const before = stored ?? unopened({ key, kind, title, playbook: playbook.name }, now);
    const observation = update.observation(before);
    if (!observation) return {};
    let needsAround: Outline | undefined;
    const among = advanceAmong({ ...before, ...update.identity }, observation, circumstances, {
      signs: (advanced) => (observer.outages ? update.signs?.(advanced) : undefined),
      around(self) {
        if (!around) needsAround ??= self;
        return around ?? [];
      },
    });
    if (needsAround) return { needsAround };
    const { record: advanced, news, adoptions, left } = among;
    const isHealthyPatrol = kind === "patrol" && Object.keys(advanced.members).length === 0;
    if (!stored && isHealthyPatrol) return {};

    const shown = update.shown?.(advanced, before);
    const next = { record: { ...advanced, ...shown }, news: news && { ...news, about: { ...news.about, ...shown } } };
    const lease = { runId, until: now + playbook.limits.time + GATHERING_MS };
    const step = { update, before, now, lease, observation, among };
    const leaving = left ? [{ type: "outage", text: whyAlone(left, before) } as const] : [];
    const timeline = [...changesBetween(before, advanced), ...leaving].map((entry, index) => {
      const evidence = index === 0 ? update.evidence?.(advanced).slice(0, MAX_KEPT_QUOTES) : undefined;
      return { ...entry, at: now, runId, evidence };
    });
    const observed = next.news ? announce(next.record, next.news, step) : withoutNews(next.record, step);
    return { ...observed, timeline, window, adoptions };
  });
}

export function circumstancesOf(
  { runId, listeningSince, incidents }: Omit<Observer, "incidents"> & { incidents: { capacity: number } },
  playbook: Playbook,
  window: MaintenanceWindow | undefined,
): Circumstances {
  const now = Date.now();
  const isMuted = window !== undefined;
  return { now, runId, listeningSince, isMuted, rules: playbook.incidents, capacity: incidents.capacity };
}

interface Step {
  update: Update;
  observation: Observation;
  among: AdvancedAmong;
  before: IncidentRecord;
  now: number;
  lease: { runId: string; until: number };
}

function announce(
  record: IncidentRecord,
  news: NonNullable<Advanced["news"]>,
  { update, before, now, lease, among }: Step,
): Observed {
  const { about } = news;
  const event = among.hasTakenPage ? "changed" : news.event;
  const notice: Notice = {
    ...noticeOf(about, event, update.report(about, news), news.members),
    isCauseFound: among.hasTakenPage || undefined,
    whyAlone: among.left && !sharesPage(record) ? whyAlone(among.left, before) : undefined,
  };
  // The cause is investigated, and each of its symptoms is only named.
  if (sharesPage(record) && isFailure(notice)) {
    const isBrief = news.reason === "more of the same" || undefined;
    const account = isBrief ? {} : { report: notice.report, reportedAt: now };
    return { record: { ...record, ...account }, notice: { ...notice, event: "joined", isBrief } };
  }
  if (event !== "opened" && event !== "reopened" && event !== "changed") return { record, notice };
  if (news.reason === "more of the same") return { record, notice: { ...notice, isBrief: true } };
  const fresh = new Set(news.members);
  const ids = Object.entries(record.members).flatMap(([id, member]) => (fresh.has(member) ? id : []));
  const explaining = {
    ...lease,
    notice: notice.id,
    event,
    members: ids.length > 0 ? ids : undefined,
  };
  const pending = event === "changed" && plannedFor(record).length > 0 ? record.pending : undefined;
  const held = { ...record, explaining, report: notice.report, reportedAt: now, pending };
  return { record: held, notice, isHeld: true, unexplained: { notice, heldAt: now } };
}

/** Finishes an explanation that another run has dropped, or brings the incident's issue up to date. */
function withoutNews(record: IncidentRecord, { update, observation, before, now, lease }: Step): Observed {
  const { incident, explaining } = record;
  const hasEvidence = observation.kind !== "checks" || observation.checks.some(({ failed }) => failed.length > 0);
  if (incident.status !== "open" || !hasEvidence) return { record };
  if (explaining && mayTakeUp(explaining, lease.runId)) {
    const notice = { ...noticeOf(record, explaining.event, update.report(record)), id: explaining.notice };
    return { record: { ...record, explaining: { ...explaining, ...lease } }, unexplained: { notice, heldAt: now } };
  }
  const isListWrong = () => record.kind === "alert" && firingIn(record).length !== firingIn(before).length;
  if (incident.told?.status !== "open" || (record.title === before.title && !isListWrong())) return { record };
  return { record, notice: { ...noticeOf(record, "follow-up", update.report(record)), isRefresh: true } };
}
