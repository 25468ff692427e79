import { codeSlotFault } from "./code-slots.ts";
import { destructiveFault } from "./destructive.ts";
import type { Command } from "./playbook.ts";
import { type Complain, under } from "./problem.ts";
import type { CommandEntry, PlaybookFile } from "./schema.ts";
import { checkSlots } from "./slots.ts";
import { splitRun } from "./split-run.ts";
import { writingFault } from "./writes.ts";

const DAY_MS = 86_400_000;

export function buildCommand(name: string, entry: CommandEntry, complain: Complain): Command {
  const command = build(name, entry, complain);
  const fault = destructiveFault(command) ?? writingFault(command);
  if (fault) complain(["run"], fault);
  return command;
}

/** An action is there to change something, so it runs outside the sandbox, once, and is never cached. */
export function buildAction(name: string, entry: PlaybookFile["actions"][string], complain: Complain): Command {
  return build(name, { ...entry, network: true, host: true, reads: [], sockets: [], retries: 0 }, complain);
}

function build(name: string, entry: CommandEntry, complain: Complain): Command {
  const command = { ...entry, name, run: splitRun(entry.run, under(complain, "run")) };
  const fault = codeSlotFault(command) ?? programFault(command.run[0]);
  if (fault) complain(["run"], fault);
  checkSlots(command, complain);
  if (entry.timeout < 1 || entry.timeout > DAY_MS) complain(["timeout"], "timeout must be between 1ms and 1d.");
  for (const [index, variable] of entry.env.entries()) {
    if (!/^\w+$/.test(variable)) complain(["env", index], "env lists names only. Give a value under set_env.");
  }
  return command;
}

function programFault(program = "x"): string | undefined {
  if (/^\w+=/.test(program)) return "run has no shell to set a variable. Put it under set_env.";
  if (program === "cd") return "run has no shell to change folder. Give the program a path instead.";
  const isSeveralWords = program === "" || /^[^/]*\s/.test(program);
  return isSeveralWords ? `"${program}" is no program. In a list, each argument is an item: [df, -h].` : undefined;
}
