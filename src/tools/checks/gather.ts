import type { Alert } from "../../core/alert.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Gathering } from "../../playbook/schema.ts";
import { targetNamedBy } from "../../playbook/targets.ts";
import { earlierOf, isOfAlert, placeholdersIn } from "../../playbook/template.ts";
import { createExecutor } from "../executor.ts";
import { type Reading, runChecks, valuesOf } from "./run.ts";

/** What evidence is wanted for. */
interface Occasion {
  alert?: Pick<Alert, "labels" | "annotations" | "startsAt">;
  /** Of the patrol's checks. */
  readings?: Reading[];
}

/**
 * Runs a playbook's `gather`. An entry that uses a part of an alert runs only for an alert, one that uses a check's value
 * only once there is one, and one that uses a check's member once for each of the first few.
 */
export async function gather(context: RunContext, whole: Playbook, { alert, readings = [] }: Occasion = {}) {
  if (Object.keys(whole.gather).length === 0) return [];
  const labels = alert?.labels;
  const playbook = whole.targets.length > 0 ? targetNamedBy(whole, labels) : whole;
  if (!playbook) {
    context.warnings.add(`Nothing was gathered, since no label of the alert names one of ${whole.name}'s targets.`);
    return [];
  }
  const executor = createExecutor(context, playbook, { labels });
  const shared = [...valuesOf(readings, "checks"), ...factsOf(alert)];
  const rounds = Array.from({ length: playbook.limits.gathered_alerts }, (_, round) => {
    const facts = new Map([...shared, ...membersAt(readings, round)]);
    const canRun = (name: string) =>
      isOfAlert(name) ? alert !== undefined : earlierOf(name)?.section !== "checks" || facts.has(name);
    const entries = Object.entries(playbook.gather).filter(([, entry]) => {
      const used = placeholdersOf(entry);
      return used.every(canRun) && (round === 0 || used.some((name) => earlierOf(name)?.part === "member"));
    });
    return runChecks(executor, Object.fromEntries(entries), { env: context.env, labels, facts }, "gather");
  });
  const gathered = (await Promise.all(rounds)).flat();
  for (const warning of warningsOf(gathered)) context.warnings.add(warning);
  return distinct(gathered.filter(({ output }) => output !== ""));
}

/** Alerts that share a label gather the same output, which is worth showing once. */
export function distinct(readings: Reading[]): Reading[] {
  const unique = [...new Map(readings.map((reading) => [`${reading.name}\n${reading.output}`, reading])).values()];
  return unique.map((reading, index) => {
    const earlier = unique.slice(0, index).filter(({ name }) => name === reading.name).length;
    return earlier > 0 ? { ...reading, name: `${reading.name} (${earlier + 1})` } : reading;
  });
}

/** A host or a server that is down fails every entry in the same words, which are worth saying once. */
function warningsOf(readings: Reading[]): string[] {
  const bad = readings.filter(({ state }) => state !== "healthy");
  const causeOf = ({ reason = "" }: Reading) => reason.replace(/^\S+ failed(?: with exit code \d+)?: /, "");
  return bad.map((reading) => {
    const names = [...new Set(bad.filter((other) => causeOf(other) === causeOf(reading)).map(({ name }) => name))];
    return `Gathering ${someOf(names, 5)}: ${names.length > 1 ? causeOf(reading) : reading.reason}`;
  });
}

function placeholdersOf(entry: Gathering): string[] {
  return Object.values(entry.with).flatMap((value) => placeholdersIn(String(value)));
}

function factsOf(alert: Occasion["alert"]): [string, string][] {
  const annotations = Object.entries(alert?.annotations ?? {});
  const facts = annotations.map(([name, text]): [string, string] => [`alert.annotations.${name}`, text]);
  return alert?.startsAt ? [...facts, ["alert.startsAt", alert.startsAt]] : facts;
}

function membersAt(readings: Reading[], index: number): [string, string][] {
  return readings.flatMap(({ name, members }) => {
    const member = members[index]?.name;
    return member ? [[`checks.${name}.member`, member]] : [];
  });
}
