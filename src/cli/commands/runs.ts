import type { Command } from "commander";

export function defineRuns(program: Command): void {
  program.command("runs").action(() => {
    throw new Error("runs is not built yet.");
  });
}
