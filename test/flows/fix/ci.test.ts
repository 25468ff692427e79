import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { textSource } from "../../../src/core/evidence/source.ts";
import { judgeJob } from "../../../src/flows/fix/ci/judge-job.ts";
import { whyNotRun } from "../../../src/flows/fix/workflows/triggers.ts";
import { readWorkflows } from "../../../src/flows/fix/workflows/workflow.ts";
import { analyseLog } from "../../../src/logs/analyse.ts";

it.each([
  ["pull_request", {}, undefined],
  ["push", {}, "does not run on pull requests"],
  ["push", { pushed: ["src/a.js"] }, undefined],
  [{ push: { branches: ["main"] } }, { pushed: ["src/a.js"] }, "does not run on pull requests"],
  [{ push: { tags: ["v*"] } }, { pushed: ["src/a.js"] }, "does not run on pull requests"],
  [["pull_request_target"], {}, "does not run on pull requests"],
  [{ pull_request: { branches: ["main"] } }, {}, "into feature/a"],
  [{ pull_request: { branches: ["*"] } }, {}, "into feature/a"],
  [{ pull_request: { branches: ["**", "!feature/**", "feature/a"] } }, {}, undefined],
  [{ pull_request: { branches: ["v[0-9]+.x"] } }, { base: "v12.x" }, undefined],
  [{ pull_request: { "branches-ignore": "feature/*" } }, {}, "into feature/a"],
  [{ pull_request: { paths: ["api/**"] } }, {}, "path filters"],
  [{ pull_request: { paths: ["**.js"] } }, {}, undefined],
  [{ pull_request: { paths: ["**/src/*.jsx?"] } }, {}, undefined],
  [{ pull_request: { "paths-ignore": ["src/**"] } }, { files: ["src/a.js", "b.js"] }, undefined],
  [{ pull_request: { types: ["labeled"] } }, {}, "is opened"],
  [{ pull_request: { types: ["opened"] } }, { action: "synchronize" }, "pushed to"],
  ["pull_request", { if: "github.event.pull_request.draft == false" }, "skips the job test"],
  ["pull_request", { if: "github.actor != 'a'" }, undefined],
])("a workflow on %j, with %j, is kept from a draft by: %s", async (on, { if: condition, ...changes }, why) => {
  const text = stringify({ on, jobs: { test: { if: condition } } });
  const { workflows } = await readWorkflows({ list: async () => ["ci.yml"], read: async () => text });
  const draft = {
    base: "feature/a",
    branch: "agent-reach/fix-1-ci",
    files: ["src/a.js"],
    action: "opened",
    ...changes,
  };
  expect(whyNotRun(workflows[0], ["test"], draft)).toEqual(why && expect.stringContaining(why));
});

describe("a job on the draft", () => {
  const pytest = (failed, { stopped = false } = {}) =>
    analyseLog(
      textSource(
        "log",
        [
          "=========================== short test summary info ============================",
          ...failed.map((name) => `FAILED t.py::test_${name} - assert ${name} == 0`),
          ...(stopped ? ["!!!!!!!!!!!!!!!!!!!!!!!!!! stopping after 1 failures !!!!!!!!!!!!!!!!!!!!!!!!!!!"] : []),
          `========================= ${failed.length} failed, 1 passed in 0.02s ==========================`,
        ].join("\n"),
      ),
    );
  const job = (conclusion, step = conclusion) => ({ conclusion, steps: [{ name: "Test", conclusion: step }] });

  it.each([
    ["passes", job("success"), undefined, "passed", "It had failed on `t.py::test_new`"],
    ["passes, with the step skipped", job("success", "skipped"), undefined, "unseen", "skipped the step"],
    ["is skipped", job("skipped"), undefined, "unseen", "skipped"],
    ["is cancelled", job("cancelled"), undefined, "unseen", "cancelled"],
    ["is missing", undefined, undefined, "unseen", "not part"],
    ["fails with no log", job("failure"), undefined, "failed", "does not say why"],
    ["fails as before", job("failure"), [["old", "new"]], "failed", "still fails: t.py::test_new"],
    ["has only the old failure", job("failure"), [["old"]], "passed", "`t.py::test_new` was seen to pass"],
    ["stops at the old failure", job("failure"), [["old"], { stopped: true }], "unseen", "was not seen to pass"],
    ["breaks another test", job("failure"), [["old", "other"]], "failed", "another way: t.py::test_other"],
  ])("%s", async (_, after, output, kind, text) => {
    const log = await pytest(["old", "new"]);
    const reported = log.failures.map(({ subject, error, identity }) => {
      return { subject, error, fingerprint: identity, verdict: subject.endsWith("new") ? "new" : "pre-existing" };
    });
    const result = judgeJob(
      reported,
      { job: job("failure"), log },
      { job: after, log: output && (await pytest(...output)) },
    );
    expect(result).toEqual({ kind, text: expect.stringContaining(text) });
  });
});
