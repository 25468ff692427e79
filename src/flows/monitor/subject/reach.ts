import { isIP } from "node:net";
import { hostname, networkInterfaces } from "node:os";
import { machineName } from "../../../core/machine.ts";
import type { Command, Playbook } from "../../../playbook/playbook.ts";
import { fixedVariablesOf } from "../../../tools/sandbox/needs.ts";
import { hostIn, type Realm, type Subject } from "./subject.ts";

/** Whether a command looks at the thing that an alert is about. */
export type Reach =
  | { kind: "same"; host?: string }
  /** A database that our settings name, which nothing ties to the alert or tells apart from it. */
  | { kind: "unsure"; host: string }
  | { kind: "other"; host: string };

/** Nothing for a command of the playbook's own, which may look at anything. */
export function realmOf({ name, host, network, run }: Command): Realm | undefined {
  if (name.startsWith("kubernetes_")) return "cluster";
  if (name.startsWith("postgres_")) return "database";
  if (/^(?:linux|systemd)_/.test(name)) return "host";
  return host && !network && /^(?:ps|pgrep|top|df|free|systemctl)$/.test(run[0] ?? "") ? "host" : undefined;
}

/** `playbook` has a `target` only if the alert names it. */
export function reachOf(command: Command, { target }: Playbook, subject: Subject, env: NodeJS.ProcessEnv): Reach {
  const realm = realmOf(command);
  if (target) return { kind: "same", host: realm === "host" || command.ssh ? target.name : undefined };
  const here = machineName(env);
  const isHere = (host: string | undefined) => host === undefined || isThisMachine(host, env);
  if (realm === "host") return { kind: isHere(subject.host) ? "same" : "other", host: here };
  if (realm !== "database") return { kind: "same" };

  // To an exporter that runs beside the database, the database is at localhost.
  const server = subject.server && !isLoopback(subject.server) ? subject.server : undefined;
  const wanted = server ?? subject.host;
  const named = databaseHostOf(command, env);
  if (!named) return { kind: isHere(wanted) && !subject.realms.includes("cluster") ? "same" : "other", host: here };
  const isLocal = named.startsWith("/") || isLoopback(named);
  const host = isLocal ? here : named;
  if (!wanted || (isLocal ? isHere(wanted) : isSameHost(named, wanted))) return { kind: "same", host };
  // A local port may be a tunnel or a pooler, and `instance` may be only the exporter.
  return { kind: server && !isLocal ? "other" : "unsure", host };
}

export function databaseHostOf(command: Command, env: NodeJS.ProcessEnv): string | undefined {
  return fixedVariablesOf(command, { env }).PGHOST?.toLowerCase();
}

/** It looks no name up, since an alert must not choose whom we talk to. */
export function isThisMachine(host: string, env: NodeJS.ProcessEnv): boolean {
  if (isSameHost(host, machineName(env).toLowerCase())) return true;
  // In an alert, localhost is the machine of the Prometheus that scraped it.
  const isOwn = (name: string) => isLoopback(name) || ownNames().some((own) => isSameHost(own, name));
  return isLoopback(host) ? isOwn(hostIn(env.PROMETHEUS_URL || "localhost")) : isOwn(host);
}

function ownNames(): string[] {
  const addresses = Object.values(networkInterfaces()).flatMap((list = []) => list.map(({ address }) => address));
  return [hostname().toLowerCase(), ...addresses];
}

function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}

/** A short name stands for the long one that it starts. */
function isSameHost(a: string, b: string): boolean {
  return a === b || (!isIP(a) && !isIP(b) && (a.startsWith(`${b}.`) || b.startsWith(`${a}.`)));
}
