import { request } from "../core/http.ts";
import { timeLimit } from "../core/run/time-limit.ts";
import type { Audience } from "./destinations.ts";
import { fillVariables, firstUnset } from "./variables.ts";

const TIMEOUT_MS = 5000;

/**
 * Tells the playbook's dead man's switch that an outage would reach people, unless there are `obstacles` to that.
 * Services differ in how a failure is signalled, but all of them notice silence. Gives warnings, without the address.
 */
export async function sendHeartbeat(
  { heartbeat }: Pick<Audience, "heartbeat">,
  env: NodeJS.ProcessEnv,
  obstacles: string[],
): Promise<string[]> {
  if (heartbeat === undefined) return [];
  const unset = firstUnset(heartbeat, env);
  const reasons = unset ? [`The variable ${unset} is not set.`] : obstacles;
  if (reasons.length > 0) return [`The heartbeat was not sent. ${reasons.join(" ")}`];
  const url = fillVariables(heartbeat, env).trim();
  const response = await request(url, { signal: timeLimit(TIMEOUT_MS) }).catch(() => undefined);
  response?.body?.resume();
  return response?.ok ? [] : [`The heartbeat address ${response ? `answered ${response.status}` : "did not answer"}.`];
}
