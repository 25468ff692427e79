import { someOf } from "../../core/report/phrases.ts";
import type { Finding } from "../../core/report/report.ts";
import type { RunContext } from "../../core/run/context.ts";
import { bySeverity } from "../../core/severity.ts";
import type { IncidentDetails } from "../../notify/notice.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { changeOf, promptSourceOf, quoteOf } from "../../tools/checks/evidence.ts";
import type { Member } from "../../tools/checks/expect.ts";
import { gather } from "../../tools/checks/gather.ts";
import { isBad, type Reading } from "../../tools/checks/run.ts";
import { factsOf } from "../incidents/notices.ts";
import { memberName } from "../incidents/state/checks.ts";
import type { GatheredEvidence } from "./examine.ts";
import { byRelevance } from "./relevance.ts";

const MAX_FAILING = 30;
const MAX_GATHERED = 8;

export interface Checked {
  title: string;
  readings: Reading[];
  /** Each check's output when it was last healthy. */
  healthy?: Record<string, string>;
  details?: IncidentDetails;
}

/** What a patrol's readings say by themselves. */
export function findingOf({ title, readings, details }: Checked): Finding {
  const bad = newsFirst(readings, details);
  const sentences = sentencesOf(bad);
  const more = sentences.length > MAX_FAILING ? [`And ${sentences.length - MAX_FAILING} more.`] : [];
  return {
    subject: title,
    summary: [...sentences.slice(0, MAX_FAILING), ...more].join(" ") || "No check is failing.",
    explainedBy: "evidence",
    category: "unknown",
    nextSteps: [],
    evidence: bad.slice(0, MAX_FAILING).flatMap(quoteOf),
    facts: details && factsOf(details),
  };
}

/** The failing output, how it differs from the last healthy run, and what `gather` adds. */
export async function gatherEvidence(
  context: RunContext,
  playbook: Playbook,
  checked: Checked,
): Promise<GatheredEvidence> {
  const { readings, healthy = {}, details } = checked;
  const bad = newsFirst(readings, details);
  const shown = (bad.length > 0 ? bad : readings).filter(({ output }) => output !== "").slice(0, MAX_FAILING);
  const isNew = newIn(details);
  const hasNews = bad.some((reading) => reading.members.some((member) => isNew(reading, member)));
  const news = bad.map((reading) => ({
    ...reading,
    members: reading.members.filter((member) => !hasNews || isNew(reading, member)),
  }));
  const withNews = news.filter(({ members }) => members.length > 0);
  const gathered = byRelevance(
    await gather(context, playbook, { readings: [...news, ...readings.filter((one) => !isBad(one))] }),
    {
      names: withNews.flatMap(({ members }) => members.slice(0, MAX_GATHERED).map(({ name }) => name)),
      topics: withNews.map(({ name }) => name),
    },
  );
  // A bare number is in the summary already, so what was gathered says more.
  const isBare = ({ output, value }: Reading) => output.trim() === value || /^[\d.]*$/.test(output.trim());
  const failing = bad.slice(0, MAX_FAILING);
  const [first, ...others] = failing.filter((reading) => !isBare(reading));
  const [best, ...rest] = gathered.slice(0, MAX_GATHERED);
  const quoted = [first, best, ...others, ...rest, ...failing.filter(isBare)].flatMap((one) =>
    one ? quoteOf(one) : [],
  );
  const request = bad.length > 0 ? "Why?" : "Write the scheduled summary that the team asks for.";
  const earlier = (name: string) => (Object.hasOwn(healthy, name) ? healthy[name] : undefined);
  return {
    finding: { ...findingOf(checked), evidence: quoted },
    task: [`The patrol ${playbook.name} has run.`, ...readings.map(sentenceOf), request].join("\n"),
    failing: bad.map(({ name }) => name),
    isOld: hasNews ? oldLines(bad, isNew) : undefined,
    sources: [
      ...shown.map(promptSourceOf),
      ...gathered.map(promptSourceOf),
      ...bad.slice(0, MAX_GATHERED).flatMap((reading) => changeOf(reading, earlier(reading.name))),
    ],
  };
}

/** The bad readings, with the new members first in each, and those that have any before the rest. */
function newsFirst(readings: Reading[], details: IncidentDetails | undefined): Reading[] {
  const isNewIn = newIn(details);
  const ranked = readings.filter(isBad).map((reading) => {
    const isNew = (member: Member) => Number(isNewIn(reading, member));
    const members = reading.members.toSorted((a, b) => isNew(b) - isNew(a));
    const [first] = members;
    const isOvertaken = first && first !== reading.members[0];
    const named = first?.reason.includes(first.name) ? first.reason : `${first?.name}: ${first?.reason}`;
    const reason = isOvertaken ? `${named}, and ${members.length - 1} more` : reading.reason;
    return { reading: { ...reading, members, reason }, rank: first ? isNew(first) : 0 };
  });
  return ranked.sort((a, b) => b.rank - a.rank || bySeverity(a.reading, b.reading)).map(({ reading }) => reading);
}

/** The output of a check with nothing new, the lines of old members, and whatever was gathered that names one. */
function oldLines(bad: Reading[], isNew: ReturnType<typeof newIn>): GatheredEvidence["isOld"] {
  const old = new Map(bad.map((reading) => [reading, reading.members.filter((member) => !isNew(reading, member))]));
  const wordsIn = (text: string) => text.split(/[\s,;:"']+/).map((word) => word.split("/").at(-1) ?? "");
  const names = new Set([...old.values()].flat().flatMap(({ name }) => wordsIn(name)[0] || []));
  return (source, { number, text }) => {
    const reading = bad.find(({ name }) => source === name || source.startsWith(`${name}, change`));
    const own = (reading && old.get(reading)) ?? [];
    if (!reading) return wordsIn(text).some((word) => names.has(word));
    return (
      own.length > 0 &&
      (own.length === reading.members.length || source !== reading.name || own.some(({ line }) => line === number))
    );
  };
}

function newIn(details: IncidentDetails | undefined) {
  const news = new Set(details?.members.filter(({ isNew }) => isNew).map(({ name }) => name));
  return (reading: Reading, { name }: Member) => news.has(memberName(reading.name, name));
}

/** Checks that are unknown for one cause, such as a host that cannot be reached, share a sentence. */
function sentencesOf(bad: Reading[]): string[] {
  // The reason begins with the name of the command, which differs.
  const causeOf = ({ state, reason }: Reading) => state === "unknown" && reason?.replace(/^(?=\w+_\w)\w+ /, "");
  return bad.flatMap((reading) => {
    const cause = causeOf(reading);
    const alike = cause ? bad.filter((other) => causeOf(other) === cause) : [];
    if (!cause || alike.length < 2) return sentenceOf(reading);
    const names = someOf(
      alike.map(({ name }) => name),
      MAX_GATHERED,
    );
    return alike[0] === reading ? `${names} are unknown: ${cause.replace(/\.$/, "")}.` : [];
  });
}

export function sentenceOf({ name, checked, state, reason }: Reading): string {
  return `${name}${checked && ` (${checked})`} is ${state}${reason ? `: ${reason.replace(/\.$/, "")}` : ""}.`;
}
