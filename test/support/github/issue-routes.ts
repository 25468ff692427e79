import { Hono } from "hono";
import { need } from "./access.ts";
import { asIssue } from "./events.ts";
import { checkBody, found, invalid, lookUp, page, refuse } from "./replies.ts";
import { account } from "./state.ts";
import { addComment, addIssue, defineLabel, findLabel, label, setState, threadOf, unlabel } from "./threads.ts";

export function issueRoutes(state) {
  /** Issues and pull requests share these routes, and each kind needs its own permission. */
  const enter = (c, issue = lookUp(c, state.issues, "number")) => ({
    issue,
    by: need(c, issue.pull_request ? "pull-requests" : "issues"),
  });
  const enterComment = (c) => {
    const comment = lookUp(c, state.comments);
    return { comment, ...enter(c, threadOf(state, comment.thread)) };
  };
  const within = (c, records) => {
    const { number } = enter(c).issue;
    return records.filter(({ thread }) => thread === number);
  };
  const react = async (c, by, subject) => {
    const reaction = { id: state.nextId(), user: account(by), content: (await c.req.json()).content, subject };
    state.reactions.push(reaction);
    return c.json(reaction, 201);
  };

  return new Hono()
    .get("/issues", (c) => {
      need(c, "issues", "pull-requests");
      const { state: wanted = "open", creator, labels } = c.req.query();
      const issues = state.issues
        .filter((issue) => wanted === "all" || issue.state === wanted)
        .filter((issue) => !creator || issue.user?.login.toLowerCase() === creator.toLowerCase())
        .filter((issue) => !labels || labels.split(",").every((name) => findLabel(issue.labels, name)));
      return page(c, sorted(c, issues, "desc").map(asIssue));
    })
    .post("/issues", async (c) => {
      const user = need(c, "issues");
      const { title, body, labels } = await c.req.json();
      if (!state.settings.hasIssues) refuse(410, "Issues has been disabled in this repository.");
      if (!title || title.length > 256) invalid("title is missing or too long (maximum is 256 characters)");
      checkBody(body);
      return c.json(addIssue(state, { title, body, labels, user }), 201);
    })
    .get("/issues/comments", (c) => {
      need(c, "issues", "pull-requests");
      return page(c, sorted(c, state.comments, "asc"));
    })
    .get("/issues/events", (c) => {
      need(c, "issues", "pull-requests");
      const events = state.issueEvents.map((event) => ({ ...event, issue: asIssue(threadOf(state, event.thread)) }));
      return page(c, events.reverse());
    })
    .get("/issues/comments/:id", (c) => c.json(enterComment(c).comment))
    .patch("/issues/comments/:id", async (c) => {
      const { comment } = enterComment(c);
      const { body } = await c.req.json();
      checkBody(body);
      return c.json(Object.assign(comment, { body, updated_at: state.now() }));
    })
    .delete("/issues/comments/:id", (c) => {
      const { comment, issue } = enterComment(c);
      state.comments.splice(state.comments.indexOf(comment), 1);
      issue.comments--;
      return c.body(null, 204);
    })
    .post("/issues/comments/:id/reactions", (c) => react(c, enterComment(c).by, Number(c.req.param("id"))))
    .post("/issues/:number/reactions", (c) => react(c, enter(c).by, enter(c).issue.id))
    .get("/issues/:number", (c) => c.json(asIssue(enter(c).issue)))
    .patch("/issues/:number", async (c) => {
      const { issue, by } = enter(c);
      const { title = issue.title, body = issue.body, labels, state: to, state_reason } = await c.req.json();
      checkBody(body);
      if (to) setState(state, issue, to, { by, reason: state_reason });
      if (labels) {
        for (const { name } of issue.labels) if (!labels.includes(name)) unlabel(state, issue, name, { by });
        for (const name of labels) label(state, issue, name, { by });
      }
      return c.json(asIssue(Object.assign(issue, { title, body, updated_at: state.now() })));
    })
    .get("/issues/:number/comments", (c) => page(c, changedSince(c, within(c, state.comments))))
    .post("/issues/:number/comments", async (c) => {
      const { issue, by } = enter(c);
      const { body } = await c.req.json();
      if (issue.locked) refuse(403, "Unable to create comment because issue is locked.");
      if (!body?.trim()) invalid("Body cannot be blank");
      checkBody(body);
      return c.json(addComment(state, issue, body, { user: by }), 201);
    })
    .get("/issues/:number/events", (c) => page(c, within(c, state.issueEvents)))
    .get("/issues/:number/labels", (c) => page(c, enter(c).issue.labels))
    .post("/issues/:number/labels", async (c) => {
      const { issue, by } = enter(c);
      for (const name of (await c.req.json()).labels) label(state, issue, name, { by });
      return c.json(issue.labels);
    })
    .delete("/issues/:number/labels/:name", (c) => {
      const { issue, by } = enter(c);
      return unlabel(state, issue, c.req.param("name"), { by })
        ? c.json(issue.labels)
        : refuse(404, "Label does not exist");
    })
    .use("/labels/*", (c, next) => {
      need(c, "issues", "pull-requests");
      return next();
    })
    .get("/labels", (c) => page(c, state.labels))
    .get("/labels/:name", (c) => c.json(found(findLabel(state.labels, c.req.param("name")))))
    .post("/labels", async (c) => {
      const wanted = await c.req.json();
      const errors = [{ resource: "Label", code: "already_exists", field: "name" }];
      if (findLabel(state.labels, wanted.name)) refuse(422, "Validation Failed", { errors });
      if (wanted.description?.length > 100) invalid("description is too long (maximum is 100 characters)");
      return c.json(defineLabel(state, wanted), 201);
    });
}

function changedSince(c, posts) {
  const since = c.req.query("since");
  return posts.filter((post) => !since || Date.parse(post.updated_at) >= Date.parse(since));
}

function sorted(c, posts, usualDirection) {
  const { sort, direction = usualDirection } = c.req.query();
  const key = sort === "updated" ? "updated_at" : "created_at";
  const rising = changedSince(c, posts).sort((a, b) => a[key].localeCompare(b[key]));
  return direction === "asc" ? rising : rising.reverse();
}
