import * as z from "zod";
import { clip, codeSpan, inertMarkdown, markdownLink } from "../../../core/report/inert.ts";
import { paragraphs } from "../../../core/report/markdown.ts";
import { count } from "../../../core/report/phrases.ts";
import type { GitHub } from "../../../github/client.ts";
import { listOwnIssues, type OwnIssue, upsertIssue } from "../../../github/issues.ts";
import { durationOf } from "../../../github/jobs.ts";
import type { PostKind } from "../../../github/marker.ts";
import { orderOf, type Run } from "../../../github/runs.ts";
import type { JobFailure } from "../failed-job.ts";
import type { KnownFlake } from "../judge/history.ts";
import { FLAKE_PROOF_MS } from "../judge/relatives.ts";
import { isSameKind, storedOf, suiteOf } from "../judge/sameness.ts";
import { endOfQuarantine, inForce, Quarantine } from "../stored/quarantines.ts";

const DAY_MS = 86_400_000;
const KEPT_DAYS = 90;
/** A rate is taken over this many of a workflow's runs. */
const RATE_RUNS = 100;
/** With the table, a marker of this size fits an issue. */
const MAX_STATE_BYTES = 28_000;
/** More tests than this failing at once, and passing later, is an outage and not their fault. */
const MAX_TESTS_AT_ONCE = 20;

const Entry = z.object({
  /** The identity of its latest failure. */
  fingerprint: z.string(),
  test: z.string(),
  package: z.string().optional(),
  error: z.string(),
  assertion: z.string().optional(),
  /** One leg of the job. Absent in entries of d15a2a9, which stand for any job. */
  job: z.string().optional(),
  workflow: z.string(),
  count: z.number(),
  minutesLost: z.number(),
  firstSeenAt: z.number(),
  lastSeenAt: z.number(),
  url: z.string(),
  /** The recent attempts that it was seen in, and their runs' numbers. */
  seen: z.array(z.tuple([z.number(), z.number()])),
});
type Entry = z.infer<typeof Entry>;

/** `runs` has the number of each workflow's newest run that the ledger has heard of. */
const State = z.object({
  version: z.literal(1),
  tests: z.array(Entry),
  runs: z.record(z.string(), z.number()),
  quarantines: z.array(Quarantine).optional(),
});
type State = z.infer<typeof State>;
export type Ledger = OwnIssue<State>;

export const LEDGER: PostKind<State> = { name: "flaky-tests", state: State };

/** `rate` is in percent. */
export type FlakyTest = Omit<Entry, "seen" | "package" | "assertion" | "job"> & { rate: number };

/** The worst first. */
export async function listFlakyTests(github: GitHub): Promise<FlakyTest[]> {
  const [ledger] = await listOwnIssues(github, LEDGER);
  return ledger ? testsIn(ledger.state) : [];
}

/** Those that were seen to flake lately enough to excuse a failure. */
export function flakesIn({ state, post }: Ledger): (KnownFlake & { workflow: string })[] {
  return state.tests
    .filter(({ lastSeenAt }) => Date.now() - lastSeenAt < FLAKE_PROOF_MS)
    .map((entry) => {
      const links = [
        { text: "last time", url: entry.url },
        { text: `issue ${post.number}`, url: post.url },
      ];
      const proof = { text: "It has failed this way before, and passed on the same commit", links };
      return { ...entry, subject: entry.test, proof, attempts: entry.seen.map(([order]) => order) };
    });
}

function isEntryOf(entry: Entry, failure: JobFailure, run: Run): boolean {
  const isSameJob =
    entry.workflow === run.name && suiteOf(entry.job ?? failure.jobs[0].name) === suiteOf(failure.jobs[0].name);
  return isSameJob && isSameKind({ ...entry, subject: entry.test }, storedOf(failure));
}

/** d15a2a9 kept an entry for each value that a test compared. */
function joined(entries: Entry[]): Entry | undefined {
  const [first] = entries;
  return (
    first && {
      ...first,
      count: entries.reduce((sum, { count }) => sum + count, 0),
      minutesLost: entries.reduce((sum, { minutesLost }) => sum + minutesLost, 0),
      firstSeenAt: Math.min(...entries.map(({ firstSeenAt }) => firstSeenAt)),
      seen: entries.flatMap(({ seen }) => seen),
    }
  );
}

export interface Sighting {
  failure: JobFailure;
  /** False where only its past says that it is flaky. It counts once its own commit has passed. */
  isProven: boolean;
}

/** Enters the flaky tests of one attempt. An attempt counts once, however often it is reported. */
export async function recordFlakes(github: GitHub, run: Run, all: Sighting[], known?: Ledger[]) {
  const isListed = (failure: JobFailure) =>
    known?.some(({ state }) => state.tests.some((entry) => isEntryOf(entry, failure, run)));
  const sightings = all.filter(
    ({ failure, isProven }) => failure.isTest && failure.subject && (isProven || !isListed(failure)),
  );
  const failed = sightings.filter(({ failure }) => !failure.passedOnRetry);
  if (sightings.length === 0 || failed.length > MAX_TESTS_AT_ONCE) return undefined;
  const issue = await changeLedger(github, (state) => {
    let entries = state.tests;
    for (const sighting of sightings) {
      const own = entries.filter((entry) => isEntryOf(entry, sighting.failure, run));
      const entry = withSighting(joined(own), sighting, { run, sharedBy: failed.length });
      entries = [...entries.filter((other) => !own.includes(other)), entry];
    }
    const tests = entries
      .filter(({ lastSeenAt }) => Date.now() - lastSeenAt < KEPT_DAYS * DAY_MS)
      .sort((a, b) => b.lastSeenAt - a.lastSeenAt);
    return { ...state, tests, runs: { ...state.runs, [run.name]: Math.max(run.number, state.runs[run.name] ?? 0) } };
  });
  return issue?.url;
}

