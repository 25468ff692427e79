import type { RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forEachTarget } from "../../playbook/targets.ts";
import { scopeOf } from "../../tools/checks/scope.ts";
import { digestOf, type IncidentRecord, type IncidentState, incidentKey, isSettled } from "../incidents/record.ts";
import type { MonitorDeps } from "./deps.ts";

export type Identity = Required<Pick<IncidentRecord, "key" | "subject" | "scope">> & Pick<IncidentRecord, "target">;

/** An incident belongs to what was really checked: a machine, a target, and the variables that point the checks. */
export function patrolKey({ name, target }: Playbook, site: string | undefined, scope = ""): string {
  return target || scope ? incidentKey(name, "patrol", site, target?.name, scope) : incidentKey(name, "patrol", site);
}

export async function identify(
  context: RunContext,
  { incidents, site, formerSites = [] }: MonitorDeps,
  playbook: Playbook,
): Promise<Identity> {
  const variables = scopeOf(playbook, context);
  const target = playbook.target?.name;
  const subject = `${playbook.name}${target ? ` for ${target}` : site ? ` on ${site}` : ""}`;
  const identity = { key: patrolKey(playbook, site, variables), subject, target, scope: digestOf(variables) };
  // What a server had open before it shared its database keeps its key, by which its issue and its page are known.
  for (const former of formerSites) {
    const carried = await incidents.get(patrolKey(playbook, former, variables));
    if (carried?.watcher?.pool && !isSettled(carried)) return { ...identity, key: carried.key };
  }
  // 0d5064e left the variables out of the key. What it left open goes to the run that checks the same.
  const earlier = variables && !target ? await incidents.get(patrolKey(playbook, site)) : undefined;
  if (!earlier) return identity;
  const addresses = variables.match(/(?<==)\w+:\/\/\S+/g) ?? [];
  const calls = earlier.report?.commands.flatMap(({ argv = [] }) => argv).join(" ");
  const isSame = earlier.scope
    ? earlier.scope === identity.scope
    : !isSettled(earlier) && addresses.every((address) => calls?.includes(address.replace(/\/$/, "")) ?? true);
  return isSame ? { ...identity, key: earlier.key } : identity;
}

/** The playbook as the incident's target sees it. Undefined if that target is gone. */
export function targetOf(playbook: Playbook, { kind, target }: IncidentState): Playbook | undefined {
  return kind === "alert" ? playbook : forEachTarget(playbook).find((one) => one.target?.name === target);
}

/** A patrol of several targets belongs to no one incident. Their timelines name the run. */
export function soleIncidentOf(context: RunContext, playbook: Playbook, site: string | undefined) {
  return playbook.targets.length > 0 ? undefined : patrolKey(playbook, site, scopeOf(playbook, context));
}
