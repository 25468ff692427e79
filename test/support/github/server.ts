import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { addToken, tokenOf } from "./access.ts";
import { createApi } from "./api.ts";
import { eventsOf } from "./events.ts";
import { createFaults, matches } from "./faults.ts";
import { followBranch } from "./git-data-routes.ts";
import { addAttempt, addRun, addWorkflow } from "./runs.ts";
import { createState } from "./state.ts";
import {
  addComment,
  addIssue,
  addPull,
  addReview,
  defineLabel,
  label,
  setState,
  threadOf,
  unlabel,
} from "./threads.ts";

/** The stand-in, for use outside a test. Call `close()` when done. */
export async function serveGitHub(options = {}) {
  const servers = [await listen(), await listen()];
  const [url, storageUrl] = servers.map((server) => `http://127.0.0.1:${server.address().port}`);
  const state = createState(options, { url, storageUrl });
  const token = addToken(state, { login: options.login, permissions: options.permissions, token: options.token });
  if (options.files) state.git.commit(options.files, { message: "Start" });

  const requests = [];
  const violations = [];
  const faults = createFaults();
  const api = createApi(state, { app: options.app, complain: (text) => violations.push(text) });
  const { departures } = process.env.GITHUB_OPENAPI ? await import("./openapi.ts") : { departures: () => [] };

  async function handle(incoming, response) {
    const { method, headers } = incoming;
    const address = new URL(`http://${headers.host}${incoming.url}`);
    const bytes = await buffer(incoming);
    const request = describe(incoming, address, bytes);
    requests.push(request);
    if (/^\/(repos|user|app)\b/.test(request.path)) {
      violations.push(...departures(request).map((problem) => `${method} ${request.path}: ${problem}`));
    }
    const answer = () => api.fetch(new Request(address, { method, headers, body: bytes.length ? bytes : undefined }));
    const reply = await faults.apply(request, { answer, response });
    if (!reply) return;
    request.status = reply.status;
    const body = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(body);
  }
  for (const server of servers) {
    // A client that is killed halfway through a request is no fault of ours.
    const complain = (error) => error.code === "ECONNRESET" || violations.push(error.stack);
    server.on("request", (incoming, response) => handle(incoming, response).catch(complain));
  }

  const seeds = { addToken, addIssue, addPull, addComment, addReview, addRun, addAttempt, addWorkflow, defineLabel };
  const bound = Object.entries({ ...seeds, label, unlabel, setState }).map(([name, act]) => [
    name,
    act.bind(null, state),
  ]);
  return Object.assign(state, Object.fromEntries(bound), {
    token,
    env: { GITHUB_API_URL: url, GITHUB_TOKEN: token, GITHUB_REPOSITORY: state.repository },
    /** What connectGitHub takes. */
    connection: { repository: state.repository, baseUrl: url, token },
    cloneUrl: `${url}/${state.repository}.git`,
    events: eventsOf(state),
    requests,
    violations,
    sent: (pattern) => requests.filter((request) => matches(request, pattern)),
    writes: () => requests.filter(({ method, path }) => method !== "GET" && path.startsWith("/repos/")),
    commentsOn: (thread) => state.comments.filter((comment) => comment.thread === (thread.number ?? thread)),
    labelsOn: (thread) => threadOf(state, thread).labels.map(({ name }) => name),
    openIssues: () => state.issues.filter((issue) => issue.state === "open" && !issue.pull_request),
    commit(files, details = {}) {
      const sha = state.git.commit(files, details);
      followBranch(state, details.branch ?? state.defaultBranch, sha);
      return sha;
    },
    fail: faults.add,
    isAboutToHang: faults.isAboutToHang,
    heal: faults.clear,
    close() {
      for (const server of servers) server.close().closeAllConnections();
      state.git.remove();
    },
  });
}

async function listen() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return server;
}

function describe({ method, headers }, address, bytes) {
  return {
    method,
    path: decodeURIComponent(address.pathname),
    rawPath: address.pathname,
    query: Object.fromEntries(address.searchParams),
    headers,
    token: tokenOf(headers.authorization),
    body: bytes.length > 0 && headers["content-type"]?.includes("json") ? JSON.parse(bytes.toString()) : undefined,
  };
}
