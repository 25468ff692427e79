import { guard } from "./guard/guard.ts";
import type { Command, Playbook, Values } from "./playbook.ts";
import { type Complain, under } from "./problem.ts";
import type { Slot } from "./schema.ts";
import { placeholdersIn, replacePlaceholders } from "./template.ts";

/** Values that an author wrote, and that the guard should therefore allow. */
export interface Trial {
  command: Command;
  values: Values;
  complain: Complain;
}

export async function runTrial({ command, values, complain }: Trial, cwd: string): Promise<void> {
  // Only its host can judge a path, and loading reaches none.
  if (command.ssh && Object.values(command.params).some(({ type }) => type === "path")) return;
  const ruling = await guard(command, values, { cwd, env: process.env });
  if (ruling.kind === "refused") complain([], `The guard would refuse this for ${command.name}: ${ruling.reason}`);
}

/** A command's `example`, and each `default` and `value` of its slots. */
export function trialsOfCommand(command: Command, complain: Complain): Trial[] {
  const { example, params } = command;
  const isWritten = (slot: Slot) => (slot.value ?? slot.default) !== undefined;
  const ofSlots = Object.entries(params)
    .filter(([, slot]) => isWritten(slot))
    .map(([name]) => trialOf(command, {}, (other) => other === name, under(complain, "params", name)));
  if (!example) return ofSlots;
  const isJudged = (name: string) => name in example || !params[name] || !isWritten(params[name]);
  return [...ofSlots, trialOf(command, example, isJudged, under(complain, "example"))];
}

/** Each value in the `with` of a check. A stray or missing one has been reported by the loader. */
export function trialsOfCalls(playbook: Playbook, complain: Complain): Trial[] {
  return (["checks", "gather"] as const).flatMap((section) =>
    Object.entries(playbook[section]).flatMap(([name, { call, with: values }]) => {
      const command = Object.hasOwn(playbook.commands, call) ? playbook.commands[call] : undefined;
      const isJudged = (slot: string) =>
        slot in values && slot in (command?.params ?? {}) && command?.params[slot]?.value === undefined;
      return command ? [trialOf(command, values, isJudged, under(complain, section, name, "with"))] : [];
    }),
  );
}

/** Takes out the slots that are not on trial, and those that depend on a variable or an alert, which are not known yet. */
function trialOf(command: Command, values: Values, isJudged: (slot: string) => boolean, complain: Complain): Trial {
  const isKnown = (name: string) => placeholdersIn(JSON.stringify([values[name], command.params[name]])).length === 0;
  const kept = <T>(entries: Record<string, T>) =>
    Object.fromEntries(Object.entries(entries).filter(([name]) => isJudged(name) && isKnown(name)));
  const params = kept(command.params);
  const run = command.run.map((part) => replacePlaceholders(part, (name) => (name in params ? undefined : "x")));
  return { command: { ...command, run, params }, values: kept(values), complain };
}
