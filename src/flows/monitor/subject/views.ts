import { isDeepStrictEqual } from "node:util";
import type { Alert } from "../../../core/alert.ts";
import type { Command, Playbook } from "../../../playbook/playbook.ts";
import { onTarget, targetNamedBy } from "../../../playbook/targets.ts";
import { databaseHostOf, realmOf } from "./reach.ts";
import type { Subject } from "./subject.ts";

/** A playbook as one alert sees it: that of the target that the alert names, with only the commands that concern it. */
export interface View {
  playbook: Playbook;
  /** It did not take the alert, so only what plainly concerns the alert is run. */
  isConsulted: boolean;
}

/** The alert's own playbook comes first. */
export function viewsOf(own: Playbook, { labels }: Alert, subject: Subject, env: NodeJS.ProcessEnv): View[] {
  const named = targetNamedBy(own, labels);
  const consulted = own.consulted.flatMap((playbook) => {
    const sandbox = own.sandbox === "required" ? own.sandbox : playbook.sandbox;
    const concerns = (command: Command) => subject.realms.some((realm) => realm === realmOf(command));
    if (playbook.targets.length > 0) {
      const itsTarget = targetNamedBy(playbook, labels);
      return itsTarget ? [withCommands({ ...itsTarget, sandbox }, (one) => !realmOf(one) || concerns(one))] : [];
    }
    const view = withCommands({ ...playbook, sandbox }, concerns);
    // We reach a cluster, or a database that our settings name, from here and not through the host.
    const isOnHost = (one: Command) =>
      realmOf(one) === "host" || (realmOf(one) === "database" && !databaseHostOf(one, env));
    return [named?.target && Object.values(view.commands).every(isOnHost) ? onTarget(view, named.target) : view];
  });
  return [
    { playbook: named ? withMonitoringHere(named) : withoutTarget(own), isConsulted: false },
    ...consulted.map((playbook) => ({ playbook, isConsulted: true })),
  ];
}

/** When an alert names no target, what is left is the Prometheus or Loki that all targets share. */
function withoutTarget(whole: Playbook): Playbook {
  const [first, ...others] = whole.targets.map(withMonitoringHere);
  if (!first) return whole;
  const isShared = (command: Command) =>
    isMonitoring(command) && others.every(({ commands }) => isDeepStrictEqual(commands[command.name], command));
  const view = withCommands({ ...first, target: undefined, actions: {} }, isShared);
  const isForAll = (name: string) => others.every(({ gather }) => isDeepStrictEqual(gather[name], first.gather[name]));
  return { ...view, checks: {}, gather: keep(view.gather, (_, name) => isForAll(name)) };
}

function withMonitoringHere(playbook: Playbook): Playbook {
  const here = Object.values(playbook.commands).filter(isMonitoring);
  const moved = here.map(({ ssh: _, ...command }) => [command.name, { ...command, host: false }]);
  return { ...playbook, commands: { ...playbook.commands, ...Object.fromEntries(moved) } };
}

function isMonitoring({ run: [program] }: Command): boolean {
  return program === "builtin:prometheus" || program === "builtin:loki";
}

function withCommands(playbook: Playbook, isKept: (command: Command) => boolean): Playbook {
  const commands = keep(playbook.commands, isKept);
  const canRun = ({ call }: { call: string }) => Object.hasOwn(commands, call);
  return { ...playbook, commands, checks: keep(playbook.checks, canRun), gather: keep(playbook.gather, canRun) };
}

export function keep<T>(entries: Record<string, T>, isKept: (entry: T, name: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(entries).filter(([name, entry]) => isKept(entry, name)));
}
