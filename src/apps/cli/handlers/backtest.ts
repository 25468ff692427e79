import { UsageError } from "../../../core/errors.ts";
import { inertTerminal, oneLine } from "../../../core/report/inert.ts";
import { renderMarkdown } from "../../../core/report/markdown.ts";
import { count, footerOf } from "../../../core/report/phrases.ts";
import { type BacktestReport, backtest } from "../../../flows/triage/backtest.ts";
import { openRepository, playbookPicker } from "../../../flows/triage/on-demand/repository.ts";
import type { RunFlags } from "../options.ts";
import { runCommand } from "../run-command.ts";

export interface BacktestFlags extends RunFlags {
  last: number;
  playbook?: string;
  markdown?: boolean;
}

const MAX_RUNS = 100;
const BAR_WIDTH = 24;

export async function runBacktest(name: string, flags: BacktestFlags): Promise<void> {
  if (flags.last > MAX_RUNS)
    throw new UsageError(`--last is at most ${MAX_RUNS}, since a run costs about 20 requests.`);
  await runCommand<BacktestReport>({ ...flags, render: (report) => describe(report, flags) }, async (context) => {
    const opened = await openRepository(context, name, { readOnly: true });
    const playbooksFor = await playbookPicker(context, opened.github, flags.playbook);
    return backtest(context, { ...opened, last: flags.last, playbooksFor, onProgress: drawProgress });
  });
}

function drawProgress(done: number, total: number): void {
  if (total === 0) return;
  const bar = `[${"#".repeat(Math.round((BAR_WIDTH * done) / total)).padEnd(BAR_WIDTH, ".")}] ${done}/${total}`;
  process.stderr.write(process.stderr.isTTY ? `\r${bar}${done === total ? "\n" : ""}` : `${bar}\n`);
}

function sharesOf(verdicts: BacktestReport["verdicts"]): string[] {
  const total = Object.values(verdicts).reduce((a, b) => a + b, 0);
  const shares = Object.entries(verdicts).map(([verdict, some]) => `${Math.round((100 * some) / total)}% ${verdict}`);
  return total > 0 ? [`Verdicts of ${count(total, "failure")}: ${shares.join(", ")}.`] : [];
}

function describe(report: BacktestReport, { markdown }: BacktestFlags): string {
  const { title, runs, groups, findings, estimate, warnings, reason } = report;
  const blocks = [
    [`${title}, ${count(groups.length, "cause")}. Nothing was written.`],
    ...runs.map(({ destination, report: { title, url, findings, reason }, report }) => [
      `${oneLine(title)} (${url}) -> ${findings.length > 0 ? destination : `nothing: ${reason}`}`,
      ...(markdown
        ? [renderMarkdown(report)]
        : findings.map(({ verdict, summary }) => `  ${verdict}: ${oneLine(summary, 160)}`)),
    ]),
    groups.map(
      (group, index) =>
        `${count(group.runs.length, "run").padStart(8)}  ${oneLine(findings[index]?.summary ?? "", 120)}`,
    ),
    [
      ...sharesOf(report.verdicts),
      `Estimated cost: ${count(estimate.modelCalls, "model call")} and ${count(estimate.inputTokens, "input token")}, one call for each cause.`,
      `This backtest made ${count(estimate.githubRequests, "GitHub request")}.`,
      ...warnings.map((warning) => `Warning: ${oneLine(warning)}`),
      ...(reason ? [reason] : []),
      footerOf(report),
    ],
  ];
  const text = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return `${inertTerminal(text.join("\n\n"))}\n`;
}
