import type { Command } from "commander";
import { withExamples } from "../options.ts";

export function defineTest(program: Command): void {
  const command = program
    .command("test")
    .description("Rehearse playbooks against the samples under their `tests`; nothing is run or sent")
    .argument("[playbook...]", "paths, folders or names (default: .github/agent-reach)")
    .option("--json", "print one JSON document")
    .action(async (playbooks, flags) => (await import("../handlers/test.ts")).printTests(playbooks, flags));
  withExamples(command, "test ./web-host.yml", "test alerts");
}
