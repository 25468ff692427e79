import { messageOf, UsageError } from "../errors.ts";
import { inertJson } from "../report/inert.ts";
import { commandLine, resultOf } from "../report/phrases.ts";
import type { Report } from "../report/report.ts";
import { renderTerminal } from "../report/terminal.ts";
import { buildReport, createRunContext, type RunContext } from "../run/context.ts";
import type { RunEvent } from "../run/events.ts";
import { EXIT } from "./exit.ts";
import type { RunFlags } from "./options.ts";
import { hasColour, interruption, tell } from "./terminal.ts";

interface SessionOptions extends RunFlags {
  /** Values to hide besides those that the environment shows to be secret. */
  secrets?: string[];
  /** Show steps even when stderr is no terminal. */
  showSteps?: boolean;
  /** In place of the usual text for a terminal. */
  render?: (report: Report) => string;
}

/** Runs a flow, prints its report and sets the exit status. Wrong usage and Ctrl-C are thrown on to `main`. */
export async function runCommand(options: SessionOptions, flow: (context: RunContext) => Promise<Report>) {
  const record = options.record ? (await import("../run/record.ts")).startRecord(options.record) : undefined;
  const context = createRunContext({
    env: process.env,
    cwd: process.cwd(),
    withoutModel: options.model === false ? "the model was switched off with --no-model" : undefined,
    secrets: options.secrets,
    signal: interruption(),
    onEvent(event) {
      record?.(event);
      if (options.showSteps || process.stderr.isTTY) showStep(event);
    },
  });
  const report = await flow(context).catch((error) => {
    context.signal.throwIfAborted();
    if (error instanceof UsageError) throw error;
    return buildReport(context, { outcome: "failed", title: "Could not finish", reason: messageOf(error) });
  });
  context.signal.throwIfAborted();
  context.emit({ type: "report", report });
  const render = options.render ?? (() => renderTerminal(report, { colour: hasColour(process.stdout) }));
  process.stdout.write(options.json ? `${inertJson(report, 2)}\n` : render(report));
  process.exitCode = exitOf(report);
  return report;
}

function showStep(event: RunEvent): void {
  if (event.type === "step") tell(`${event.text}…`);
  if (event.type !== "command") return;
  const { call } = event;
  tell(`$ ${call.argv ? commandLine(call.argv) : call.name} (${resultOf(call)})`);
}

function exitOf({ outcome, checks }: Report): number {
  if (outcome === "failed") return EXIT.unfinished;
  if (outcome === "refused") return EXIT.refused;
  return checks.some(({ state }) => state === "failing" || state === "unknown") ? EXIT.bad : EXIT.done;
}
