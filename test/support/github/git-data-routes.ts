import { join } from "node:path";
import { Hono } from "hono";
import { need } from "./access.ts";
import { encoded } from "./content-routes.ts";
import { signedAs } from "./git.ts";
import { found, refuse } from "./replies.ts";
import { BOT } from "./state.ts";

export function gitDataRoutes(state) {
  const { git } = state;
  const object = (name, type) => git.resolve(name, type) ?? refuse(422, `${name} is not a valid ${type}`);
  const writeBlob = (input) => git.run(["hash-object", "-w", "--stdin"], { input });
  const showRef = (ref) => ({ ref, object: { type: "commit", sha: found(git.resolve(ref)) } });
  const showCommit = (id) => {
    const [{ sha, commit, parents }] = git.commits("-1", id);
    return { sha, ...commit, parents, html_url: `${state.web}/commit/${sha}` };
  };
  const moveRef = (c, ref, sha) => {
    const touched = git.run(["log", "--format=", "--name-only", object(sha, "commit"), "--not", "--all"]);
    if (c.get("caller").login === BOT && /^\.github\/workflows\//m.test(touched)) {
      refuse(403, "Resource not accessible by integration");
    }
    if (git.attempt(["update-ref", ref, sha]) === undefined) refuse(422, `${ref} is not a valid ref name.`);
    followBranch(state, ref.replace("refs/heads/", ""), sha);
    return showRef(ref);
  };

  return new Hono()
    .use((c, next) => {
      need(c, "contents");
      return next();
    })
    .post("/blobs", async (c) => {
      const { content, encoding = "utf-8" } = await c.req.json();
      return c.json({ sha: writeBlob(Buffer.from(content, encoding)) }, 201);
    })
    .get("/blobs/:sha", (c) => {
      const sha = found(git.resolve(c.req.param("sha"), "blob"));
      const bytes = git.bytes(["cat-file", "blob", sha]);
      return c.json({ sha, size: bytes.length, ...encoded(bytes) });
    })
    .post("/trees", async (c) => {
      const { base_tree, tree } = await c.req.json();
      const env = { GIT_INDEX_FILE: join(git.folder, `index-${state.nextId()}`) };
      // As on GitHub, without base_tree every other file is gone.
      git.run(["read-tree", base_tree ? object(base_tree, "tree") : "--empty"], { env });
      const lines = tree.map(({ path, mode, sha, content }) => {
        if (sha === null) return `0 ${"0".repeat(40)}\t${path}\0`;
        return `${mode} ${sha ? object(sha, "blob") : writeBlob(content)}\t${path}\0`;
      });
      git.run(["update-index", "-z", "--index-info"], { env, input: lines.join("") });
      const sha = git.run(["write-tree"], { env });
      return c.json({ sha, tree: git.entries(sha), truncated: false }, 201);
    })
    .get("/trees/:name", (c) => {
      const sha = found(git.resolve(c.req.param("name"), "tree"));
      return c.json({ sha, tree: git.entries(...(c.req.query("recursive") ? ["-rt"] : []), sha), truncated: false });
    })
    .post("/commits", async (c) => {
      const { login } = c.get("caller");
      const { message, tree, parents = [], author = { name: login, email: "bot@example.com" } } = await c.req.json();
      const args = ["commit-tree", object(tree, "tree"), ...parents.flatMap((sha) => ["-p", object(sha, "commit")])];
      return c.json(showCommit(git.run(args, { input: message, env: signedAs(author) })), 201);
    })
    .get("/commits/:sha", (c) => c.json(showCommit(found(git.resolve(c.req.param("sha"))))))
    .get("/ref/:name{.+}", (c) => c.json(showRef(`refs/${c.req.param("name")}`)))
    .get("/matching-refs/:name{.+}", (c) => {
      const refs = git.attempt(["for-each-ref", "--format=%(refname)"])?.split("\n") ?? [];
      return c.json(refs.filter((ref) => ref.startsWith(`refs/${c.req.param("name")}`)).map(showRef));
    })
    .post("/refs", async (c) => {
      const { ref, sha } = await c.req.json();
      if (!/^refs\/.+\/./.test(ref))
        refuse(422, "Reference name must start with 'refs' and have at least two slashes.");
      if (git.resolve(ref)) refuse(422, "Reference already exists");
      return c.json(moveRef(c, ref, sha), 201);
    })
    .on(["PATCH", "DELETE"], "/refs/:name{.+}", async (c) => {
      const ref = `refs/${c.req.param("name")}`;
      if (!git.resolve(ref)) refuse(422, "Reference does not exist");
      if (c.req.method === "DELETE") {
        git.run(["update-ref", "-d", ref]);
        return c.body(null, 204);
      }
      const { sha, force } = await c.req.json();
      const isForward = git.attempt(["merge-base", "--is-ancestor", ref, sha]) !== undefined;
      return isForward || force ? c.json(moveRef(c, ref, sha)) : refuse(422, "Update is not a fast forward");
    });
}

/** An open pull request follows its branch. */
export function followBranch(state, branch, sha) {
  for (const pull of state.pulls) {
    if (pull.state !== "open" || pull.head.label !== `${state.owner}:${branch}`) continue;
    pull.head = { ...pull.head, sha };
    state.git.run(["update-ref", `refs/pull/${pull.number}/head`, sha]);
  }
}
