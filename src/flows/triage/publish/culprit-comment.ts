import * as z from "zod";
import { clip, inertMarkdown, markdownLink } from "../../../core/report/inert.ts";
import { paragraphs } from "../../../core/report/markdown.ts";
import { shortSha } from "../../../core/report/phrases.ts";
import type { GitHub } from "../../../github/client.ts";
import { commentOnce } from "../../../github/comments.ts";
import type { Draft, PostKind } from "../../../github/marker.ts";
import { linkToRun } from "../../../github/runs.ts";
import type { Blame } from "../judge/blame.ts";

const KIND: PostKind<object> = { name: "culprit", state: z.object({}) };

export interface CulpritComment {
  thread: number;
  draft: Draft<object>;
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
    `The report is in ${markdownLink(`issue ${issue.number}`, issue.url)}, which also says if it turns out to be flaky.`,
  ]);
  return { thread: blame.culprit.pull.number, draft: { key: culprit.commit.sha, state: {}, text } };
}

export function tellCulprit(github: GitHub, { thread, draft }: CulpritComment) {
  return commentOnce(github, { thread, kind: KIND }, draft);
}
