import { hostname } from "node:os";

export function machineName(env: NodeJS.ProcessEnv): string {
  return env.AGENT_REACH_MACHINE?.trim() || hostname();
}
