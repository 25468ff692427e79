import type { Command } from "commander";

export function defineFix(program: Command): void {
  program.command("fix").action(() => {
    throw new Error("fix is not built yet.");
  });
}
