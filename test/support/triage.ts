import { createRunContext } from "../../src/core/run/context.ts";
import { noteGreenRun } from "../../src/flows/triage/green-run.ts";
import { triageRun } from "../../src/flows/triage/triage.ts";
import { connectGitHub } from "../../src/github/client.ts";
import { getRun } from "../../src/github/runs.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { jobLog, startGitHub } from "./github/index.ts";
import { scratch } from "./scratch.ts";

/** A job in which pytest reports these tests, each given with its error. */
export function pytestJob(tests, { name = "test", file = "tests/test_cart.py", hasEnded = true, ...fields } = {}) {
  const entries = Object.entries(tests);
  const details = entries.map(([test, error], at) => {
    const [kind, place] = error.startsWith("assert")
      ? ["AssertionError", `${file}:${10 + at}`]
      : [error.split(":")[0], "conftest.py:12"];
    return `_______ ${test} _______\n\nE       ${error}\n\n${place}: ${kind}`;
  });
  const summary = entries.map(([test, error]) => `FAILED ${file}::${test} - ${error.split("\n")[0]}`);
  const output = ["===== FAILURES =====", ...details, "===== short test summary info =====", ...summary];
  if (hasEnded) output.push(`===== ${entries.length} failed, 12 passed in 0.31s =====`);
  return { name, log: jobLog(output.join("\n"), { command: "pytest" }), ...fields };
}

export const tscJob = (errors, fields = {}) => ({
  name: "types",
  log: jobLog(errors.join("\n"), { command: "npx tsc" }),
  ...fields,
});

/** Triage with no model, in this process, which is many times cheaper than through the Action. */
export async function startTriage({ playbook = "on: { workflow_failure: }", ...options } = {}) {
  const github = await startGitHub(options);
  const cwd = scratch({ "ci-failure.yml": playbook });
  const newContext = () => createRunContext({ env: {}, cwd, models: { absent: "no model is set up" } });
  const playbooks = [await loadPlaybook("ci-failure.yml", newContext())];
  async function deliver({ id, run_attempt }, { post = true } = {}) {
    const client = connectGitHub(github.connection);
    const run = await getRun(client, id, run_attempt);
    const request = {
      github: client,
      repository: { defaultBranch: "main", isPrivate: false },
      run,
      post,
      playbooks,
      loadPlaybooks: async () => playbooks,
    };
    const { report } = await (run.conclusion === "success" ? noteGreenRun : triageRun)(newContext(), request);
    return { run, report, findings: report.findings };
  }
  return { github, playbooks, deliver, finish: (fields, how?) => deliver(github.addRun(fields), how) };
}

/** A post less its marker. */
export const textOf = ({ body }) => body.slice(body.indexOf("\n") + 1);

/** What a reader sees of it before opening any fold. */
export function unfolded(post) {
  const innermost = /<details>(?:(?!<details>).)*?<\/details>/s;
  let text = textOf(post);
  while (innermost.test(text)) text = text.replace(innermost, "");
  return text;
}
