import * as z from "zod";
import { clip, inertMarkdown, markdownLink } from "../../../core/report/inert.ts";
import { paragraphs, renderFact } from "../../../core/report/markdown.ts";
import { shortSha } from "../../../core/report/phrases.ts";
import type { Fact } from "../../../core/report/report.ts";
import type { GitHub } from "../../../github/client.ts";
import { commentOnce, listOwnComments } from "../../../github/comments.ts";
import type { Draft, PostKind } from "../../../github/marker.ts";
import { linkToRun } from "../../../github/runs.ts";
import type { Blame } from "../judge/blame.ts";

/** The issue of the failure that the comment names. */
const Told = z.object({ issue: z.number().optional() });
type Told = z.infer<typeof Told>;

const KIND: PostKind<Told> = { name: "culprit", state: Told };

export interface CulpritComment {
  thread: number;
  draft: Draft<Told>;
}

/** Only a confirmed culprit's pull request is told. One key serves for all causes and workflows, so it is told once. */
export function planCulpritComment(
  blame: Blame | undefined,
  { headline, issue }: { headline: string; issue: { number: number; url: string } },
): CulpritComment | undefined {
  if (blame?.kind !== "culprit" || !blame.culprit.pull) return undefined;
  const { culprit, failed, parentPassed } = blame;
  const at = (run: typeof failed) => `${shortSha(run.sha)} (${markdownLink(linkToRun(run).text, run.url)})`;
  const text = paragraphs([
    `**This change broke ${inertMarkdown(failed.name)} on ${inertMarkdown(failed.branch ?? "its base")}.** It fails at ${at(failed)}, and passed at its parent, ${at(parentPassed)}.`,
    inertMarkdown(clip(headline, 300)),
    `The report is in ${markdownLink(`issue ${issue.number}`, issue.url)}.`,
  ]);
  return {
    thread: blame.culprit.pull.number,
    draft: { key: culprit.commit.sha, state: { issue: issue.number }, text },
  };
}

export function tellCulprit(github: GitHub, { thread, draft }: CulpritComment) {
  return commentOnce(github, { thread, kind: KIND }, draft);
}

export interface Retraction {
  thread: number;
  issue: { number: number; url: string };
  /** What showed the failure to be a flake. */
  flake: Fact;
}

/** A new comment, since an edit would notify nobody. A pull request that was told of another failure gets none. */
export async function retractBlame(github: GitHub, { thread, issue, flake }: Retraction): Promise<void> {
  const place = { thread, kind: KIND };
  if (!(await listOwnComments(github, place)).some(({ state }) => state.issue === issue.number)) return;
  const text = paragraphs([
    `**Correction: that failure is flaky,** so it does not show that this change broke anything.`,
    renderFact(flake),
    `The report is in ${markdownLink(`issue ${issue.number}`, issue.url)}.`,
  ]);
  await commentOnce(github, place, { key: `flaky:${issue.number}`, state: {}, text });
}
