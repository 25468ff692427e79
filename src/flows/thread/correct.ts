import { stringify } from "yaml";
import { clip, codeBlock, inertMarkdown, visible } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import { getIssue, type Issue } from "../../github/issues.ts";
import { ownPosts, type Post } from "../../github/posts.ts";
import { correctIssue } from "../triage/publish/cause-text.ts";
import { storeCorrection } from "../triage/publish/corrections.ts";
import { changePullComment, readPullComment } from "../triage/publish/pull-comment.ts";
import { CAUSE_ISSUE, listCauseIssues } from "../triage/stored/cause-issue.ts";
import { entriesOf, failingIn } from "../triage/stored/pull-state.ts";
import { isSameCause } from "../triage/stored/recognise.ts";
import { asCorrected, type Remembered } from "../triage/stored/remembered.ts";

const MAX_CORRECTION_CHARS = 1000;

interface Thread {
  github: GitHub;
  issue: Issue;
  comment: Post;
}

/** Keeps a maintainer's words with a cause that the thread shows, in place of our explanation. */
export async function correct(context: RunContext, thread: Thread, { said, post }: { said: string; post: boolean }) {
  const { github, issue, comment } = thread;
  const answer = (outcome: "acted" | "refused" | "skipped", reason: string, text = reason) => ({
    report: buildReport(context, { outcome, title: "/agent correct", reason }),
    text,
  });
  const text = context.redact(visible(said));
  if (text === "") return answer("refused", "Say what the cause is after the word `correct`.");
  if (text.length > MAX_CORRECTION_CHARS)
    return answer("refused", `A correction has at most ${MAX_CORRECTION_CHARS} characters.`);
  const causes = await causesIn(thread);
  // The longest name wins, since `test_rate` is also a part of `test_rate_limit`.
  const named = (one: Remembered) =>
    Math.max(0, ...namesOf(one).map((name) => (text.includes(name) ? name.length : 0)));
  const [cause] = causes.toSorted((a, b) => named(b) - named(a));
  if (!cause) return answer("refused", "No report in this thread shows a failure to correct.");
  if (!post) return answer("skipped", "A dry run keeps no correction.");

  const { fingerprint } = cause;
  const correction = { text, by: comment.author.login, url: comment.url };
  const headline = cause.shown?.headline ?? cause.failedTests[0] ?? cause.summary;
  await storeCorrection(github, { fingerprint, headline, correction, trace: cause });
  const tracked = (await listCauseIssues(github)).filter(({ state }) => isSameCause(state.cause, cause));
  for (const one of tracked) await correctIssue(github, one, correction);
  if (issue.isPull) {
    const isWrong = (one: Remembered) => one.fingerprint === fingerprint && one.correction?.url !== correction.url;
    await changePullComment(github, issue.number, (state) => {
      if (!state?.sections.some((section) => section.causes.some(isWrong))) return undefined;
      const corrected = (all: Remembered[]) => all.map((one) => (isWrong(one) ? asCorrected(one, correction) : one));
      return {
        ...state,
        sections: state.sections.map((section) => ({ ...section, causes: corrected(section.causes) })),
      };
    });
  }
  const rule = ruleFor(cause, text);
  const reply = paragraphs([
    `**Noted** for ${inertMarkdown(clip(headline, 200))}`,
    `Later reports of this cause show your correction, and the model is given it.${causes.length > 1 ? " To correct another finding, name its test or file." : ""}`,
    rule &&
      `To make it permanent, with no model call, add this to \`.github/agent-reach/ci-failure.yml\`. A new file also needs \`extends: ci-failure\`. The rule explains every failure that shows this text.`,
    rule && codeBlock(rule, "yaml"),
  ]);
  return answer("acted", "The correction was kept.", reply);
}

/** In the order in which the thread shows them. */
async function causesIn({ github, issue }: Thread): Promise<Remembered[]> {
  if (!issue.isPull) {
    return (await ownPosts(github, CAUSE_ISSUE, [await getIssue(github, issue.number)])).map(
      ({ state }) => state.cause,
    );
  }
  const { state } = await readPullComment(github, issue.number);
  const failing = state ? failingIn(state) : [];
  return entriesOf(failing.length > 0 ? failing : (state?.sections ?? [])).map(({ cause }) => cause);
}

function namesOf({ failedTests, shown }: Remembered): string[] {
  const tests = failedTests.map((test) => test.split(/::| [>›] /).at(-1) ?? test);
  const file = failedTests.length === 0 ? shown?.place?.path.split("/").at(-1) : undefined;
  return [...tests, ...(file ? [file] : [])];
}

/** It matches the error as the log has it, since a rule is tried on lines. */
function ruleFor({ failures, evidence, category }: Remembered, summary: string): string | undefined {
  const lines = evidence
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
  const error = failures?.[0]?.error.slice(0, 100) ?? "";
  const line = lines.find((one) => one.includes(error.slice(0, 12))) ?? lines[0];
  if (!line) return undefined;
  const literal = error !== "" && line.includes(error) ? error : line.slice(0, 100);
  return stringify(
    { known: [{ matches: literal.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), category, summary }] },
    { lineWidth: 0 },
  ).trim();
}
