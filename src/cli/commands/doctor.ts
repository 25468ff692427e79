import type { Command } from "commander";

export function defineDoctor(program: Command): void {
  program.command("doctor").action(() => {
    throw new Error("doctor is not built yet.");
  });
}
