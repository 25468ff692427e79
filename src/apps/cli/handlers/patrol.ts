import { UsageError } from "../../../core/errors.ts";
import type { Report } from "../../../core/report/report.ts";
import { csvOf } from "../../../core/report/table.ts";
import { catchSignals } from "../../../core/run/interruption.ts";
import { secretsIn } from "../../../notify/destinations.ts";
import { loadPlaybook } from "../../../playbook/load.ts";
import { patrolDry, patrolOnce } from "../../../runner/patrol-once.ts";
import type { RunFlags } from "../options.ts";
import { runCommand } from "../run-command.ts";
import { tell } from "../terminal.ts";

export async function runPatrol(name: string, flags: RunFlags & { csv?: boolean }): Promise<void> {
  const playbook = await loadPlaybook(name, { cwd: process.cwd() });
  if (flags.csv && !playbook.ci_health) throw new UsageError("--csv needs a playbook with tables, such as ci-health.");
  const options = { ...flags, secrets: secretsIn([playbook], process.env), render: flags.csv ? tablesOf : undefined };
  await runCommand(options, (context) => {
    // A patrol claims work in the database, and gives it back when it is stopped.
    catchSignals();
    return (flags.dryRun ? patrolDry : patrolOnce)(context, playbook);
  });
}

function tablesOf({ findings, reason }: Report): string {
  if (reason) tell(reason);
  return findings.flatMap(({ tables = [] }) => tables.map(csvOf)).join("\r\n");
}
