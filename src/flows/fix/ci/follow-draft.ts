import * as z from "zod";
import { LABELS } from "../../../core/plan.ts";
import { inertMarkdown, markdownLink } from "../../../core/report/inert.ts";
import { shortSha } from "../../../core/report/phrases.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { upsertComment } from "../../../github/comments.ts";
import { editPull } from "../../../github/drafts.ts";
import { listJobs } from "../../../github/jobs.ts";
import { type PostKind, writePost } from "../../../github/marker.ts";
import { defaultBranchFiles } from "../../../github/playbook-files.ts";
import { hasFailed, orderOf, type Run } from "../../../github/runs.ts";
import { withSpool } from "../../../logs/spool.ts";
import { loadCatalog } from "../../../playbook/catalog.ts";
import { select } from "../../../playbook/select.ts";
import type { Reported } from "../proof/reported.ts";
import { FIX_POST, type OwnDraft } from "./draft.ts";
import { type JobResult, judgeJob } from "./judge-job.ts";
import { endedRunsAt, failedJobsOf, logReader, type ReadLog } from "./logs.ts";

const RESULT_POST: PostKind<object> = { name: "fix-result", state: z.object({}) };
const MAX_LOGS_READ = 5;
const MAX_LINES = 20;

type Line = JobResult & { name: string; url?: string };

/** Tells the draft and its thread what CI has shown of it. Gives the comment's address, if there was news. */
export async function followDraft(context: RunContext, github: GitHub, draft: OwnDraft): Promise<string | undefined> {
  const { key, state, text, post, thread } = draft;
  const { watched } = state;
  if (!watched) return undefined;
  const { ended, waiting } = await endedRunsAt(github, post.head.sha);
  const runs = ended.filter(({ name }) => watched.length === 0 || watched.some(({ workflow }) => workflow === name));
  const shown = runs.map(orderOf).sort().join();
  if (runs.length === 0 || shown === state.shown) return undefined;

  const lines =
    watched.length === 0
      ? [...runs.map(judgeWholeRun), ...waiting.map(({ name }) => notRun(name))]
      : await withSpool(async (spool) => {
          // Only a failed run has logs to compare, and so a use for the playbooks' matchers.
          const catalog = runs.some(hasFailed) ? await loadCatalog(defaultBranchFiles(github)) : undefined;
          const judged = watched.map((reported) => {
            const run = runs.find(({ name }) => name === reported.workflow);
            const triaging = select(
              { kind: "workflow_failure", workflow: reported.workflow },
              catalog?.playbooks ?? [],
            );
            const reading = { context, github, readLog: logReader(context, github, spool, triaging) };
            return run ? judgeRun(reading, reported, run) : [notRun(reported.workflow)];
          });
          return (await Promise.all(judged)).flat();
        });
  const about = (subject: string) => describeResult(lines, `${subject} at ${shortSha(post.head.sha)}`, draft);
  // The thread comes first, since the draft's marker is what stops another try.
  const comment = await upsertComment(github, { thread, kind: RESULT_POST, key: post.head.sha }, () => ({
    state: {},
    text: about(`Draft #${post.number}`),
  }));
  const rest = text.split(/\r?\n\r?\n/).slice(1);
  await editPull(
    github,
    post,
    writePost(FIX_POST, { key, state: { ...state, shown }, text: [about("This draft"), ...rest].join("\n\n") }),
  );
  return comment?.url;
}

async function judgeRun(
  { context, github, readLog }: { context: RunContext; github: GitHub; readLog: ReadLog },
  reported: Reported,
  run: Run,
): Promise<Line[]> {
  const jobs = await listJobs(github, run);
  const failedBefore = await orWarn(context, "The run that failed", failedJobsOf(github, reported));
  const toRead = jobs.filter((job) => hasFailed(job) && reported.jobs.includes(job.name)).slice(0, MAX_LOGS_READ);
  const lines = reported.jobs.map(async (name) => {
    const [before, job] = [failedBefore, jobs].map((list) => list?.find((one) => one.name === name));
    const [oldLog, log] =
      job && toRead.includes(job) ? await Promise.all([before && readLog(before), readLog(job)]) : [];
    const failures = reported.failures?.filter((failure) => (failure.job ?? name) === name) ?? [];
    const result = judgeJob(failures, { job: before, log: oldLog?.analysis }, { job, log: log?.analysis });
    return { ...result, name: `${run.name} / ${name}`, url: job?.url ?? run.url };
  });
  const known = [...reported.jobs, ...(failedBefore ?? []).map(({ name }) => name)];
  const broken = jobs.filter((job) => hasFailed(job) && !known.includes(job.name));
  return [
    ...(await Promise.all(lines)),
    ...broken.map(
      ({ name, url }): Line => ({ kind: "failed", name: `${run.name} / ${name}`, url, text: "fails with the patch." }),
    ),
  ];
}

/** An issue has no failing job to look at. */
function judgeWholeRun(run: Run): Line {
  const { name, url, conclusion } = run;
  if (conclusion === "success") return { kind: "passed", name, url, text: "passed." };
  return hasFailed(run)
    ? { kind: "failed", name, url, text: "failed." }
    : { kind: "unseen", name, url, text: `ended as ${conclusion}.` };
}

function notRun(name: string): Line {
  return { kind: "unseen", name, text: "has not run on it." };
}

/** One paragraph. */
function describeResult(lines: Line[], subject: string, { state, thread }: OwnDraft): string {
  const has = (kind: Line["kind"]) => lines.some((line) => line.kind === kind);
  const again = `Add \`${LABELS.fix}\` to #${thread} again for another round`;
  const passed = [
    `**Passed in your CI.** ${subject}.`,
    state.changesTests && "The patch changes tests, so this does not show that they pass as they were.",
    state.watched?.length === 0 && "These runs do not show that its new test fails without the fix.",
  ];
  const opening = has("failed")
    ? `**Failed in your CI.** ${subject}. ${again}, which starts from that log.`
    : has("unseen")
      ? `**Not seen to pass in your CI.** ${subject}.`
      : passed.filter(Boolean).join(" ");
  const worstFirst = lines.toSorted((a, b) => Number(a.kind === "passed") - Number(b.kind === "passed"));
  const items = worstFirst
    .slice(0, MAX_LINES)
    .map(({ name, url, text }) => `- ${markdownLink(name, url)} ${inertMarkdown(text)}`);
  return [opening, ...items].join("\n");
}
