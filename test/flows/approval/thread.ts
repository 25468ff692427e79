import { LABELS, planAction } from "../../../src/core/plan.ts";
import { authorise } from "../../../src/flows/approval/authorise.ts";
import { postPlan } from "../../../src/flows/approval/plan-post.ts";
import { connectGitHub } from "../../../src/github/client.ts";
import { startGitHub } from "../../support/github/index.ts";

export const PROPOSAL = {
  playbook: "web",
  action: "restart",
  values: {},
  argv: ["restart", "web"],
  reason: "It hangs.",
};

/** A pull request on which a failed run and a plan have been shown. */
export async function thread({ planned = Date.now(), proposal = PROPOSAL } = {}) {
  const server = await startGitHub({ collaborators: { reader: "read", "helper[bot]": "write", colleague: "write" } });
  const github = connectGitHub(server.connection);
  const pull = server.addPull();
  const run = server.addRun({ pull });
  const commit = { executor: "action", sha: run.head_sha, branch: "feature", pull: pull.number };
  const plans = {
    action: planAction(proposal, "action", planned),
    rerun: { kind: "rerun", ...commit, workflow: "CI", runId: run.id, attempt: 1, runUrl: run.html_url },
    fix: { kind: "fix", ...commit, fork: false, summary: "The total is wrong." },
  };
  await postPlan(github, pull.number, plans.action);
  const [shown] = server.commentsOn(pull);
  const request = { via: "label", github, thread: pull.number, executor: "action" };
  return {
    ...{ server, github, pull, run, shown, plans, request },
    label: (kind, by?) => server.label(pull, LABELS[kind], { by }),
    decide: (kind, more?) =>
      authorise(plans[kind], { ...request, for: kind, shownAt: Date.parse(shown.created_at), ...more }),
    lastComment: () => server.commentsOn(pull).at(-1).body,
  };
}

export const push = ({ pull }) => Object.assign(pull.head, { sha: "b".repeat(40) });
