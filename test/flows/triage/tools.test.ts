import { expect, it } from "vitest";
import { playbookTools } from "../../../src/flows/triage/explain/tools.ts";
import { loadPlaybook } from "../../../src/playbook/load.ts";
import { runContext } from "../../support/context.ts";
import { scratch } from "../../support/scratch.ts";

it("two playbooks' commands of one name can both be called, and the same command is offered once", async () => {
  const withProbe = (word) => `commands: { probe: { run: echo ${word} }, today: { run: date } }`;
  const cwd = scratch({ "api.yml": withProbe("api"), "web.yml": withProbe("web") });
  const playbooks = await Promise.all(["api.yml", "web.yml"].map((file) => loadPlaybook(file, { cwd })));
  const tools = await playbookTools(
    runContext({ cwd, env: { PATH: process.env.PATH, OPENAI_API_KEY: "key" } }),
    playbooks,
  );
  expect(tools.map(({ name }) => name)).toEqual(["probe", "today", "probe_2"]);
  const results = await Promise.all([tools[0].run({}), tools[2].run({})]);
  expect(results.map(({ passages }) => passages[0].lines[0].text)).toEqual(["api", "web"]);
});
