// Reads from a failure what may tie it to another incident.
import type { Alert } from "../../core/alert.ts";
import type { RunContext } from "../../core/run/context.ts";
import { audienceOf } from "../../notify/destinations.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forEachTarget } from "../../playbook/targets.ts";
import { fillTemplate } from "../../playbook/template.ts";
import { isBad, type Reading } from "../../tools/checks/run.ts";
import { slotsOf } from "../../tools/checks/scope.ts";
import { reasonIn } from "../incidents/alert-words.ts";
import { hostOf, placeOf, unreachableIn } from "../incidents/outage/addresses.ts";
import { addressesOf } from "../incidents/outage/outline.ts";
import type { Signs } from "../incidents/outage/stored.ts";
import { digestOf, type IncidentRecord, severityOf } from "../incidents/record.ts";
import type { Advanced } from "../incidents/state/advance.ts";

/** With more failures than this, none is read, and only a declared dependency can join the incident. */
const MAX_ERRORS = 20;
const MAX_NAMES = 20;
const LAST_LINES = 10;
const PLACE_SLOT = /(?:^|_|PG)(?:url|address|host|hostname|server|endpoint)$/i;
const NAMING_LABELS = ["instance", "host", "hostname", "node", "server", "service", "app", "deployment", "statefulset"];
/** Alerts that differ in no other labels are one rule firing on several targets. */
const TARGET_LABELS = ["instance", "host", "hostname", "node", "nodename", "pod", "ip", "device"];
/** Prometheus's exporters listen here, so such a port says nothing of the service that they watch. */
const EXPORTER_PORT = /:9[1-9]\d\d$/;

export function dependenciesOf({ depends_on, target }: Playbook): string[] {
  return [...new Set([...depends_on, ...(target?.depends_on ?? [])])];
}

export function unknownDependencies(playbooks: Playbook[]): { playbook: string; dependency: string }[] {
  const known = new Set(
    playbooks
      .flatMap(forEachTarget)
      .flatMap(({ name, target }) => addressesOf({ playbook: name, target: target?.name })),
  );
  return playbooks.flatMap((playbook) =>
    [...new Set(forEachTarget(playbook).flatMap(dependenciesOf))]
      .filter((dependency) => !known.has(dependency))
      .map((dependency) => ({ playbook: playbook.name, dependency })),
  );
}

export function patrolSigns(
  context: RunContext,
  playbook: Playbook,
  record: IncidentRecord,
  { readings, site, alikeInRound }: { readings: Reading[]; site?: string; alikeInRound?: number },
): Signs {
  const bad = readings.filter(isBad);
  const { name = playbook.name, ssh } = playbook.target ?? {};
  const checked = bad.flatMap((reading) => placesCheckedBy(context, playbook, reading.name));
  return {
    ...commonSigns(context, playbook, record),
    names: [...new Set([...placeOf(name), ...placeOf(ssh).map(hostOf), ...checked])].slice(0, MAX_NAMES),
    errors: unreachableInEach(bad.flatMap(errorsOf)),
    machine: ssh ?? site,
    likeness: likenessOf(playbook, readings),
    alikeInRound,
  };
}

/** Undefined unless it is one of several targets, and fails. */
export function likenessOf({ name, target }: Playbook, readings: Reading[]): string | undefined {
  const bad = readings.filter(isBad);
  if (!target || bad.length === 0) return undefined;
  const own = Object.values(target).flat().map(String);
  const shapes = bad.map((reading) => [reading.name, reading.state, errorsOf(reading).map((one) => shapeOf(one, own))]);
  return digestOf(name, shapes);
}

/** `arrived` are the alerts of this request, and the record has a sample of earlier ones. */
export function alertSigns(
  context: RunContext,
  playbook: Playbook,
  { record, news }: Advanced,
  { arrived, alikeInRound }: { arrived: Alert[]; alikeInRound?: number },
): Signs | undefined {
  // Monitoring that is down is no symptom of anything that it watched.
  if (record.expected?.watchdog) return undefined;
  const known = new Map([...(record.sample ?? []), ...arrived].map((alert) => [alert.fingerprint, alert]));
  const fresh = new Set(news?.members);
  const ids = Object.entries(record.members).flatMap(([id, one]) => ((news ? fresh.has(one) : one.firing) ? id : []));
  const alerts = ids.flatMap((id) => known.get(id) ?? []);
  const textOf = (id: string) => {
    const { summary, description, message } = known.get(id)?.annotations ?? {};
    return [record.members[id]?.reason, summary, description, message].filter(Boolean).join("\n");
  };
  const shapes = [...new Set(alerts.map(likenessOfAlert))];
  const isOneShape = shapes.length === 1 && shapes[0] !== undefined && alerts.length === ids.length;
  const names = [...(record.signs?.names ?? []), ...alerts.slice(0, MAX_NAMES).flatMap(namesOf)];
  return {
    ...commonSigns(context, playbook, record),
    names: [...new Set(names)].slice(0, MAX_NAMES),
    errors: unreachableInEach(ids.map(textOf)),
    likeness: isOneShape ? digestOf(playbook.name, shapes) : undefined,
    alikeInRound,
  };
}

