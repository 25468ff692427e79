import type { Command } from "commander";

export function defineBacktest(program: Command): void {
  program.command("backtest").action(() => {
    throw new Error("backtest is not built yet.");
  });
}
