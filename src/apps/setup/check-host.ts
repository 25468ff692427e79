import { resolve } from "node:path";
import { messageOf } from "../../core/errors.ts";
import { count, someOf } from "../../core/report/phrases.ts";
import type { RunContext } from "../../core/run/context.ts";
import type { Command, Playbook, Recipe } from "../../playbook/playbook.ts";
import { forEachTarget } from "../../playbook/targets.ts";
import { placeholdersIn, variableOf } from "../../playbook/template.ts";
import type { Connection } from "../../runner/database/connect.ts";
import { ANY_POOL } from "../../runner/settings.ts";
import { findProgram, localProgramOf } from "../../tools/programs.ts";
import { sandboxStatus } from "../../tools/sandbox/sandbox.ts";
import { type Checkup, failing, healthy, skipped, warning } from "./checkup.ts";

export async function checkSandbox({ env }: RunContext, playbooks: Playbook[]): Promise<Checkup[]> {
  const status = await sandboxStatus(env);
  if (status.available) return [healthy("sandbox", "bubblewrap works under this account.")];
  const fix = sandboxFix(env);
  const needy = playbooks.filter(({ sandbox }) => sandbox === "required").map(({ name }) => name);
  return needy.length > 0
    ? [failing("sandbox", `${status.reason}, and ${someOf(needy, 5)} will run no command without it.`, fix)]
    : [warning("sandbox", `${status.reason}, so commands run unconfined and no fix can be proven.`, fix)];
}

function sandboxFix(env: NodeJS.ProcessEnv): string {
  if (process.platform !== "linux") return "Run it on Linux, or in a Linux virtual machine.";
  return findProgram("bwrap", { cwd: "/", env })
    ? "Allow user namespaces. On Ubuntu: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0"
    : "Install it. On Debian and Ubuntu: sudo apt-get install bubblewrap";
}

/** A missing program breaks a check, an action or a recipe. The model merely goes without a command. */
export function checkPrograms({ cwd, env, models }: RunContext, playbook: Playbook): Checkup {
  const name = `playbook ${playbook.name}`;
  const targets = forEachTarget(playbook);
  const unset = [...new Set(targets.flatMap(variablesOfChecks))].filter((variable) => !env[variable]);
  if (unset.length > 0) {
    return failing(
      name,
      `Its checks need ${someOf(unset, 8)}, not set.`,
      "Set what is missing in this account's environment.",
    );
  }
  const local = (command: Command | undefined) => [(command && localProgramOf(command)) ?? []].flat();
  const missing = (commands: (string[] | undefined)[]) =>
    [...new Set(commands.flatMap((argv) => argv?.[0] ?? []))].filter((program) => !findProgram(program, { cwd, env }));
  const all = targets.flatMap(({ commands }) => Object.values(commands).map(local));
  const needed = [
    ...targets.flatMap(({ gather, checks, commands, actions }) => [
      ...[gather, checks].flatMap(Object.values).map(({ call }) => local(commands[call])),
      ...Object.values(actions).map(local),
    ]),
    ...Object.values(playbook.fix).flatMap(stepsForTheMachine),
  ];
  const fix = "Install what is missing, or add its folder to this account's PATH.";
  const [broken, unused] = [missing(needed), "absent" in models && isForOperators(playbook) ? [] : missing(all)];
  if (broken.length > 0) return failing(name, `It needs ${someOf(broken, 8)}, not found on PATH.`, fix);
  if (unused.length > 0)
    return warning(name, `The model will go without ${someOf(unused, 8)}, not found on PATH.`, fix);
  const programs = new Set(
    [...all, ...needed].flatMap(([program]) => (program && findProgram(program, { cwd, env }) ? program : [])),
  );
  return healthy(
    name,
    programs.size > 0 ? `Valid; ${count(programs.size, "program")} found.` : "Valid; runs no program.",
  );
}

/** The steps whose program the machine must have. After its first step, `setup` may have installed any but a toolchain. */
function stepsForTheMachine({ setup, fixers, verify }: Recipe): string[][] {
  return [...setup, ...fixers, ...verify].filter(([program = ""], index) =>
    program.includes("/")
      ? resolve(program) === program
      : index === 0 || setup.length === 0 || /^(?:node|np[mx]|python3|go|gofmt|cargo|make|mvn)$/.test(program),
  );
}

/** It patrols or answers alerts, and has nothing to do with a repository's builds. */
export function isForOperators({ on, checks, pings, fix, ci_health }: Playbook): boolean {
  const watches = Boolean(on.alert) || Object.keys({ ...checks, ...pings }).length > 0;
  return watches && !on.workflow_failure && !on.comment && !ci_health && Object.keys(fix).length === 0;
}

/** Those without which a check cannot run. One under `set_env` is merely left out. */
function variablesOfChecks({ checks, commands }: Playbook): string[] {
  const texts = Object.values(checks).map(({ call, with: values }) => [
    values,
    commands[call]?.run,
    commands[call]?.ssh,
  ]);
  return placeholdersIn(JSON.stringify(texts)).flatMap((placeholder) => variableOf(placeholder) ?? []);
}

/** Opened as the runner would open it, which creates or migrates its tables. */
export async function checkDatabase({ env }: RunContext, playbooks: Playbook[]): Promise<Checkup[]> {
  const isUsed = playbooks.some(
    ({ on, checks, pings }) => on.schedule || on.alert || Object.keys({ ...checks, ...pings }).length > 0,
  );
  if (!isUsed && !env.AGENT_REACH_DATABASE_URL && !env.AGENT_REACH_STATE_DIR) {
    return [skipped("database", "Only patrols and alerts use one.")];
  }
  try {
    const { connect } = await import("../../runner/database/connect.ts");
    const connection = await connect(env);
    await tryStateAndQueue(connection).finally(() => connection.db.destroy());
    return [healthy("database", describeDatabase(connection))];
  } catch (error) {
    const fix = "Give this account a writable AGENT_REACH_STATE_DIR, or a working AGENT_REACH_DATABASE_URL.";
    return [failing("database", messageOf(error), fix)];
  }
}

async function tryStateAndQueue(connection: Connection): Promise<void> {
  // Opening a database that is up to date writes nothing, so it would pass when read-only.
  await connection.db.updateTable("settings").set({ name: "identity" }).where("name", "=", "identity").execute();
  const { openJobs } = await import("../../runner/queue/open.ts");
  const jobs = await openJobs(connection, { onError: () => {} });
  // No schedule has this key, so this is a write that changes nothing.
  await jobs.unschedule({ pool: ANY_POOL, key: "doctor" }).finally(jobs.close);
}

function describeDatabase({ postgres }: Connection): string {
  if (!postgres) return "SQLite can be read and written.";
  const route = `${postgres.isEncrypted ? "with" : "without"} TLS${postgres.isBehindPooler ? ", through a pooler" : ""}`;
  return `PostgreSQL can be read and written, and so can its queue (${route}).`;
}
