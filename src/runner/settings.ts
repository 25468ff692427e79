import { UsageError } from "../core/errors.ts";

const DEFAULT_RETENTION_DAYS = 30;

export function retentionDays(env: NodeJS.ProcessEnv): number {
  const text = env.AGENT_REACH_RETENTION_DAYS?.trim();
  if (!text) return DEFAULT_RETENTION_DAYS;
  if (/^[1-9]\d{0,3}$/.test(text)) return Number(text);
  throw new UsageError("AGENT_REACH_RETENTION_DAYS must be a whole number of days, from 1 to 9999.");
}

/** The pool of work that any machine may take. No playbook can name it. */
export const ANY_POOL = "_any";

/** The pools whose playbooks this machine runs, besides those that are pinned to none. */
export function poolsOf(env: NodeJS.ProcessEnv): string[] {
  const pools = env.AGENT_REACH_POOLS?.split(/[\s,]+/).filter(Boolean) ?? [];
  const wrong = pools.find((pool) => !/^[A-Za-z][\w-]*$/.test(pool));
  if (wrong)
    throw new UsageError(`"${wrong}" in AGENT_REACH_POOLS is no pool's name. Write it as in a playbook's runs_on.`);
  return [...new Set([ANY_POOL, ...pools])];
}

/** Alerts are taken by workers of their own, so that news never waits behind runs that wait for the model. */
export function intakeOf(pool: string): string {
  return `${pool}.alerts`;
}
