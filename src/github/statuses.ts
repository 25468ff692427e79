import { oneLine } from "../core/report/inert.ts";
import type { GitHub } from "./client.ts";

/** GitHub refuses a longer description. */
const MAX_DESCRIPTION_CHARS = 140;

export interface CommitStatus {
  sha: string;
  context: string;
  state: "success" | "pending" | "failure" | "error";
  description: string;
  url: string;
}

export async function setStatus(github: GitHub, { sha, context, state, description, url }: CommitStatus) {
  await github.request("POST /repos/{owner}/{repo}/statuses/{sha}", {
    sha,
    context,
    state,
    // It also refuses characters that take four bytes.
    description: oneLine(description.replace(/[\u{10000}-\u{10ffff}]/gu, ""), MAX_DESCRIPTION_CHARS),
    target_url: url,
  });
}
