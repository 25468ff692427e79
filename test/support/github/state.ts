import { createHash } from "node:crypto";
import { lazyRepository } from "./git.ts";

export const BOT = "github-actions[bot]";

/** Everything the stand-in stores. Records have the form of GitHub's replies, and a test may change them in place. */
export function createState({ repository = "acme/app", defaultBranch = "main", collaborators, ...options }, origins) {
  const [owner, name] = repository.split("/");
  let lastId = 1000;
  let clock = 0;
  const state = {
    ...origins,
    repository,
    owner,
    name,
    defaultBranch,
    web: `https://github.com/${repository}`,
    settings: { private: false, hasIssues: true, actionsMayCreatePulls: true, ...options.settings },
    collaborators: { maintainer: "write", triager: "triage", ...collaborators },
    tokens: new Map(),
    /** Pull requests are here too, as they are in GitHub's list. */
    issues: [],
    pulls: [],
    comments: [],
    issueEvents: [],
    labels: [],
    reactions: [],
    workflows: [],
    /** One record for each attempt. */
    runs: [],
    jobs: [],
    artifacts: [],
    reruns: [],
    checkRuns: [],
    statuses: [],
    git: lazyRepository(defaultBranch),
    nextId: () => ++lastId,
    /** GitHub counts whole seconds. Each reading is a later one here, so that the order of events shows. */
    now() {
      clock = Math.max(clock + 1, Math.floor(Date.now() / 1000));
      return new Date(clock * 1000).toISOString().replace(".000", "");
    },
    /** The commit at the tip of a branch: a real one if the repository has it, else that of its latest run. */
    headOf(branch) {
      const isOn = (run) => run.head_branch === branch && run.head_repository?.full_name === repository;
      return state.git.resolve(`refs/heads/${branch}`) ?? state.runs.findLast(isOn)?.head_sha ?? fakeSha(branch);
    },
  };
  return state;
}

export function fakeSha(text) {
  return createHash("sha1").update(text).digest("hex");
}

export function account(login) {
  const id = login === BOT ? 41898282 : Number.parseInt(fakeSha(login).slice(0, 6), 16);
  return { login, id, type: login.endsWith("[bot]") ? "Bot" : "User" };
}

export function repositoryOf(state, owner = state.owner) {
  const full_name = `${owner}/${state.name}`;
  return {
    id: account(full_name).id,
    name: state.name,
    full_name,
    owner: account(owner),
    fork: owner !== state.owner,
    private: state.settings.private,
    has_issues: state.settings.hasIssues,
    default_branch: state.defaultBranch,
    html_url: `https://github.com/${full_name}`,
    clone_url: `${state.url}/${full_name}.git`,
  };
}

/** Adds fields that a test can read and change, and that no reply shows. */
export function withHidden(record, fields) {
  for (const [key, value] of Object.entries(fields)) Object.defineProperty(record, key, { value, writable: true });
  return record;
}
