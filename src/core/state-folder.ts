import { homedir } from "node:os";
import { join, resolve } from "node:path";

export const DATABASE_FILE = "state.db";
/** Holds a database file once its state is in PostgreSQL. */
export const CARRIED_OVER_FOLDER = "carried-over";
export const TOKEN_FILE = "token";

export function stateFolder(env: NodeJS.ProcessEnv): string {
  const base = env.XDG_STATE_HOME || join(env.HOME || homedir(), ".local", "state");
  return resolve(env.AGENT_REACH_STATE_DIR || join(base, "agent-reach"));
}
