import { Hono } from "hono";
import { need } from "./access.ts";
import { found, invalid, lookUp } from "./replies.ts";
import { account } from "./state.ts";

/** Check runs, commit statuses, assignees and a commit's archive. */
export function reportRoutes(state) {
  return new Hono()
    .post("/check-runs", async (c) => {
      need(c, "checks");
      const check = { id: state.nextId(), ...(await c.req.json()) };
      if (check.output?.annotations?.length > 50) invalid("No more than 50 annotations are allowed.");
      state.checkRuns.push(check);
      return c.json(check, 201);
    })
    .post("/statuses/:sha", async (c) => {
      need(c, "statuses");
      const status = { id: state.nextId(), sha: c.req.param("sha"), ...(await c.req.json()) };
      if (status.description?.length > 140) invalid("description is too long (maximum is 140 characters)");
      state.statuses.push(status);
      return c.json(status, 201);
    })
    .post("/issues/:number/assignees", async (c) => {
      need(c, "issues");
      const issue = lookUp(c, state.issues, "number");
      const added = (await c.req.json()).assignees.filter((login) => state.collaborators[login]).map(account);
      return c.json(Object.assign(issue, { assignees: [...(issue.assignees ?? []), ...added] }), 201);
    })
    .get("/zipball/:ref{.+}", (c) => {
      need(c, "contents");
      const sha = found(state.git.resolve(c.req.param("ref")));
      const zip = state.git.bytes([
        "archive",
        "--format=zip",
        `--prefix=${state.owner}-${state.name}-${sha.slice(0, 7)}/`,
        sha,
      ]);
      return c.body(zip, 200, { "content-type": "application/zip" });
    });
}
