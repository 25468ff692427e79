import { setTimeout as sleep } from "node:timers/promises";
import { faultsBehind } from "../flows/incidents/outage/evidence.ts";
import { addressesOf } from "../flows/incidents/outage/outline.ts";
import type { Store } from "./database/store.ts";

/** It counts toward the time for which a page may be held. */
const MAX_WAIT_MS = 3000;
const POLL_MS = 200;

/**
 * Gives a function that holds a new failure until its dependencies have been looked at too, so that a cause pages before
 * its symptoms. `since` is when the failing round began. The targets of one round share the wait.
 */
export function causeAwaiter(store: Store, startPatrol: (playbook: string) => Promise<void> | undefined) {
  const waits = new Map<string, Promise<void>>();

  async function isFailing(dependency: string): Promise<boolean> {
    const open = await store.outages.openIn(dependency);
    return open.some((outline) => faultsBehind({ openedAt: Date.now() }, outline).length > 0);
  }

  /** What has never been patrolled, such as a playbook of alerts, is not waited for. */
  async function notSeenWell(dependencies: string[], since: number): Promise<string[]> {
    const patrols = (await store.patrols.statuses()).filter(({ status }) =>
      addressesOf(status).some((one) => dependencies.includes(one)),
    );
    const unsure = patrols.filter(({ ranAt, status }) => ranAt < since || status.health !== "healthy");
    return [...new Set(unsure.map(({ status }) => status.playbook))];
  }

  async function wait(dependencies: string[], since: number): Promise<void> {
    const deadline = performance.now() + MAX_WAIT_MS;
    for (let isFirst = true; performance.now() < deadline; isFirst = false) {
      if ((await Promise.all(dependencies.map(isFailing))).includes(true)) return;
      const playbooks = await notSeenWell(dependencies, since);
      if (playbooks.length === 0) return;
      for (const playbook of isFirst ? playbooks : []) await startPatrol(playbook);
      await sleep(POLL_MS);
    }
  }

  return function awaitCause(dependencies: string[], since: number): Promise<void> {
    const waiting = waits.get(String(dependencies)) ?? wait(dependencies, since);
    waits.set(String(dependencies), waiting);
    return waiting;
  };
}
