import type { Alert } from "../../../core/alert.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { Command, Playbook } from "../../../playbook/playbook.ts";
import type { Check } from "../../../playbook/schema.ts";
import { isOfAlert, labelOf, placeholdersIn } from "../../../playbook/template.ts";
import { alertFacts, gather, warnOf } from "../../../tools/checks/gather.ts";
import { isBad, type Reading, runChecks } from "../../../tools/checks/run.ts";
import { createExecutor } from "../../../tools/executor.ts";
import { type Reach, reachOf, realmOf } from "./reach.ts";
import { HOST_LABELS, mentions, nameOfSubject, namesIn, placeholdersOf, type Subject } from "./subject.ts";
import { topicOf } from "./topics.ts";
import { keep, type View } from "./views.ts";

/** A reading that was taken for an alert. Its name says which host it is from. */
export type Clue = Reading & {
  /** The check's own name, if it is a check's. */
  check?: string;
  /** A `cause` may explain the alert. An `aside` is only wrong at the same time, or is about another resource. */
  role: "cause" | "aside";
  /** When the output covers several things, only the lines that name one of these bear on the alert. */
  names?: string[];
  reach: Reach;
  /** The alert's subject, for a rule whose words may leave it out. */
  about?: string;
};

export interface Inquiry {
  /** With only the commands that look at the right place. */
  playbook: Playbook;
  clues: Clue[];
}

/** The readings that have been taken for the alerts of one message, so that alike alerts share them. */
export type Taken = Map<string, Promise<Reading[]>>;

/** Runs those of a playbook's checks and `gather` entries that concern an alert's subject. */
export async function inquire(
  context: RunContext,
  view: View,
  { alert, subject, taken }: { alert: Alert; subject: Subject; taken: Taken },
): Promise<Inquiry> {
  const whole = view.playbook;
  const commandOf = ({ call }: Check) => whole.commands[call] as Command;
  const reach = (command: Command) => reachOf(command, whole, subject, context.env);
  // Whoever gave their own playbook a database, or put the alert's host into a command, has said where to look.
  const isInReach = (command: Command, written: unknown = command.params) =>
    reach(command).kind !== "other" || (!view.isConsulted && (realmOf(command) !== "host" || usesHost(written)));
  function isWanted(entry: Check, name: string, isCheck: boolean): boolean {
    const command = commandOf(entry);
    if (view.isConsulted && !concerns(command, topicOfEntry(name, entry), subject, isCheck)) return false;
    if (isInReach(command, [entry.with, command.params])) return true;
    const isAsked = !view.isConsulted || realmOf(command) !== "host" || topicOfEntry(name, entry) !== undefined;
    if (isAsked) context.warnings.add(outOfReach(command, reach(command), subject));
    return false;
  }
  const checks = keep(whole.checks, (entry, name) => isWanted(entry, name, true));
  const playbook = { ...whole, checks, gather: keep(whole.gather, (entry, name) => isWanted(entry, name, false)) };

  const { labels } = alert;
  const facts = new Map([...alertFacts(alert), ...placeholdersOf(subject)]);
  const isOwn = placeholdersIn(JSON.stringify([checks, Object.values(checks).map(commandOf)])).some(isOfAlert);
  const key = JSON.stringify([whole.file, whole.target?.name, Object.keys(checks), isOwn && alert.fingerprint]);
  const around = { env: context.env, labels, facts };
  const taking = taken.get(key) ?? runChecks(createExecutor(context, playbook, { labels }), checks, around);
  taken.set(key, taking);
  const readings = await taking;
  warnOf(
    context,
    "Checking",
    readings.filter(({ state }) => state === "unknown"),
  );
  const judged = readings.map((reading) => {
    const entry = checks[reading.name] as Check;
    return { entry, ...bearingOf(reading, entry, commandOf(entry), { subject, labels }) };
  });
  const gathered = await gather(context, playbook, { alert, facts, readings: judged.map(({ reading }) => reading) });

  function clueOf(reading: Reading, entry: Check, more: Pick<Clue, "role" | "check" | "names">): Clue {
    const from = reach(commandOf(entry));
    const name = from.host ? `${reading.name} on ${from.host}` : reading.name;
    const about = view.isConsulted || subject.object ? nameOfSubject(subject) : undefined;
    return { ...reading, ...more, name, about, reach: from };
  }
  const ofChecks = judged.flatMap(({ reading, entry, role, names }) =>
    // That a consulted playbook could not look is a warning, and no explanation of the alert.
    role && !(view.isConsulted && reading.state === "unknown")
      ? [clueOf(reading, entry, { role, names, check: reading.name })]
      : [],
  );
  const ofGather = gathered.map((reading) => {
    const entry = playbook.gather[reading.entry] as Check;
    const topic = realmOf(commandOf(entry)) === "host" && subject.topic && topicOfEntry(reading.entry, entry);
    return clueOf(reading, entry, { role: topic && topic !== subject.topic ? "aside" : "cause" });
  });
  const commands = keep(whole.commands, (command) => isInReach(command));
  return { playbook: { ...playbook, commands }, clues: [...ofChecks, ...ofGather] };
}

