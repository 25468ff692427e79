import * as z from "zod";
import { type GitHub, listAll, parseReply, unlessMissing } from "./client.ts";
import { Account } from "./posts.ts";

const IssueEvent = z
  .object({
    id: z.number(),
    event: z.string(),
    actor: Account,
    label: z.object({ name: z.string() }).nullish(),
    created_at: z.string(),
  })
  .transform(({ created_at, ...event }) => ({ ...event, createdAt: Date.parse(created_at) }));
export type LabelEvent = z.infer<typeof IssueEvent>;

/** By the permission API alone: `author_association` is wrong in both directions. */
export async function hasWriteAccess(github: GitHub, username: string): Promise<boolean> {
  const reply = await unlessMissing(
    github.request("GET /repos/{owner}/{repo}/collaborators/{username}/permission", { username }),
  );
  if (!reply) return false;
  const { permission } = parseReply(z.object({ permission: z.string() }), reply.data);
  return permission === "admin" || permission === "write";
}

export function isBot({ login, type }: Account): boolean {
  return type === "Bot" || login.endsWith("[bot]");
}

/** The event that put the label on the thread, if it is on it now. */
export async function findLabelling(github: GitHub, thread: number, label: string): Promise<LabelEvent | undefined> {
  const route = "GET /repos/{owner}/{repo}/issues/{issue_number}/events";
  const events = await listAll(github, route, { item: IssueEvent, issue_number: thread });
  const latest = events
    .filter(({ event, label: named }) => /^(un)?labeled$/.test(event) && named?.name.toLowerCase() === label)
    .sort((a, b) => a.id - b.id)
    .at(-1);
  return latest?.event === "labeled" ? latest : undefined;
}

export async function removeLabel(github: GitHub, thread: number, name: string): Promise<void> {
  await unlessMissing(
    github.request("DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}", { issue_number: thread, name }),
  );
}
