import type { Command } from "commander";

export function defineExcerpt(program: Command): void {
  program.command("excerpt").action(() => {
    throw new Error("excerpt is not built yet.");
  });
}
