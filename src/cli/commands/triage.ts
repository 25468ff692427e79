import type { Command } from "commander";

export function defineTriage(program: Command): void {
  program.command("triage").action(() => {
    throw new Error("triage is not built yet.");
  });
}
