import { basename } from "node:path";
import { gunzipSync } from "node:zlib";
import { Hono } from "hono";
import { need, permissionOf } from "./access.ts";
import { found, page, refuse } from "./replies.ts";
import { repositoryOf } from "./state.ts";

const MAX_CONTENT_BYTES = 1024 * 1024;

export function contentRoutes(state) {
  const { git } = state;
  const linked = (commit) => ({ ...commit, html_url: `${state.web}/commit/${commit.sha}` });
  const readable = (c, next) => {
    need(c, "contents");
    return next();
  };
  const describe = ({ path, type, mode, sha, size }) => {
    const kind = type === "tree" ? "dir" : mode === "120000" ? "symlink" : "file";
    return { name: basename(path), path, sha, size, type: kind };
  };

  return new Hono()
    .get("/", (c) => {
      const login = c.get("caller")?.login;
      const { permission } = permissionOf(state, login ?? "");
      // For an installation's token GitHub says false to all of these, whatever it may do.
      const permissions = {
        admin: permission === "admin",
        push: ["admin", "write"].includes(permission),
        pull: !login?.endsWith("[bot]"),
      };
      return c.json({ ...repositoryOf(state), permissions: login && permissions });
    })
    .get("/collaborators/:login/permission", (c) => {
      if (!c.get("caller")) refuse(401, "Requires authentication");
      return c.json(permissionOf(state, c.req.param("login")));
    })
    .on("GET", ["/contents", "/contents/", "/contents/:path{.+}"], readable, (c) => {
      const path = (c.req.param("path") ?? "").replace(/\/$/, "");
      const commit = found(git.resolve(c.req.query("ref") ?? state.defaultBranch));
      const entry = path ? found(git.entries(commit, "--", path)[0]) : { type: "tree" };
      if (entry.type === "tree") return c.json(git.entries(commit, ...(path ? ["--", `${path}/`] : [])).map(describe));
      const bytes = git.bytes(["cat-file", "blob", entry.sha]);
      if (c.req.header("accept")?.includes("raw")) return c.body(bytes, 200, { "content-type": "text/plain" });
      return c.json({ ...describe(entry), ...(entry.size > MAX_CONTENT_BYTES ? WITHHELD : encoded(bytes)) });
    })
    .get("/branches/:name{.+}", readable, (c) => {
      const name = c.req.param("name");
      const ownPull = state.pulls.findLast(({ head }) => head.label === `${state.owner}:${name}`);
      const isImagined = name === state.defaultBranch || state.runs.some((run) => run.head_branch === name);
      const sha = git.resolve(`refs/heads/${name}`) ?? ownPull?.head.sha ?? (isImagined && state.headOf(name));
      return sha ? c.json({ name, commit: { sha }, protected: false }) : refuse(404, "Branch not found");
    })
    .get("/compare/:range{.+}", readable, (c) => {
      const range = c.req.param("range");
      const html_url = `${state.web}/compare/${range}`;
      // Without a repository the commits of runs are made up, and nothing lies between them.
      if (!git.exists) return c.json({ html_url, status: "identical", total_commits: 0, commits: [], files: [] });
      const [base, head] = range.split("...").map((name) => found(git.resolve(name)));
      const commits = git.commits(`${base}..${head}`).map(linked);
      const [ahead_by, behind_by] = [commits.length, git.commits(`${head}..${base}`).length];
      return c.json({
        html_url,
        status: ahead_by ? (behind_by ? "diverged" : "ahead") : behind_by ? "behind" : "identical",
        ahead_by,
        behind_by,
        total_commits: ahead_by,
        merge_base_commit: { sha: git.run(["merge-base", base, head]) },
        commits: commits.slice(-250),
        files: git.changes(`${base}...${head}`).slice(0, 300),
      });
    })
    .get("/commits", readable, (c) => {
      const tip = found(git.resolve(c.req.query("sha") ?? state.defaultBranch));
      return page(
        c,
        git
          .commits(tip, "--", ...(c.req.queries("path") ?? []))
          .map(linked)
          .reverse(),
      );
    })
    .get("/commits/:ref", readable, (c) => {
      const sha = git.resolve(c.req.param("ref")) ?? refuse(422, `No commit found for SHA: ${c.req.param("ref")}`);
      const [commit] = git.commits("-1", sha);
      const before = commit.parents[0]?.sha ?? git.run(["mktree"], { input: "" });
      return c.json({ ...linked(commit), files: git.changes(`${before}..${sha}`) });
    });
}

const WITHHELD = { encoding: "none", content: "" };

export function encoded(bytes) {
  return { encoding: "base64", content: bytes.toString("base64").replace(/.{60}/g, "$&\n") };
}

/** Git's own protocol over HTTP, for fetching only. */
export function fetchRoutes({ git }) {
  const uploadPack = (c, flags, input?) =>
    git.bytes(["-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--stateless-rpc", ...flags, git.folder], {
      input,
      env: { GIT_PROTOCOL: c.req.header("git-protocol") ?? "" },
    });
  return new Hono()
    .get("/info/refs", (c) => {
      need(c, "contents");
      if (c.req.query("service") !== "git-upload-pack") refuse(403, "The stand-in takes no push.");
      const body = Buffer.concat([
        Buffer.from("001e# service=git-upload-pack\n0000"),
        uploadPack(c, ["--advertise-refs"]),
      ]);
      return c.body(body, 200, { "content-type": "application/x-git-upload-pack-advertisement" });
    })
    .post("/git-upload-pack", async (c) => {
      const sent = Buffer.from(await c.req.arrayBuffer());
      const input = c.req.header("content-encoding") === "gzip" ? gunzipSync(sent) : sent;
      return c.body(uploadPack(c, [], input), 200, { "content-type": "application/x-git-upload-pack-result" });
    });
}
