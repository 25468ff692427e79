import * as z from "zod";
import { oneLine } from "../core/report/inert.ts";
import { type GitHub, listAll, parseReply } from "./client.ts";
import { type Draft, type PostKind, writePost } from "./marker.ts";
import { createOnce, type Marked, ownPosts, type Post, PostReply, toPost } from "./posts.ts";

const MAX_TITLE_CHARS = 200;
/** Of issues in any state, newest change first. A cause whose closed issue lies further back gets a new one. */
const RECENT_PAGES = 3;

/** An issue, or a pull request seen as one. */
export interface Issue extends Post {
  number: number;
  title: string;
  isOpen: boolean;
  /** It was closed as "not planned". */
  isDismissed: boolean;
  labels: string[];
  isPull: boolean;
}

export const Issue = PostReply.extend({
  number: z.number(),
  title: z.string().default(""),
  state: z.string(),
  state_reason: z.string().nullish(),
  labels: z.array(z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)])).default([]),
  pull_request: z.unknown().optional(),
}).transform(
  (issue): Issue => ({
    ...toPost(issue),
    number: issue.number,
    title: issue.title,
    isOpen: issue.state === "open",
    isDismissed: issue.state === "closed" && issue.state_reason === "not_planned",
    labels: issue.labels,
    isPull: Boolean(issue.pull_request),
  }),
);

export type OwnIssue<State> = Marked<State, Issue>;

export interface IssueDraft<State> extends Omit<Draft<State>, "key"> {
  /** A maintainer's title and labels stay. */
  title: string;
  /** The title that we last gave it. While it still has that one, it gets `title`. */
  formerTitle?: string;
  /** With `open: false`, an issue that is not there yet is created and closed at once, only to hold its state. */
  isPlaceholder?: boolean;
  /** Left out, the issue stays open or closed as it is. */
  open?: boolean;
}

export function listIssues(github: GitHub, query: Record<string, unknown>): Promise<Issue[]> {
  return listAll(github, "GET /repos/{owner}/{repo}/issues", { ...query, item: Issue });
}

export async function getIssue(github: GitHub, number: number): Promise<Issue> {
  return parseReply(
    Issue,
    (await github.request("GET /repos/{owner}/{repo}/issues/{issue_number}", { issue_number: number })).data,
  );
}

/** Found by author and marker, because search lags and a maintainer may remove a label. */
export async function listOwnIssues<State>(github: GitHub, kind: PostKind<State>): Promise<OwnIssue<State>[]> {
  return ownPosts(github, kind, await listOurIssues(github));
}

/** Those of every kind, for a caller that reads several kinds from one request. */
export async function listOurIssues(github: GitHub): Promise<Issue[]> {
  const creator = await github.login();
  const recent = await listIssues(github, { creator, state: "all", sort: "updated", maxPages: RECENT_PAGES });
  const older = recent.length < RECENT_PAGES * 100 ? [] : await listIssues(github, { creator, state: "open" });
  const issues = new Map([...recent, ...older].map((issue) => [issue.id, issue]));
  return [...issues.values()].filter((issue) => !issue.isPull);
}

/**
 * Keeps one issue up to date. `revise` gets what is there now, and gives undefined to leave it so. `known` is a list
 * that the caller has just read with `listOwnIssues`.
 */
export async function upsertIssue<State>(
  github: GitHub,
  { kind, key, known }: { kind: PostKind<State>; key: string; known?: OwnIssue<State>[] },
  revise: (current: OwnIssue<State> | undefined) => IssueDraft<State> | undefined,
): Promise<Issue | undefined> {
  const withKey = (issues: OwnIssue<State>[]) => issues.filter((issue) => issue.key === key);
  let [current, ...doubles] = withKey(known ?? (await listOwnIssues(github, kind)));
  // Left by a run that died between creating its issue and looking again.
  for (const double of doubles) if (current) await closeDuplicate(github, double.post, current.post);
  if (!current) {
    const draft = revise(undefined);
    if (!draft || (draft.open === false && !draft.isPlaceholder)) return undefined;
    const title = oneLine(draft.title, MAX_TITLE_CHARS);
    const request = { title, body: writePost(kind, { key, ...draft }) };
    const result = await createOnce(github, {
      create: async () => parseReply(Issue, (await github.request("POST /repos/{owner}/{repo}/issues", request)).data),
      listSame: async () => withKey(await listOwnIssues(github, kind)),
      withdraw: (post, winner) => closeDuplicate(github, post, winner),
    });
    if (result.kind === "created") return update(github, result.post, result.post.body, draft);
    current = result.winner;
  }
  const draft = revise(current);
  return draft ? update(github, current.post, writePost(kind, { key, ...draft }), draft) : current.post;
}

async function update(github: GitHub, issue: Issue, body: string, draft: IssueDraft<unknown>): Promise<Issue> {
  const isOpen = draft.open ?? issue.isOpen;
  const isOurTitle = draft.formerTitle !== undefined && issue.title === oneLine(draft.formerTitle, MAX_TITLE_CHARS);
  const title = isOurTitle ? oneLine(draft.title, MAX_TITLE_CHARS) : issue.title;
  if (body === issue.body && isOpen === issue.isOpen && title === issue.title) return issue;
  const state = isOpen ? "open" : "closed";
  const change = { body, ...(isOpen !== issue.isOpen && { state }), ...(title !== issue.title && { title }) };
  await github.request("PATCH /repos/{owner}/{repo}/issues/{issue_number}", { issue_number: issue.number, ...change });
  return { ...issue, body, title, isOpen };
}

/** An issue cannot be deleted. Without its marker it is no longer ours to update. */
async function closeDuplicate(github: GitHub, double: Issue, winner: Issue): Promise<void> {
  await github.request("PATCH /repos/{owner}/{repo}/issues/{issue_number}", {
    issue_number: double.number,
    body: `Duplicate of #${winner.number}.`,
    state: "closed",
    state_reason: "not_planned",
  });
}
