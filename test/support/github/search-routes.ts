import { Hono } from "hono";
import { asIssue } from "./events.ts";
import { invalid } from "./replies.ts";

/** Only the form that we send: a repository, a kind, and quoted words of which any may match. */
export function searchRoutes(state) {
  return new Hono().get("/issues", (c) => {
    const [, repository, kind, terms] =
      c.req.query("q").match(/^repo:(\S+) is:(issue|pull-request) (.+)$/) ?? invalid("q");
    const words = terms.split(" OR ").map((term) => JSON.parse(term));
    const items = state.issues
      .filter((issue) => repository === state.repository && Boolean(issue.pull_request) === (kind !== "issue"))
      .filter(({ title, body }) => words.some((word) => `${title} ${body}`.toLowerCase().includes(word)));
    return c.json({ total_count: items.length, items: items.slice(0, 30).map(asIssue) });
  });
}
