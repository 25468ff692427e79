import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { someOf } from "../core/report/phrases.ts";
import type { RunContext } from "../core/run/context.ts";
import { TOOLSET_FOLDER } from "../playbook/folders.ts";
import { guard } from "../playbook/guard/guard.ts";
import type { Command, Playbook } from "../playbook/playbook.ts";
import { suggest } from "../playbook/problem.ts";
import { targetNamedBy } from "../playbook/targets.ts";
import { textOf } from "./checks/json-path.ts";
import { builtInModuleOf } from "./toolsets/modules.ts";

export interface Request {
  section: "commands" | "actions";
  name: string;
  /** Untrusted. Among a playbook's targets, `target` chooses one. */
  values: unknown;
  /** Of the alert that is being looked into. */
  labels?: Record<string, string>;
}

export interface Allowed {
  kind: "allowed";
  /** As the chosen target sees them. */
  playbook: Playbook;
  command: Command;
  /** Without `target`. */
  values: object;
  argv: string[];
  paths: string[];
  /** What people read and approve: `argv`, after the host that it runs on. */
  shown: string[];
}

type Refused = { kind: "refused"; reason: string };

/** Finds the command and its target, and puts the values through the guard. It throws if a host cannot be asked about a path. */
export async function rule(context: RunContext, whole: Playbook, request: Request): Promise<Allowed | Refused> {
  const { section, name, labels } = request;
  if (!Object.hasOwn(whole[section], name)) return refused(whyNotCallable(whole, request));
  const given = request.values ?? {};
  if (typeof given !== "object" || Array.isArray(given)) return refused("The values must be an object of slots.");
  const hasTargets = whole.target !== undefined || whole.targets.length > 0;
  const { target, ...others } = given as Record<string, unknown>;
  const playbook = hasTargets ? chooseTarget(whole, request, target ?? undefined) : whole;
  if (typeof playbook === "string") return refused(playbook);

  const command = playbook[section][name] as Command;
  const values = hasTargets ? others : given;
  const found = { kind: "allowed", playbook, command, values } as const;
  if (command.mcp) {
    const pairs = Object.entries(values).map(([slot, value]) => `${slot}=${textOf(value)}`.slice(0, 500));
    return { ...found, argv: [], paths: [], shown: [command.mcp.server, command.mcp.tool, ...pairs] };
  }
  const setting = { cwd: context.cwd, env: context.env, labels };
  const { ssh } = command;
  if (!ssh) {
    const ruling = await guard(command, values, setting);
    return ruling.kind === "refused" ? ruling : { ...found, ...ruling, shown: ruling.argv };
  }
  if (needsThisMachine(command)) return refused(`${name} works only on this machine, so it cannot run over ssh.`);
  const { destinationOf, remoteRealPaths } = await import("./ssh/remote.ts");
  const realPaths = async (all: string[]) =>
    context.samples ? all.map((path) => resolve("/", path)) : remoteRealPaths(context, ssh, all);
  const ruling = await guard(command, values, { ...setting, realPaths });
  if (ruling.kind === "refused") return ruling;
  return { ...found, ...ruling, shown: ["ssh", destinationOf(ssh, context), ...ruling.argv] };
}

/** Some built-in commands make their requests from here, or rely on our list of secret files. */
export function needsThisMachine({ run, set_env }: Command): boolean {
  const builtIn = builtInModuleOf({ run });
  if (builtIn && !builtIn.worksOverSsh) return true;
  return [...run, ...Object.values(set_env)].some((part) => String(part).includes(TOOLSET_FOLDER));
}

function chooseTarget(whole: Playbook, { section, name, labels }: Request, given: unknown): Playbook | string {
  const targets = whole.target ? [whole] : whole.targets;
  const names = targets.map(({ target }) => target?.name ?? "");
  if (given !== undefined) {
    const wanted = String(given).slice(0, 100);
    return targets[names.indexOf(wanted)] ?? `There is no target ${JSON.stringify(wanted)}. ${suggest(wanted, names)}`;
  }
  const isSameForAll = targets.every((each) => isDeepStrictEqual(each[section][name], targets[0]?.[section][name]));
  const chosen = targetNamedBy(whole, labels) ?? (isSameForAll ? targets[0] : undefined);
  return chosen ?? `target is required. Choose from ${someOf(names, 30)}.`;
}

function whyNotCallable({ name: playbook, commands, actions }: Playbook, { section, name }: Request): string {
  if (section === "actions") return `${playbook} has no action ${name} any more.`;
  if (Object.hasOwn(actions, name)) {
    return `${name} is an action. It can be proposed, and runs only once a person approves it.`;
  }
  return `There is no command ${JSON.stringify(name.slice(0, 80))}. ${suggest(name, Object.keys(commands))}`;
}

function refused(reason: string): Refused {
  return { kind: "refused", reason };
}
