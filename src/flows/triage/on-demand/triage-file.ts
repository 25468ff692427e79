import { createReadStream, existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf, UsageError } from "../../../core/errors.ts";
import type { Source } from "../../../core/evidence/source.ts";
import type { Report } from "../../../core/report/report.ts";
import type { RunContext } from "../../../core/run/context.ts";
import { openLogArgument } from "../../../logs/open.ts";
import { withSpool } from "../../../logs/spool.ts";
import { REPOSITORY_FOLDER } from "../../../playbook/folders.ts";
import { triageLog } from "../triage-log.ts";

export interface FileOptions {
  playbook?: string;
  /** A passing log of the same job. */
  green?: string;
  junit?: string[];
  /** Where the run is being recorded, if it is. */
  record?: string;
}

/** Diagnoses a log on this machine, or on standard input. */
export function triageFile(context: RunContext, log: string, flags: FileOptions): Promise<Report> {
  const { redact } = context;
  return withSpool(
    async (spool) =>
      triageLog(context, {
        playbook: await playbookFor(context, flags),
        source: untilStopped(await openLogArgument(log, spool, redact), context.signal),
        green: flags.green === undefined ? undefined : await openLogArgument(flags.green, spool, redact),
        tests: await readAllFailedTests(context, flags.junit ?? []),
      }),
    context.signal,
  );
}

/** A large log takes seconds to read, which a caller who has given up should not pay for. */
export function untilStopped(source: Source, signal: AbortSignal): Source {
  async function* read() {
    for await (const batch of source.read()) {
      signal.throwIfAborted();
      yield batch;
    }
  }
  return { ...source, read };
}

/** The built-in playbook speaks only to a model, or to a record that one may replay. */
async function playbookFor(context: RunContext, { playbook, record }: FileOptions) {
  if ("absent" in context.models && !playbook && !record && !existsSync(join(context.cwd, REPOSITORY_FOLDER)))
    return undefined;
  return (await import("../../../playbook/load.ts")).loadPlaybook(playbook ?? "ci-failure", context);
}

/** A runner that is killed leaves its last report cut off, which takes nothing from the others. */
async function readAllFailedTests(context: RunContext, paths: string[]) {
  const read = await Promise.allSettled(paths.map((path) => readFailedTests(context, path)));
  const errors = read.flatMap((result) => (result.status === "rejected" ? [result.reason] : []));
  if (errors.length > 0 && errors.length === read.length) throw errors[0];
  for (const error of errors) context.warnings.add(messageOf(error));
  return read.flatMap((result) => (result.status === "fulfilled" ? result.value : []));
}

async function readFailedTests({ redact }: RunContext, path: string) {
  const { readTestReport } = await import("../../../logs/reports/read.ts");
  try {
    return (await readTestReport(createReadStream(path), redact)).failures;
  } catch (error) {
    throw new UsageError(
      `${path}: ${messageOf(error).replace(/\.$/, "")}. Give --junit a test runner's JUnit, TRX, NUnit or xUnit report.`,
    );
  }
}
