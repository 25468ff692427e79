import { type Command, Option } from "commander";
import { withExamples } from "../options.ts";

const WORKFLOW_FLAGS = ["agent", "fix", "labels", "action", "copy", "failuresOnly", "status"];

export function defineInit(program: Command): void {
  const command = program
    .command("init")
    .description("Write a workflow and a starter playbook for this repository, or upgrade the workflow")
    .option("--agent", "also answer /agent comments and honour agent:rerun")
    .option("--fix", "as --agent, and open fixes on agent:fix")
    .option("--failures-only", "start no job for a run that passes: cheaper, but nothing is marked green again")
    .option("--no-failures-only", "go back to answering runs that pass")
    .addOption(
      new Option("--status", "set a commit status that a branch can require in place of its jobs").conflicts(
        "failuresOnly",
      ),
    )
    .option("--labels", "create the labels on GitHub (needs GITHUB_TOKEN)")
    .option("--repo <owner/name>", "where to create them (default: the checkout's origin)")
    .option("--action <owner/name@ref>", "your own copy of the Action, for the workflow's uses:")
    .addOption(
      new Option("--copy", "copy the Action into this repository, even if its own is known").conflicts("action"),
    )
    .addOption(
      new Option("--ops [url...]", "write only a playbook that watches these addresses and tells Slack").conflicts(
        WORKFLOW_FLAGS,
      ),
    )
    .addOption(
      new Option("--alerts", "write only a playbook that explains alerts, and print Alertmanager's receiver").conflicts(
        [...WORKFLOW_FLAGS, "ops"],
      ),
    )
    .option("--dry-run", "print the files, and write nothing")
    .option("--json", "print one JSON document")
    .action(async (flags) => (await import("../handlers/init.ts")).printInit(flags));
  withExamples(command, "init", "init --fix --labels", "init --ops https://shop.example.com", "init --alerts");
}
