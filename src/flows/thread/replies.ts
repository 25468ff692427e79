import * as z from "zod";
import { LABELS } from "../../core/plan.ts";
import { codeSpan, inertMarkdown } from "../../core/report/inert.ts";
import { paragraphs } from "../../core/report/markdown.ts";
import type { GitHub } from "../../github/client.ts";
import { commentOnce, listOwnComments } from "../../github/comments.ts";
import type { PostKind } from "../../github/marker.ts";
import type { Post } from "../../github/posts.ts";
import type { Playbook } from "../../playbook/playbook.ts";

const REPLY: PostKind<object> = { name: "reply", state: z.object({}) };

/** One reply for each request, however often it is delivered. */
export function reply(github: GitHub, thread: number, request: Post, text: string): Promise<Post> {
  return commentOnce(github, { thread, kind: REPLY }, { key: String(request.id), state: {}, text });
}

export async function findReply(github: GitHub, thread: number, request: Post): Promise<Post | undefined> {
  return (await listOwnComments(github, { thread, kind: REPLY }, String(request.id)))[0]?.post;
}

export const FIX_NEEDS_LABEL =
  `A fix writes to the repository, so it takes a label and not a comment. Someone with write access adds ` +
  `\`${LABELS.fix}\`, which authorises one draft pull request for the commit that was reported.`;

export const GUIDANCE_KEPT = `That is kept as guidance for the next fix of this thread. ${FIX_NEEDS_LABEL}`;

export const RERUN_NEEDS_LABEL =
  `A rerun spends the repository's minutes, so it takes a label and not a comment. Someone with write access adds ` +
  `\`${LABELS.rerun}\`, which reruns the failed jobs of the commit that was reported, once.`;

export function helpFor(playbooks: Playbook[]): string {
  const listed = playbooks
    .slice(0, 30)
    .map(({ name, description }) => `- ${codeSpan(name)}: ${inertMarkdown(description.slice(0, 200))}`);
  return paragraphs([
    [
      "| Comment or label | What happens |",
      "|---|---|",
      "| `/agent <question>` | An answer that quotes its evidence |",
      "| `/agent triage` | A fresh diagnosis of this thread's failed runs; on a bug report, where it points and issues like it |",
      "| `/agent fix <how>` | Your guidance is kept for the next fix |",
      "| `/agent correct <text>` | Your explanation of a failure stays with its cause |",
      "| `/agent quarantine <test>` | That test's known error blocks no merge, until `/agent unquarantine <test>` or a quiet week |",
      "| `/agent run <playbook> [question]` | That playbook's checks, or its answer to the question |",
      `| Label \`${LABELS.rerun}\` | One rerun of the failed jobs |`,
      `| Label \`${LABELS.fix}\` | A draft pull request with a fix, proven or for your CI to judge |`,
      `| Label \`${LABELS.action}\` | The command proposed in this thread, once |`,
    ].join("\n"),
    listed.length > 0 && `**Playbooks**\n${listed.join("\n")}`,
    "All of these take write access.",
  ]);
}
