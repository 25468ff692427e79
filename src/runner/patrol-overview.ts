import { gapSince } from "../flows/monitor/missed-runs.ts";
import type { PatrolStatus } from "../flows/monitor/patrol-status.ts";
import type { Playbook } from "../playbook/playbook.ts";
import { forEachTarget } from "../playbook/targets.ts";
import type { PatrolHistory } from "./database/run.ts";
import type { Store } from "./database/store.ts";

const DAY_MS = 86_400_000;

export interface PatrolOverview extends PatrolHistory {
  targets?: TargetOverview[];
  /** Its schedule says that it should have run since. */
  isLate?: boolean;
}

export interface TargetOverview {
  /** Of its incident. Empty until it has run. */
  key: string;
  /** Empty for the only one of a playbook. */
  name: string;
  status?: PatrolStatus;
}

/** The patrols of these playbooks, whether or not they have run, and those that cron keeps in the same database. */
export async function patrolOverview(store: Store, playbooks: Playbook[], length: number): Promise<PatrolOverview[]> {
  const [histories, memories] = await Promise.all([store.runs.patrols(length), store.patrols.statuses()]);
  const own = playbooks.filter(({ checks, on }) => on.schedule || (!on.alert && Object.keys(checks).length > 0));
  const isRecent = ({ recent }: PatrolHistory) => Date.now() - (recent.at(-1)?.createdAt ?? 0) < 7 * DAY_MS;
  const names = new Set([
    ...own.map(({ name }) => name),
    ...histories.filter(isRecent).map(({ playbook }) => playbook),
  ]);
  return [...names].sort().map((name) => {
    const playbook = playbooks.find((one) => one.name === name);
    const history = histories.find((one) => one.playbook === name) ?? { playbook: name, recent: [] };
    const ran = memories.filter(({ status }) => status.playbook === name).sort((a, b) => a.ranAt - b.ranAt);
    // A target whose address has changed has a new key, and only its newest counts.
    const latest = [...new Map(ran.map((one) => [`${one.status.site} ${one.status.target}`, one])).values()];
    const sites = new Set(latest.map(({ status }) => status.site));
    const wanted = playbook
      ? forEachTarget(playbook).map(({ target }) => target?.name)
      : latest.map(({ status }) => status.target);
    const targets = [...new Set(wanted)].flatMap((target): TargetOverview[] => {
      const found = latest.filter(({ status }) => status.target === target);
      const nameAt = (site?: string) => [target, sites.size > 1 && site].filter(Boolean).join(" on ");
      return found.length > 0
        ? found.map(({ key, status }) => ({ key, name: nameAt(status.site), status }))
        : [{ key: "", name: nameAt() }];
    });
    const current = latest.filter(({ status }) => wanted.includes(status.target));
    const last = history.recent.at(-1);
    const gap = gapSince(last && { ranAt: last.createdAt }, playbook?.on.schedule, Date.now());
    return { ...withLatestCheck(history, current, length), targets, isLate: gap !== undefined };
  });
}

/** The checks after an approved action are no patrol's run, but they are the latest that is known. */
function withLatestCheck(history: PatrolHistory, memories: { ranAt: number; status: PatrolStatus }[], length: number) {
  const [newest] = memories.toSorted((a, b) => b.ranAt - a.ranAt);
  const last = history.recent.at(-1);
  if (!newest || !last || newest.status.runId === last.id || newest.ranAt < last.createdAt) return history;
  const states = memories.map(({ status }) => status.health);
  const health = (["failing", "unknown"] as const).find((state) => states.includes(state)) ?? ("healthy" as const);
  return {
    ...history,
    recent: [...history.recent, { id: newest.status.runId, createdAt: newest.ranAt, health }].slice(-length),
    lastHealthyAt: health === "healthy" ? newest.ranAt : history.lastHealthyAt,
  };
}