/** Undefined for an alert that names no target. */
export function likenessOfAlert(alert: Alert): string | undefined {
  const labels = Object.entries(alert.labels);
  const own = labels.flatMap(([label, value]) => (TARGET_LABELS.includes(label) ? value : []));
  const shared = labels.filter(([label]) => !TARGET_LABELS.includes(label)).sort();
  return own.length > 0 ? JSON.stringify([shared, shapeOf(reasonIn(alert) ?? "", own)]) : undefined;
}

function commonSigns({ env }: RunContext, playbook: Playbook, record: IncidentRecord) {
  const audience = audienceOf(playbook, record.severities ?? [severityOf(record)], env);
  return { dependsOn: dependenciesOf(playbook), audience };
}

function namesOf({ labels }: Alert): string[] {
  return NAMING_LABELS.flatMap((label) =>
    placeOf(labels[label]).flatMap((one) => placeOf(one.replace(EXPORTER_PORT, ""))),
  );
}

/** A named member has its own reason. Of a check that failed as a whole, the end of the output says most. */
function errorsOf({ members, output }: Reading): string[] {
  const end = output.trimEnd().split("\n").slice(-LAST_LINES).join("\n");
  return members.map(({ name, reason }) => (name ? `${name}: ${reason}` : `${reason}\n${end}`));
}

function unreachableInEach(errors: string[]): string[][] {
  const distinct = [...new Set(errors)];
  return distinct.length > MAX_ERRORS ? [] : distinct.map(unreachableIn);
}

/** An error without what differs from one target to the next: its own values, and numbers other than codes. */
function shapeOf(error: string, own: string[]): string {
  const values = own.flatMap((value) => [value, ...placeOf(value).flatMap((place) => [place, hostOf(place)])]);
  const words = values.filter((value) => /\D/.test(value)).sort((a, b) => b.length - a.length);
  const escaped = words.map((word) => word.replace(/[^\w\s]/g, "\\$&"));
  const withoutOwn =
    words.length > 0 ? error.replace(new RegExp(`(?<!\\w)(?:${escaped.join("|")})(?!\\w)`, "g"), "#") : error;
  return withoutOwn.replace(
    /(?<code>(?:exited with|code|status) \d+|(?<![\d.:])[45]\d\d(?![\d.]))|\d[\d.,]*/g,
    (_, code) => code ?? "#",
  );
}

/** The addresses that a check is pointed at, by its slots, its variables or its arguments. */
function placesCheckedBy({ env, redact }: RunContext, playbook: Playbook, name: string): string[] {
  const check = playbook.checks[name];
  const { run = [], set_env = {}, env: passed = [] } = (check && playbook.commands[check.call]) ?? {};
  const filled = (written: unknown) => {
    const result = fillTemplate(String(written), { env });
    return "text" in result ? result.text : "";
  };
  const words = run.flat().map(filled);
  const after = (...flags: string[]) => words.find((_, index) => flags.includes(words[index - 1] ?? ""));
  const given = Object.entries({
    host: after("-h", "--host"),
    port: after("-p", "--port"),
    ...Object.fromEntries(passed.map((variable) => [variable, env[variable]])),
    ...Object.fromEntries(Object.entries(set_env).map(([variable, value]) => [variable, filled(value)])),
    ...(check && slotsOf(playbook, check, { env })),
  });
  const port = given.findLast(([key, value]) => /(?:^|_|PG)port$/i.test(key) && /^\d+$/.test(value ?? ""))?.[1];
  const hosts = given.flatMap(([key, value]) => (value && PLACE_SLOT.test(key) ? value : []));
  const addresses = hosts.map((host) => (port && !host.includes(":") ? `${host}:${port}` : host));
  // An error is redacted before it is read, so what it cannot hold is of no use here, and must not be stored.
  return [...addresses, ...words.filter((word) => /^\w+:\/\//.test(word))]
    .flatMap((one) => placeOf(one))
    .filter((one) => redact(one) === one);
}
