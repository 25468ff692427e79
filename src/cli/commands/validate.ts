import type { Command } from "commander";

export function defineValidate(program: Command): void {
  program.command("validate").action(() => {
    throw new Error("validate is not built yet.");
  });
}
