import { userInfo } from "node:os";
import { UsageError } from "../../core/errors.ts";
import type { Opening } from "../../runner/database/incidents.ts";
import { openStore, type Store } from "../../runner/database/store.ts";
import { nameOfSubject } from "../../runner/incidents/snoozes.ts";

const MAX_MATCHES = 10_000;

export async function withStore<Result>(use: (store: Store) => Promise<Result>): Promise<Result> {
  const store = await openStore(process.env);
  try {
    return await use(store);
  } finally {
    await store.close();
  }
}

/** An opening by its id, or the open ones of a key, a playbook or a target. */
export async function incidentsNamed({ incidents }: Store, name: string): Promise<Opening[]> {
  const named = await incidents.opening(name.toLowerCase());
  if (named) return [named];
  const open = await incidents.openings({ state: "open", limit: MAX_MATCHES });
  return open.filter((one) => [one.key, one.playbook, nameOfSubject(one)].includes(name));
}

export async function findIncidents(store: Store, name: string): Promise<Opening[]> {
  const found = await incidentsNamed(store, name);
  if (found.length > 0) return found;
  throw new UsageError(`No incident of "${name}" is open. \`agent-reach incidents\` lists them.`);
}

export async function findIncident(store: Store, name: string): Promise<Opening> {
  const [found, other] = await findIncidents(store, name);
  if (found && !other) return found;
  throw new UsageError(`${name} has several open incidents. Give the id of one, from \`agent-reach incidents\`.`);
}

export function loginName(): string {
  try {
    return process.env.SUDO_USER || process.env.USER || userInfo().username;
  } catch {
    // A container's user may have no name.
    return "Someone";
  }
}
