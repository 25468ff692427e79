// Writes what a release leaves behind, with that release's own dist. The compatibility test shares the setting.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { stepEnvironment } from "./action.ts";
import { failingJob } from "./ci.ts";
import { serveGitHub } from "./github/server.ts";

export const fixture = (release, name) =>
  fileURLToPath(new URL(`../fixtures/release-${release}/${name}`, import.meta.url));
export const WRITTEN_AT = Date.parse("2026-01-05T09:00:00Z");
export const EXPLANATION = "The worker is stuck.";
export const PLAYBOOK = readFileSync(fixture("0d5064e", "web.yml"), "utf8");
export const REPOSITORY = { settings: { private: true }, files: { ".github/agent-reach/web.yml": PLAYBOOK } };
export const failedRun = (sha, pull?) => ({ sha: sha.repeat(40), pull, jobs: [failingJob()] });

/** Sets the stand-in's clock to `time`, from where it runs on. Gives the environment that does so for a process. */
export function setClock(github, time) {
  const shift = time - Date.now();
  let second = 0;
  github.now = () => {
    second = Math.max(second + 1, Math.floor((Date.now() + shift) / 1000));
    return new Date(second * 1000).toISOString().replace(".000", "");
  };
  const module = `const Real = Date, now = () => Real.now() + ${shift};
    globalThis.Date = new Proxy(Real, {
      get: (target, key) => (key === "now" ? now : target[key]),
      construct: (target, values, kind) => Reflect.construct(target, values.length ? values : [now()], kind),
    });`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(module)}` };
}

/** Two in one: a chat that is down or up, and a model that makes one call, if given one, and then explains. */
async function serveChatAndModel({ call, isChatDown, hasNoModel, line = 1 }) {
  const turns = call
    ? [{ tool_calls: [{ id: "1", type: "function", function: { name: call, arguments: "{}" } }] }]
    : [];
  const evidence = [{ source: "s1", line }];
  const answer = { reasoning: "The lines say so.", evidence, summary: EXPLANATION, category: "test", nextSteps: [] };
  const server = createServer(async (request, response) => {
    await text(request);
    if (request.url === "/hook") return response.writeHead(isChatDown ? 503 : 200).end("{}");
    const message = { role: "assistant", ...(turns.shift() ?? { content: JSON.stringify(answer) }) };
    const usage = { prompt_tokens: 1000, completion_tokens: 50 };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ choices: [{ finish_reason: "stop", message }], usage }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  const model = hasNoModel ? {} : { OPENAI_BASE_URL: `${url}/v1`, AGENT_REACH_MODEL: "scripted" };
  const env = { HOOK: `${url}/hook`, ...model };
  return { env, close: () => server.close().closeAllConnections() };
}

/** Plays `scene` with the release, and keeps its posts as NAME.json. */
export async function writeFixture({ release, dist }, name, options, scene) {
  const cwd = mkdtempSync(join(tmpdir(), "agent-reach-"));
  writeFileSync(join(cwd, "depth"), "500\n");
  writeFileSync(join(cwd, "web.yml"), PLAYBOOK);
  const [github, others] = [await serveGitHub(REPOSITORY), await serveChatAndModel(options)];
  const shared = { ...others.env, ...setClock(github, WRITTEN_AT) };
  const own = { PATH: process.env.PATH, AGENT_REACH_STATE_DIR: cwd, AGENT_REACH_MACHINE: "web-1" };
  const run = (entry, args, env) =>
    execa(process.execPath, [resolve(dist, entry), ...args], { cwd, env, extendEnv: false, reject: false });
  const dump = () => execFileSync("sqlite3", [join(cwd, "state.db"), ".dump"]);
  await scene({
    github,
    cli: (...args) => run("cli.js", args, { ...own, ...github.env, ...shared }),
    action: (event, inputs?) =>
      run("action.js", [], stepEnvironment({ github, ...event, inputs, env: shared, workspace: cwd, temp: cwd })),
    keepDatabase: () => writeFileSync(fixture(release, `${name}.sql`), dump()),
    keepFile: (file) => copyFileSync(join(cwd, file), fixture(release, file)),
  });
  const post = ({ id, user, body, created_at, updated_at }) => ({ id, user: user.login, body, created_at, updated_at });
  const issues = github.issues
    .filter((issue) => !issue.pull_request)
    .map((issue) => {
      const { number, title, state, state_reason } = issue;
      return { number, title, state, state_reason, labels: github.labelsOn(issue), ...post(issue) };
    });
  const comments = github.comments.map((comment) => ({ thread: comment.thread, ...post(comment) }));
  if (issues.length + comments.length > 0) {
    writeFileSync(fixture(release, `${name}.json`), `${JSON.stringify({ issues, comments }, null, 2)}\n`);
  }
  github.close();
  others.close();
  rmSync(cwd, { recursive: true });
}

/** What every release can write. */
export async function writeCommonFixtures(build) {
  const inAction = ({ github, action }) => action(github.events.schedule(), { playbook: "web" });
  const onHost = ({ cli, keepDatabase }) => cli("patrol", "web.yml").then(keepDatabase);
  await writeFixture(build, "incident", { isChatDown: true }, onHost);
  await writeFixture(build, "host-plan", { call: "propose_flush" }, onHost);
  await writeFixture(build, "patrol", {}, inAction);
  await writeFixture(build, "action-plan", { call: "propose_flush" }, inAction);
  await writeFixture(build, "cause", { line: 7 }, ({ github, action }) =>
    action(github.events.workflowRun(github.addRun(failedRun("a")))),
  );
  await writeFixture(build, "pull", { line: 7 }, ({ github, action }) => {
    const pull = github.addPull({ sha: "a".repeat(40) });
    return action(github.events.workflowRun(github.addRun(failedRun("a", pull))));
  });
  await writeFixture(build, "record", { call: "depth" }, async ({ cli, keepFile }) => {
    await cli("ask", "How deep is the queue?", "--playbook", "web.yml", "--record", "record.jsonl");
    keepFile("record.jsonl");
  });
}
