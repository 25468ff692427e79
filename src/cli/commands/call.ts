import type { Command } from "commander";

export function defineCall(program: Command): void {
  program.command("call").action(() => {
    throw new Error("call is not built yet.");
  });
}
