import type { CommandEntry, PlaybookFile, RecipeEntry, Target } from "./schema.ts";

/** What a caller gives for a command's slots. */
export type Values = Record<string, string | number>;

export interface Command extends Omit<CommandEntry, "run"> {
  name: string;
  /** Split into arguments once, at load. Slots are still written `${{ name }}`. */
  run: string[];
  /** Where it runs, if not here. */
  ssh?: SshHost;
  /** It is a tool of an MCP server, which `run` starts or `url` names. */
  mcp?: { server: string; tool: string; url?: string; headers: Record<string, string> };
  /** How much of its output to keep, where a caller needs more than the usual. */
  maxBytes?: number;
  /** The JSON Schema of such a tool's values, once the server has been asked. */
  parameters?: { properties: object; required: string[] };
}

export interface Runbook {
  /** As the playbook writes it. */
  path: string;
  text: string;
}

export interface SshHost {
  destination: string;
  config?: string;
}

export type Service = Extract<RecipeEntry["services"][number], { postgres: object }> | { run: string[]; port: number };

export interface Recipe extends Omit<RecipeEntry, "setup" | "lock" | "fixers" | "verify" | "services"> {
  name: string;
  services: Service[];
  /** Each step is an argument list. */
  setup: string[][];
  lock: string[][];
  fixers: string[][];
  verify: string[][];
}

/** A checked playbook, with its toolsets' commands among its own. Durations are in milliseconds. */
export interface Playbook
  extends Omit<PlaybookFile, "name" | "extends" | "targets" | "use" | "mcp" | "commands" | "actions" | "fix"> {
  name: string;
  file: string;
  /** The playbook as each target sees it. A playbook that has any runs its commands only through one of them. */
  targets: Playbook[];
  /** Set on each of those. */
  target?: Target;
  commands: Record<string, Command>;
  actions: Record<string, Command>;
  fix: Record<string, Recipe>;
  /** The playbooks that `consult` names. */
  consulted: Playbook[];
  /** The files that it and its checks name as a `runbook`. */
  runbooks: Runbook[];
  /** The keys of `limits` that it gives itself. A fix has other defaults for the rest. */
  limitsSet: string[];
}

export type Trigger =
  | { kind: "workflow_failure"; workflow: string }
  | { kind: "alert"; labels: Record<string, string> }
  | { kind: "comment" }
  | { kind: "schedule" };
