import type { Command } from "commander";

export function defineInit(program: Command): void {
  program.command("init").action(() => {
    throw new Error("init is not built yet.");
  });
}
