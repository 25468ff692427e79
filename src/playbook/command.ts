import type { Command } from "./playbook.ts";
import { type Complain, under } from "./problem.ts";
import type { CommandEntry, PlaybookFile } from "./schema.ts";
import { splitRun } from "./words.ts";

export function buildCommand(name: string, entry: CommandEntry, complain: Complain): Command {
  return { ...entry, name, run: splitRun(entry.run, under(complain, "run")) };
}

/** An action is there to change something, so it runs outside the sandbox, once, and is never cached. */
export function buildAction(name: string, entry: PlaybookFile["actions"][string], complain: Complain): Command {
  return buildCommand(name, { ...entry, network: true, host: true, reads: [], sockets: [], retries: 0 }, complain);
}
