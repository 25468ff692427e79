import * as z from "zod";
import { type GitHub, parseReply } from "./client.ts";
import { Issue } from "./issues.ts";

/** This repository's issues and pull requests that hold any of the words. GitHub allows five operators in a query. */
export async function searchIssues(github: GitHub, words: string[]): Promise<Issue[]> {
  // Nothing but letters and digits, so that no word can be a qualifier that names another repository.
  const terms = words.slice(0, 5).map((word) => `"${word.replace(/[^\p{L}\d_]/gu, "").slice(0, 40)}"`);
  const found = await Promise.all(
    ["issue", "pull-request"].map(async (kind) => {
      const q = `repo:${github.fullName} is:${kind} ${terms.join(" OR ")}`;
      const { data } = await github.request("GET /search/issues", {
        q,
        per_page: 30,
        owner: undefined,
        repo: undefined,
      });
      return parseReply(z.object({ items: z.array(Issue) }), data).items;
    }),
  );
  return found.flat().filter(({ url }) => url.toLowerCase().includes(`/${github.fullName.toLowerCase()}/`));
}
