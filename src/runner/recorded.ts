import { severityIn } from "../core/alert.ts";
import { messageOf } from "../core/errors.ts";
import type { Report } from "../core/report/report.ts";
import { buildReport, type RunContext } from "../core/run/context.ts";
import type { RunEvent } from "../core/run/events.ts";
import { gravestOf } from "../core/severity.ts";
import { isBad } from "../tools/checks/run.ts";
import { healthOf, type Run } from "./database/run.ts";
import type { Store } from "./database/store.ts";

/** Events that come close together share one write. */
const FLUSH_MS = 100;

/** Runs a flow as an entry of the history. If it throws, or gives no report because another job goes on with it, the entry stays `running`. */
export async function recorded<Result extends Report | undefined>(
  store: Store,
  outer: RunContext,
  run: Run,
  flow: (context: RunContext) => Promise<Result>,
): Promise<Run & { report: Result }> {
  const unwritten: RunEvent[] = [];
  let timer: NodeJS.Timeout | undefined;
  let payer = run.playbook;
  let writing = Promise.resolve();
  const write = (step: () => Promise<void>) => {
    writing = writing.then(step).catch((error) => void outer.warnings.add(`The record has a gap: ${messageOf(error)}`));
  };
  const flush = () => {
    clearTimeout(timer);
    timer = undefined;
    write(() => store.runs.append(run.id, unwritten.splice(0)));
  };
  const emit = (event: RunEvent) => {
    outer.emit(event);
    unwritten.push(event);
    timer ??= setTimeout(flush, FLUSH_MS);
    // A request that names no playbook is charged to the one that was chosen for it.
    if (event.type === "brief") payer ??= event.playbook;
    // Counted as they are spent, so that a crash cannot forget them.
    if (event.type === "reply") write(() => store.tokens.add(payer ?? "", event.inputTokens + event.outputTokens));
  };

  await store.runs.save({ ...run, status: "running" });
  const report = await flow({ ...outer, emit }).finally(() => {
    flush();
    return writing;
  });
  const done = report && finished(run, report);
  if (done) await store.runs.save(done);
  return { ...(done ?? run), report };
}

export function finished(run: Run, report: Report): Run & { report: Report } {
  const { title, outcome, reason, usage, checks } = report;
  const health = run.kind === "patrol" ? healthOf(checks, outcome) : undefined;
  const firing = run.alerts?.filter(({ status }) => status === "firing") ?? [];
  const severity = gravestOf([
    ...firing.map(severityIn),
    ...checks.filter(isBad).map((one) => one.severity ?? "warning"),
  ]);
  const tokens = usage.inputTokens + usage.outputTokens;
  return { ...run, status: "done", title, outcome, reason, health, severity, tokens, finishedAt: Date.now(), report };
}

export function failure(context: RunContext, { title }: Run, error: unknown): Report {
  return buildReport(context, { outcome: "failed", title, reason: messageOf(error) });
}