function topicOfEntry(name: string, { call }: Check) {
  return topicOf(name) ?? topicOf(call);
}

/** Whether an entry of a consulted playbook is worth running. */
function concerns(command: Command, topic: Subject["topic"], subject: Subject, isCheck: boolean): boolean {
  const realm = realmOf(command);
  if (realm === "host") return topic === undefined || topic === subject.topic;
  // An object is diagnosed by itself, so the rest of its cluster need not be read.
  return !(realm === "cluster" && isCheck && subject.object);
}

/** How a check's reading bears on the alert, if it does. It keeps only the members that the alert is about. */
function bearingOf(
  reading: Reading,
  entry: Check,
  command: Command,
  { subject, labels }: { subject: Subject; labels: Alert["labels"] },
): { reading: Reading } & Partial<Pick<Clue, "role" | "names">> {
  const [realm, topic] = [realmOf(command), topicOfEntry(reading.name, entry)];
  const isOnTopic = topic !== undefined && topic === subject.topic;
  const unrelated = { ...reading, members: [] };

  // An alert's threshold is often lower than the check's, so the alert's own mount counts even while the check passes.
  if (isOnTopic && subject.mount && reading.output.split("\n").some((line) => line.startsWith("/"))) {
    const name = subject.mount;
    const own = reading.members.find((member) => member.name === name);
    const members = [own ?? { name, state: "failing" as const, reason: "" }];
    // How the other mounts fare is no verdict on this one.
    const state = own?.state ?? "skipped";
    return {
      reading: { ...reading, state, seen: undefined, reason: own?.reason, members },
      role: "cause",
      names: [name],
    };
  }
  if (!isBad(reading))
    return { reading, role: isOnTopic && realm && reading.state === "healthy" ? "cause" : undefined };

  const isItemised = reading.members.some(({ name }) => name !== "");
  const thing = subject.object?.name ?? subject.mount ?? subject.unit;
  const wanted = thing ? [thing] : realm ? [] : namesIn(labels);
  const isInNamespace = (name: string) =>
    realm !== "cluster" || !subject.namespace || !name.includes("/") || name.startsWith(`${subject.namespace}/`);
  const near = reading.members.filter(({ name }) => isInNamespace(name));
  const own = near.filter(({ name }) => wanted.some((one) => mentions(name, one)));
  if (own.length > 0) {
    const reason = own.map((member) => member.reason).join("; ");
    return { reading: { ...reading, members: own, reason }, role: "cause", names: own.map(({ name }) => name) };
  }
  // The output has a line for the alert's own thing, and that line passed.
  const isListed = reading.output.split("\n").some((line, index) => {
    const isFailing = reading.members.some((member) => member.line === index + 1);
    return !isFailing && wanted.some((one) => line.startsWith(one) && mentions(line, one));
  });
  if (near.length === 0 || (isItemised && (thing || isListed) && realm !== "database")) return { reading: unrelated };

  const isOffTopic = topic !== undefined && subject.topic !== undefined && !isOnTopic;
  // A host or a cluster has many troubles that have nothing to do with each other.
  const needsTopic = realm === "host" || (realm === "cluster" && isItemised);
  const isCause = needsTopic ? isOnTopic && realm === "host" : !isOffTopic;
  return isCause ? { reading, role: "cause" } : { reading: unrelated, role: "aside" };
}

function usesHost(written: unknown): boolean {
  return placeholdersIn(JSON.stringify(written)).some((name) => HOST_LABELS.includes(labelOf(name) ?? ""));
}

function outOfReach(command: Command, { host }: Reach, subject: Subject): string {
  if (realmOf(command) === "host") {
    const remedy = `To look there, add targets: [{ name: ${subject.host}, ssh: … }]; leave out ssh if it is this machine.`;
    return `Nothing was gathered from ${subject.host}, since this is ${host}. ${remedy}`;
  }
  return `The alert's database was not looked at, since the one that we know is on ${host}. PGHOST names it.`;
}
