import type { Command } from "commander";

export function definePatrol(program: Command): void {
  program.command("patrol").action(() => {
    throw new Error("patrol is not built yet.");
  });
}
