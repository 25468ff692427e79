import { orWarn, type RunContext } from "../../core/run/context.ts";
import type { GitHub } from "../../github/client.ts";
import type { Issue } from "../../github/issues.ts";
import { listClaims } from "../approval/claims.ts";
import { findOwnDraft, listOwnDrafts, looksLikeDraft, type OwnDraft } from "../fix/ci/draft.ts";

const MAX_DRAFTS = 20;

/** The open draft that was made for the thread, or that is the thread. Most threads have none, and cost one request. */
export async function draftOf(github: GitHub, issue: Issue): Promise<OwnDraft | undefined> {
  const mayHaveOne =
    looksLikeDraft(issue.body) ||
    (await listClaims(github, issue.number)).some(({ state }) => "plan" in state && state.plan.kind === "fix");
  return mayHaveOne ? findOwnDraft(github, issue.number) : undefined;
}

/** GitHub may send no event when a run that a person approved ends, so every event looks for a result. */
export async function followDraftOf(context: RunContext, github: GitHub, issue: Issue): Promise<void> {
  const draft = await orWarn(context, "The fix's draft", draftOf(github, issue));
  if (draft) await follow(context, github, draft);
}

/** All of them, or that of one thread. Gives the addresses of the results that it posted. */
export async function followDrafts(context: RunContext, github: GitHub, only?: number): Promise<string[]> {
  const drafts = (await orWarn(context, "The drafts of fixes", listOwnDrafts(github))) ?? [];
  const urls = [];
  for (const draft of drafts.filter(({ thread }) => thread === (only ?? thread)).slice(0, MAX_DRAFTS)) {
    urls.push(await follow(context, github, draft));
  }
  return urls.filter((url) => url !== undefined);
}

async function follow(context: RunContext, github: GitHub, draft: OwnDraft) {
  const { followDraft } = await import("../fix/ci/follow-draft.ts");
  return orWarn(context, `The result of draft #${draft.post.number}`, followDraft(context, github, draft));
}
