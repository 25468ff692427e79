import type { Command } from "commander";

export function defineAsk(program: Command): void {
  program.command("ask").action(() => {
    throw new Error("ask is not built yet.");
  });
}
