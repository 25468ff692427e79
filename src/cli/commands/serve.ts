import type { Command } from "commander";

export function defineServe(program: Command): void {
  program.command("serve").action(() => {
    throw new Error("serve is not built yet.");
  });
}
