import { Hono } from "hono";
import { need } from "./access.ts";
import { checkBody, invalid, lookUp, page, refuse } from "./replies.ts";
import { BOT } from "./state.ts";
import { addPull, setState } from "./threads.ts";

export function pullRoutes(state) {
  const { git } = state;
  return new Hono()
    .use("/pulls/*", (c, next) => {
      need(c, "pull-requests");
      return next();
    })
    .get("/pulls", (c) => {
      const { state: wanted = "open", head, base } = c.req.query();
      const pulls = state.pulls
        .filter((pull) => wanted === "all" || pull.state === wanted)
        // GitHub ignores a head that does not name its owner.
        .filter((pull) => !head?.includes(":") || pull.head.label === head)
        .filter((pull) => !base || pull.base.ref === base);
      return page(c, pulls.reverse());
    })
    .post("/pulls", async (c) => {
      const { login: user } = c.get("caller");
      const { title, body, head, base, draft } = await c.req.json();
      const branch = head.replace(`${state.owner}:`, "");
      if (user === BOT && !state.settings.actionsMayCreatePulls) {
        refuse(403, "GitHub Actions is not permitted to create or approve pull requests.");
      }
      checkBody(body);
      for (const name of [branch, base]) if (!git.resolve(`refs/heads/${name}`)) invalid(`${name} is not a branch`);
      const label = `${state.owner}:${branch}`;
      if (state.pulls.some((pull) => pull.state === "open" && pull.head.label === label && pull.base.ref === base)) {
        invalid(`A pull request already exists for ${label}.`);
      }
      if (git.commits(`${base}..${branch}`).length === 0) invalid(`No commits between ${base} and ${branch}`);
      return c.json(addPull(state, { title, body, branch, base, draft, user }), 201);
    })
    .get("/pulls/:number", (c) => c.json(lookUp(c, state.pulls, "number")))
    .patch("/pulls/:number", async (c) => {
      const pull = lookUp(c, state.pulls, "number");
      const { title = pull.title, body = pull.body, state: to } = await c.req.json();
      checkBody(body);
      if (to) setState(state, pull, to, { by: c.get("caller").login });
      return c.json(Object.assign(pull, { title, body, updated_at: state.now() }));
    })
    .get("/pulls/:number/files", (c) => {
      const { files, base, head } = lookUp(c, state.pulls, "number");
      const isReal = git.resolve(base.sha) && git.resolve(head.sha);
      return page(c, files ?? (isReal ? git.changes(`${base.sha}...${head.sha}`) : []));
    })
    .get("/pulls/:number/reviews", (c) => page(c, lookUp(c, state.pulls, "number").reviews))
    .get("/pulls/:number/comments", (c) => page(c, lookUp(c, state.pulls, "number").lineComments))
    .get("/commits/:sha/pulls", (c) => {
      need(c, "pull-requests");
      // Like GitHub's, this list misses a fork's pull request until that is merged.
      const sha = c.req.param("sha");
      const pulls = state.pulls.filter(
        ({ head, merge_commit_sha }) => merge_commit_sha === sha || (head.sha === sha && !head.repo?.fork),
      );
      return page(c, pulls);
    });
}
