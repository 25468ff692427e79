import { styleText } from "node:util";
import { inertTerminal, oneLine } from "./inert.ts";
import {
  commandLine,
  footerOf,
  mergeLine,
  omission,
  placeOf,
  resultOf,
  shownFindings,
  someOf,
  summaryOf,
  unsaidCommand,
  VERDICT_NAMES,
} from "./phrases.ts";
import type { CheckResult, Fact, Finding, Quote, Report } from "./report.ts";
import { plainTable } from "./table.ts";

type Style = "bold" | "dim" | "red" | "green" | "yellow";
type Paint = (style: Style | undefined, text: string) => string;

const CHECK_STYLES: Record<CheckResult["state"], Style> = {
  healthy: "green",
  failing: "red",
  unknown: "yellow",
  skipped: "dim",
};

/** The report as plain text. All of it passes through `paint`, which makes it inert before adding our colours. */
export function renderTerminal(report: Report, { colour = false } = {}): string {
  const paint: Paint = (style, text) =>
    colour && style ? styleText(style, inertTerminal(text), { validateStream: false }) : inertTerminal(text);
  const shown = shownFindings(report);
  const omitted = omission(report.findings.slice(shown.length));
  const merge = mergeLine(report);
  const blocks = [
    merge ? [paint("bold", oneLine(merge))] : [],
    ...(report.findings.length > 0
      ? shown.flatMap((finding) => findingBlocks(finding, paint))
      : [[paint("bold", oneLine(report.title))]]),
    omitted ? [paint("bold", omitted)] : [],
    report.checks.map(({ name, state, seen, reason = seen }) =>
      paint(CHECK_STYLES[state], `${state.padEnd(8)} ${name}${reason ? `: ${oneLine(reason)}` : ""}`),
    ),
    report.commands
      // A check's line already says how its command went.
      .filter((call) => report.checks.length === 0 || call.status === "refused")
      .map((call) => paint("dim", `$ ${call.argv ? commandLine(call.argv) : call.name} (${oneLine(resultOf(call))})`)),
    report.proposals.map(({ argv, reason }) => paint("yellow", `Proposed: ${commandLine(argv)} (${oneLine(reason)})`)),
    [
      ...report.warnings.map((warning) => paint("yellow", `Warning: ${oneLine(warning)}`)),
      ...(report.reason ? [paint(report.outcome === "failed" ? "red" : undefined, report.reason)] : []),
      paint("dim", footerOf(report)),
    ],
  ];
  return `${blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n")}\n`;
}

function findingBlocks(finding: Finding, paint: Paint): string[][] {
  const { subject, verdict, basis, nextSteps, facts = [], failedTests = [], jobs = [], correction } = finding;
  const command = unsaidCommand(finding);
  const labelled = (label: string, text: string) =>
    `${paint("bold", label)} ${paint(undefined, text.trim().replace(/\n(?=.)/g, `\n${" ".repeat(label.length + 1)}`))}`;
  // A log with no history has no verdict worth a reader's time.
  const judged = verdict && (verdict !== "unknown" || basis) ? `${VERDICT_NAMES[verdict]}: ` : "";
  const opening =
    subject === undefined
      ? [paint(undefined, summaryOf(finding))]
      : [
          paint("red", oneLine(`${judged}${subject}.${basis ? ` ${factText(basis)}` : ""}`)),
          labelled("Why: ", summaryOf(finding)),
        ];
  return [
    [
      ...opening,
      ...nextSteps.map((step, index) => labelled(index === 0 ? "Next:" : "Then:", step)),
      ...(correction ? [labelled(`Corrected by ${oneLine(correction.by)}:`, correction.text)] : []),
      ...(command && !nextSteps.some((step) => step.includes(command)) ? [labelled("Reproduce:", command)] : []),
    ],
    ...(finding.tables ?? []).map((table) =>
      plainTable(table).map((line, row) => paint(row ? undefined : "bold", line)),
    ),
    ...finding.evidence.map((quote) => quoteLines(quote, paint)),
    [
      ...(failedTests.some((test) => !finding.summary.includes(test))
        ? [labelled("Failed tests:", someOf(failedTests, 10))]
        : []),
      ...(jobs.length > 1 ? [labelled("Jobs:", someOf(jobs, 10))] : []),
      ...facts.map((fact) => paint(undefined, `- ${oneLine(factText(fact))}`)),
    ],
  ];
}

function quoteLines(quote: Quote, paint: Paint): string[] {
  const width = String(quote.endLine).length;
  const lines = quote.text
    .split("\n")
    .map(
      (text, index) => `${paint("dim", `  ${String(quote.line + index).padStart(width)} |`)} ${paint(undefined, text)}`,
    );
  return [paint("dim", oneLine(`${placeOf(quote)} ${quote.url ?? ""}`)), ...lines];
}

function factText({ text, links = [] }: Fact): string {
  return links.length > 0 ? `${text} (${links.map((link) => link.url).join(", ")}).` : `${text}.`;
}
