import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { defineAsk } from "./commands/ask.ts";
import { defineBacktest } from "./commands/backtest.ts";
import { defineCall } from "./commands/call.ts";
import { defineDoctor } from "./commands/doctor.ts";
import { defineExcerpt } from "./commands/excerpt.ts";
import { defineFix } from "./commands/fix.ts";
import { defineIncidents } from "./commands/incidents.ts";
import { defineInit } from "./commands/init.ts";
import { defineMcp } from "./commands/mcp.ts";
import { definePatrol } from "./commands/patrol.ts";
import { defineRuns } from "./commands/runs.ts";
import { defineServe } from "./commands/serve.ts";
import { defineTest } from "./commands/test.ts";
import { defineTriage } from "./commands/triage.ts";
import { defineValidate } from "./commands/validate.ts";

/** Every command's definition loads at start-up, so each imports its flow only when it runs. */
export function createProgram(): Command {
  const program = new Command("agent-reach")
    .description(manifest.description)
    .version(manifest.version)
    .showHelpAfterError("Run it with --help to see its usage.")
    .exitOverride();
  defineTriage(program);
  defineExcerpt(program);
  defineAsk(program);
  defineCall(program);
  defineValidate(program);
  defineTest(program);
  definePatrol(program);
  defineFix(program);
  defineServe(program);
  defineMcp(program);
  defineRuns(program);
  defineIncidents(program);
  defineBacktest(program);
  defineInit(program);
  defineDoctor(program);
  return program;
}