/** It reads the list afresh, since writing an older copy would bring back a quarantine that someone has ended. */
export function changeLedger(github: GitHub, change: (state: State) => State) {
  return upsertIssue(github, { kind: LEDGER, key: "ledger" }, (current) => {
    const before = current?.state ?? { version: 1, tests: [], runs: {} };
    const state = change({ ...before, quarantines: inForce(before.quarantines) });
    const tests = [...state.tests];
    const size = () => Buffer.byteLength(JSON.stringify([tests, state.quarantines]));
    while (tests.length > 0 && size() > MAX_STATE_BYTES) tests.pop();
    return { title: "Flaky tests", state: { ...state, tests }, text: render({ ...state, tests }) };
  });
}

function withSighting(
  entry: Entry | undefined,
  { failure }: Sighting,
  { run, sharedBy }: { run: Run; sharedBy: number },
): Entry {
  const now = Date.now();
  if (entry?.seen.some(([order]) => order === orderOf(run))) return entry;
  const { subject = "", ...stored } = storedOf(failure);
  const lengths = failure.jobs.map(({ job }) => (job ? durationOf(job) : 0));
  const lostMs = failure.passedOnRetry ? 0 : lengths.reduce((a, b) => a + b, 0) / sharedBy;
  const recent = entry?.seen.filter(([, number]) => number > run.number - RATE_RUNS) ?? [];
  return {
    fingerprint: failure.identity,
    ...stored,
    job: failure.jobs[0].name,
    test: clip(subject, 300),
    error: clip(failure.error, 200),
    workflow: run.name,
    count: (entry?.count ?? 0) + 1,
    minutesLost: (entry?.minutesLost ?? 0) + Math.round(lostMs / 6000) / 10,
    firstSeenAt: entry?.firstSeenAt ?? now,
    lastSeenAt: now,
    url: failure.jobs[0].source.url ?? run.url,
    seen: [...recent, [orderOf(run), run.number]],
  };
}

function testsIn({ tests, runs }: State): FlakyTest[] {
  const rated = tests.map((entry) => {
    const { seen, package: _, assertion: __, job, ...test } = entry;
    const hasNamesake = tests.some(
      (other) => other.test === entry.test && (other.job !== job || other.package !== entry.package),
    );
    if (hasNamesake) test.test += ` in ${[job, entry.package].filter(Boolean).join(", ") || "any job"}`;
    const newest = Math.max(1, runs[test.workflow] ?? 1);
    const hit = new Set(seen.map(([, number]) => number).filter((number) => number > newest - RATE_RUNS));
    return { ...test, rate: Math.round((100 * hit.size) / Math.min(RATE_RUNS, newest)) };
  });
  return rated.sort((a, b) => b.count - a.count || b.minutesLost - a.minutesLost || a.test.localeCompare(b.test));
}

function render(state: State): string {
  const rows = testsIn(state).map((test) => [
    codeSpan(clip(test.test, 200)),
    inertMarkdown(clip(test.error, 120)),
    inertMarkdown(clip(test.workflow, 40)),
    test.count,
    `${test.rate}%`,
    day(test.firstSeenAt),
    markdownLink(day(test.lastSeenAt), test.url),
    Math.round(test.minutesLost),
  ]);
  const head = ["Test", "Error", "Workflow", "Count", "Rate", "First seen", "Last seen", "Minutes lost"];
  return paragraphs([
    `**${count(rows.length, "flaky test")}** failed and then passed with no change to the code.`,
    rows.length > 0 && table([head, ["---", "---", "---", "--:", "--:", "---", "---", "--:"], ...rows]),
    ...renderQuarantines(state.quarantines ?? []),
    `<sub>The rate is the share of the workflow's last ${RATE_RUNS} runs, up to its latest flake. Minutes are those of the jobs ` +
      `that failed. A test leaves after ${KEPT_DAYS} quiet days. Agent-Reach rewrites this text.</sub>`,
  ]);
}

function renderQuarantines(quarantines: Quarantine[]): string[] {
  if (quarantines.length === 0) return [];
  const rows = quarantines.map((one) => [
    codeSpan(clip(one.subject, 200)),
    inertMarkdown(clip(one.error, 120)),
    markdownLink(one.by, one.url),
    day(endOfQuarantine(one)),
  ]);
  return [
    "**In quarantine.** These errors block no merge. Each one that is seen puts off the end, and `/agent unquarantine <test>` brings it at once.",
    table([["Test", "Error", "Quarantined by", "Ends"], ["---", "---", "---", "---"], ...rows]),
  ];
}

function table(rows: (string | number)[][]): string {
  return rows
    .map((cells) => `| ${cells.map((cell) => String(cell).replace(/(?<!\\)\|/g, "\\|")).join(" | ")} |`)
    .join("\n");
}

function day(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}
