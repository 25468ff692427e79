import type { Alert } from "../../core/alert.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import type { Gathering } from "../../playbook/schema.ts";
import { earlierOf, isOfAlert, isOfSubject, placeholdersIn } from "../../playbook/template.ts";
import { createExecutor } from "../executor.ts";
import { isBad, NO_CLUSTER, type Reading, runChecks, valuesOf } from "./run.ts";

/** What evidence is wanted for. */
interface Occasion {
  alert?: Pick<Alert, "labels" | "annotations" | "startsAt">;
  /** The values of the alert's placeholders, where the caller knows more of them than its own. */
  facts?: Map<string, string>;
  /** Of the checks that have run. */
  readings?: Reading[];
}

/**
 * Runs a playbook's `gather`. An entry that uses a part of an alert runs only for an alert, one that uses a check's value
 * or a part of the alert's subject only once there is one, and one that uses a check's member once for each of the first few.
 */
export async function gather(context: RunContext, playbook: Playbook, occasion: Occasion = {}) {
  const { alert, readings = [], facts: known = alertFacts(alert) } = occasion;
  if (Object.keys(playbook.gather).length === 0) return [];
  const labels = alert?.labels;
  const executor = createExecutor(context, playbook, { labels });
  const shared = [...valuesOf(readings, "checks"), ...known];
  const rounds = Array.from({ length: playbook.limits.gathered_alerts }, (_, round) => {
    const facts = new Map([...shared, ...membersAt(readings, round)]);
    const canRun = (name: string) =>
      isOfSubject(name) || earlierOf(name)?.section === "checks"
        ? facts.has(name)
        : !isOfAlert(name) || alert !== undefined;
    const entries = Object.entries(playbook.gather).filter(([, entry]) => {
      const used = placeholdersOf(entry);
      return used.every(canRun) && (round === 0 || used.some((name) => earlierOf(name)?.part === "member"));
    });
    return runChecks(executor, Object.fromEntries(entries), { env: context.env, labels, facts }, "gather");
  });
  const gathered = (await Promise.all(rounds)).flat();
  warnOf(context, "Gathering", gathered.filter(isBad));
  return distinct(
    gathered.filter(({ output }) => output !== "").map((reading) => ({ ...reading, entry: reading.name })),
  );
}

/** Alerts that share a label gather the same output, which is worth showing once. */
export function distinct<One extends Reading>(readings: One[]): One[] {
  const unique = [...new Map(readings.map((reading) => [`${reading.name}\n${reading.output}`, reading])).values()];
  return unique.map((reading, index) => {
    const earlier = unique.slice(0, index).filter(({ name }) => name === reading.name).length;
    return earlier > 0 ? { ...reading, name: `${reading.name} (${earlier + 1})` } : reading;
  });
}

/** A host or a server that is down fails every entry in the same words, which are worth saying once. */
export function warnOf({ warnings }: RunContext, doing: "Gathering" | "Checking", bad: Reading[]): void {
  const causeOf = ({ reason = "" }: Reading) => reason.replace(/^\S+ failed(?: with exit code \d+)?: /, "");
  for (const reading of bad) {
    const names = [...new Set(bad.filter((other) => causeOf(other) === causeOf(reading)).map(({ name }) => name))];
    if (reading.reason === NO_CLUSTER) warnings.add(NO_CLUSTER);
    else warnings.add(`${doing} ${someOf(names, 5)}: ${names.length > 1 ? causeOf(reading) : reading.reason}`);
  }
}

function placeholdersOf(entry: Gathering): string[] {
  return Object.values(entry.with).flatMap((value) => placeholdersIn(String(value)));
}

export function alertFacts(alert: Occasion["alert"]): [string, string][] {
  const annotations = Object.entries(alert?.annotations ?? {});
  const facts = annotations.map(([name, text]): [string, string] => [`alert.annotations.${name}`, text]);
  // A plain sender may give no start, and its alert has only just arrived.
  return alert ? [...facts, ["alert.startsAt", alert.startsAt ?? new Date().toISOString()]] : facts;
}

function membersAt(readings: Reading[], index: number): [string, string][] {
  return readings.flatMap(({ name, members }) => {
    const member = members[index]?.name;
    return member ? [[`checks.${name}.member`, member]] : [];
  });
}
