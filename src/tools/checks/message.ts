import { oneLine } from "../../core/report/inert.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Check } from "../../playbook/schema.ts";
import { fillTemplate } from "../../playbook/template.ts";
import type { Describe } from "./expect.ts";
import { type Setting, slotsOf } from "./scope.ts";

const MAX_MESSAGE_CHARS = 300;

/** Words a fault with the check's `message`, or else with its command's. */
export function describerOf(playbook: Playbook, check: Check, setting: Setting): Describe | undefined {
  const { below, above, json, extract } = check.expect ?? {};
  // A command's message is about the one number that it prints, and not about a part that a check picks.
  const judgesItsNumber = (below ?? above) !== undefined && (json ?? extract) === undefined;
  const message = check.message ?? (judgesItsNumber ? playbook.commands[check.call]?.message : undefined);
  if (message === undefined) return undefined;
  return (fault) => {
    const known = Object.entries({ ...slotsOf(playbook, check, setting), ...fault });
    const filled = fillTemplate(message, setting, new Map(known.filter((pair): pair is [string, string] => !!pair[1])));
    return "text" in filled ? oneLine(setting.redact(filled.text), MAX_MESSAGE_CHARS) : undefined;
  };
}
