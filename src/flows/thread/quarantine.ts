// `/agent quarantine <test>` and `/agent unquarantine <test>`.
import { messageOf } from "../../core/errors.ts";
import { ACTION_EXECUTOR, QuarantinedTest } from "../../core/plan.ts";
import { clip, inertMarkdown, markdownLink } from "../../core/report/inert.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { Outcome } from "../../core/report/report.ts";
import { buildReport, orWarn, type RunContext } from "../../core/run/context.ts";
import { listOwnIssues } from "../../github/issues.ts";
import { select } from "../../playbook/select.ts";
import { authorise } from "../approval/authorise.ts";
import { settleClaim } from "../approval/claims.ts";
import { isSameName } from "../triage/judge/sameness.ts";
import { LEDGER, type Ledger } from "../triage/publish/flaky-list.ts";
import {
  endQuarantine,
  isSameQuarantine,
  MAX_QUARANTINES,
  startQuarantine,
} from "../triage/publish/quarantine-list.ts";
import { inForce, MAX_DAYS, QUIET_DAYS } from "../triage/stored/quarantines.ts";
import { triageRun } from "../triage/triage.ts";
import { failedRunsOf } from "./failed-runs.ts";
import { reportsIn } from "./label-subject.ts";
import type { Thread } from "./question.ts";

interface Asked {
  test: string;
  post: boolean;
}

/** `url` is given where the gate's own comment is the reply. */
export async function quarantine(context: RunContext, thread: Thread, { test: name, post }: Asked) {
  const { github, issue, comment } = thread;
  const answer = answerer(context, "/agent quarantine");
  const ledgers = await listOwnIssues(github, LEDGER);
  const { tests, shownAt } = await findTests(thread, ledgers, name);
  const refusal = whyNotOne(tests, name, "Neither this thread's report nor the list of flaky tests has a failure of");
  if (refusal) return answer("refused", refusal);
  if (!post) return answer("skipped", "A dry run quarantines nothing.");

  const others = ledgers
    .flatMap(({ state }) => inForce(state.quarantines))
    .filter((old) => !tests.some((test) => isSameQuarantine(old, test)));
  const check = async () =>
    others.length + tests.length > MAX_QUARANTINES
      ? `At most ${MAX_QUARANTINES} failures can be in quarantine. End one with \`/agent unquarantine\`.`
      : undefined;
  const plan = { kind: "quarantine", executor: ACTION_EXECUTOR, tests } as const;
  const request = { via: "comment", github, thread: issue.number, comment, shownAt, check } as const;
  const decision = await authorise<"quarantine">(plan, request);
  if (decision.kind !== "granted") {
    const refused = answer(decision.kind === "refused" ? "refused" : "skipped", decision.reason);
    return decision.kind === "refused" ? refused : { ...refused, url: comment.url };
  }

  const { claim } = decision;
  const list = await startQuarantine(github, decision, { url: comment.url, thread: issue.number }).catch(
    async (error) => {
      if (claim) await settleClaim(github, claim, `It did not start. ${inertMarkdown(messageOf(error))}`);
      throw error;
    },
  );
  const terms =
    `That kind of error is now excused on every pull request that leaves the test alone. It is ${markdownLink("listed", list?.url)}, ` +
    `and ends after ${QUIET_DAYS} days without it, or ${MAX_DAYS} days from now.`;
  const url = claim && (await settleClaim(github, claim, terms));
  await judgeAgain(context, thread);
  return { ...answer("acted", `${tests[0]?.subject} is in quarantine.`), url };
}

export async function unquarantine(context: RunContext, thread: Thread, { test: name, post }: Asked) {
  const answer = answerer(context, "/agent unquarantine");
  const ledgers = await listOwnIssues(thread.github, LEDGER);
  const tests = named(
    ledgers.flatMap(({ state }) => inForce(state.quarantines)),
    name,
  );
  const refusal = whyNotOne(tests, name, "No quarantine is about");
  if (refusal || !tests[0]) return answer("refused", refusal ?? "");
  if (!post) return answer("skipped", "A dry run ends no quarantine.");
  await endQuarantine(thread.github, tests[0].subject);
  await judgeAgain(context, thread);
  return answer(
    "acted",
    `${tests[0].subject} is out of quarantine. Other pull requests keep their answer until their next run, or \`/agent triage\`.`,
  );
}

/** The error comes from a report of ours and never from the comment, so only a failure that was seen can be excused. */
async function findTests({ github, issue }: Thread, ledgers: Ledger[], name: string) {
  const reports = await reportsIn(github, issue, { withQueue: true });
  const shown = reports.flatMap(({ run: { workflow }, causes }) =>
    causes
      .filter(({ failedTests }) => failedTests.length > 0)
      .flatMap(({ failures = [] }) => failures)
      .flatMap((failure) => QuarantinedTest.safeParse({ ...failure, workflow }).data ?? []),
  );
  const here = named(shown, name);
  if (here.length > 0) return { tests: distinct(here), shownAt: reports[0]?.shownAt ?? Number.NaN };
  const listed = ledgers.flatMap(({ state }) =>
    state.tests.flatMap((entry) => QuarantinedTest.safeParse({ ...entry, subject: entry.test }).data ?? []),
  );
  // Only the repository's own runs get onto the list, so no stranger can change it under a maintainer's eyes.
  return { tests: distinct(named(listed, name)), shownAt: 0 };
}

function named<Test extends QuarantinedTest>(tests: Test[], name: string): Test[] {
  const exact = tests.filter((test) => test.subject === name || fullNameOf(test) === name);
  if (exact.length > 0 || name === "") return exact;
  return tests.filter(
    ({ subject }) =>
      isSameName(name, subject) || (/[>›] $/.test(subject.split(name)[0] ?? "") && subject.endsWith(name)),
  );
}

function distinct(tests: QuarantinedTest[]): QuarantinedTest[] {
  return tests.filter((test, at) => tests.findIndex((other) => isSameQuarantine(other, test)) === at);
}

function fullNameOf({ subject, job, package: unit }: QuarantinedTest): string {
  return `${subject} in ${[job, unit].filter(Boolean).join(", ") || "any job"}`;
}

function whyNotOne(tests: QuarantinedTest[], name: string, none: string): string | undefined {
  if (name === "") return "Name the test after the command, as the report does.";
  if (tests.length === 0) return `${none} a test named ${clip(name, 200)}.`;
  const names = new Set(tests.map(({ subject, package: unit }) => `${subject} ${unit}`));
  if (names.size === 1) return undefined;
  return `Several tests have that name. Give one of these: ${someOf([...new Set(tests.map(fullNameOf))], 5)}.`;
}

/** So that this pull request's comment and status follow at once. Its explanations stand, so no model is asked. */
async function judgeAgain(context: RunContext, thread: Thread): Promise<void> {
  const { github, repository, issue } = thread;
  const quiet = {
    ...context,
    models: "absent" in context.models ? context.models : { absent: "none was asked again" },
  };
  for (const run of issue.isPull ? await failedRunsOf(thread) : []) {
    const playbooks = select({ kind: "workflow_failure", workflow: run.name }, thread.playbooks);
    const judged = triageRun(quiet, { github, repository, run, playbooks, post: true });
    const report = (await orWarn(context, `The answer for ${run.name}`, judged))?.report;
    if (report?.outcome === "failed") context.warnings.add(`The answer for ${run.name}: ${report.reason}`);
  }
}

function answerer(context: RunContext, title: string) {
  return (outcome: Outcome, reason: string) => ({
    report: buildReport(context, { outcome, title, reason }),
    text: inertMarkdown(context.redact(reason)),
  });
}
