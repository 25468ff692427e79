import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { init } from "../../../src/apps/setup/init.ts";
import { COPIED_ACTION, writeWorkflow } from "../../../src/apps/setup/workflow.ts";
import { ROOT } from "../../support/cli.ts";
import { scratch } from "../../support/scratch.ts";

const CURRENT = writeWorkflow({ level: "agent", action: COPIED_ACTION });

function sandboxScriptIn(workflow) {
  const steps = Object.values(parse(workflow).jobs).flatMap((job) => job.steps);
  return steps.find(({ name }) => name === "Enable the sandbox").run;
}

/** Functions stand in for a runner's programs. The command named by $BROKEN fails. */
const RUNNER = `
sudo() { [[ "$*" != *"$BROKEN"* ]] || return 100; [[ "$2" != install ]] || installed=1; }
bwrap() { [[ -n "$installed" && "$BROKEN" != bwrap ]]; }
`;

describe.each([
  ["that init writes", CURRENT],
  ["of the example patrol", readFileSync(`${ROOT}examples/workflows/patrol.yml`, "utf8")],
])("the sandbox step %s", (_, workflow) => {
  it.each([
    ["apt-get update", "installed"],
    ["apt-get install", "failed"],
    ["bwrap", "failed"],
  ])("when %s fails, has %s", async (BROKEN, result) => {
    const script = `${RUNNER}${sandboxScriptIn(workflow)}\n[[ -z "$installed" ]] || echo installed`;
    const { failed, stdout } = await execa("bash", ["-ec", script], { env: { BROKEN }, reject: false });
    expect(failed ? "failed" : stdout).toBe(result);
  });
});

it("init upgrades the step in a workflow that an earlier release wrote", async () => {
  const path = ".github/workflows/agent-reach.yml";
  const earlier = readFileSync(`${ROOT}test/fixtures/stamped-workflow.yml`, "utf8");
  const cwd = scratch({ [path]: earlier });
  expect((await init({ cwd, env: {}, level: "triage", copy: true }).next()).value.kind).toBe("upgrade");
  expect(sandboxScriptIn(earlier)).toContain("update &&");
  expect(sandboxScriptIn(readFileSync(join(cwd, path), "utf8"))).toBe(sandboxScriptIn(CURRENT));
});
