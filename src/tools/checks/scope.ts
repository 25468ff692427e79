import type { RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Check } from "../../playbook/schema.ts";
import { fillTemplate, placeholdersIn, type Surroundings, variableOf } from "../../playbook/template.ts";

export type Setting = Pick<RunContext, "redact"> & Surroundings;

/** The variables that decide what a playbook's checks look at, redacted: `PATROL_URL=https://shop.example.com`. */
export function scopeOf(playbook: Playbook, { env, redact }: Setting): string {
  const variables = Object.values(playbook.checks).flatMap((check) => {
    const { run, set_env, ssh, mcp, params = {} } = playbook.commands[check.call] ?? {};
    const unfilled = Object.entries(params).filter(([name]) => !Object.hasOwn(check.with, name));
    return variablesIn([
      check.with,
      run,
      set_env,
      ssh?.destination,
      mcp?.url,
      unfilled.map(([, slot]) => slot.value ?? slot.default),
    ]);
  });
  return redact(pairsOf([...new Set(variables)].sort().map((name) => [name, env[name]])));
}

/** What one check is given, redacted: its slots, and the variables that its command is pointed by. */
export function checkedBy(playbook: Playbook, check: Check, { redact, ...around }: Setting): string {
  const { run, set_env, ssh } = playbook.commands[check.call] ?? {};
  const slots = Object.entries(slotsOf(playbook, check, around));
  const variables = [...new Set(variablesIn([run, set_env]))].map((name) => [name, around.env[name]]);
  return redact(pairsOf([["ssh", filled(ssh?.destination, around)], ...slots, ...variables]));
}

/** The value that each slot of a check's command gets, where it has one. */
export function slotsOf(playbook: Playbook, check: Check, around: Surroundings): Record<string, string | undefined> {
  const { params = {} } = playbook.commands[check.call] ?? {};
  const slots = Object.keys({ ...params, ...check.with }).map((name) => {
    const written = Object.hasOwn(check.with, name) ? check.with[name] : (params[name]?.value ?? params[name]?.default);
    return [name, filled(written, around)];
  });
  return Object.fromEntries(slots);
}

function filled(written: unknown, around: Surroundings): string | undefined {
  const result = written === undefined ? undefined : fillTemplate(String(written), around);
  return result && "text" in result ? result.text : undefined;
}

function variablesIn(parts: unknown[]): string[] {
  return placeholdersIn(JSON.stringify(parts)).flatMap((placeholder) => variableOf(placeholder) ?? []);
}

function pairsOf(pairs: (string | undefined)[][]): string {
  return pairs.flatMap(([name, value]) => (value ? `${name}=${value}` : [])).join(" ");
}
