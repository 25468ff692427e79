import type { CommandCall, Finding, Merge, Quote, Report, Verdict } from "./report.ts";

export const VERDICT_NAMES: Record<Verdict, string> = {
  new: "New failure",
  "pre-existing": "Pre-existing failure",
  flaky: "Flaky failure",
  infrastructure: "Infrastructure failure",
  unknown: "Verdict unknown",
};

export const MERGE_NAMES: Record<Merge, string> = { clear: "Clear to merge", blocked: "Blocked", unsure: "Unsure" };

/** The answer for one run, in a line. */
export function mergeLine({ merge, mergeReasons = [] }: Report): string | undefined {
  return merge && `${[MERGE_NAMES[merge], ...mergeReasons.slice(0, 3)].join(". ")}.`;
}

/** How many findings of a failed run a reader is shown. The JSON report keeps them all. */
export const SHOWN_FINDINGS = 5;

export function shownFindings({ findings }: Report): Finding[] {
  return findings[0]?.verdict ? findings.slice(0, SHOWN_FINDINGS) : findings;
}

/** The sentence for the findings that are left out, if any are. */
export function omission(omitted: Pick<Finding, "count">[]): string | undefined {
  const failures = omitted.reduce((sum, finding) => sum + (finding.count ?? 1), 0);
  const held = failures > omitted.length ? `, with ${count(failures, "failure")},` : "";
  return omitted.length > 0
    ? `${count(omitted.length, "more finding")}${held} did not fit here. The JSON report has them all.`
    : undefined;
}

/** The command that repeats a finding, unless its first step gives it already. */
export function unsaidCommand({ reproduce, nextSteps: [step = ""] }: Finding): string | undefined {
  return reproduce && !step.includes(reproduce) ? reproduce : undefined;
}

export function count(amount: number, noun: string): string {
  return `${grouped(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Loading the locale takes a tenth of a whole triage, and most numbers do not need it. */
function grouped(amount: number): string {
  return amount < 1000 ? String(amount) : amount.toLocaleString("en-US");
}

/** The first few names, and how many more there are. */
export function someOf(names: string[], most: number): string {
  const more = names.length - most;
  return names.slice(0, most).join(", ") + (more > 0 ? ` and ${more} more` : "");
}

export function shortSha(sha: string): string {
  return sha.slice(0, 7);
}

export function summaryOf(finding: Pick<Finding, "summary" | "unsupported">): string {
  return finding.unsupported ? `${finding.summary} (Unsupported: the model cited no line.)` : finding.summary;
}

/** `others` are further quotes of the same source. */
export function placeOf(first: Quote, others: Quote[] = []): string {
  const spans = [first, ...others].map(({ line, endLine }) => (line === endLine ? `${line}` : `${line}–${endLine}`));
  return `${first.source}, ${others.length === 0 && first.line === first.endLine ? "line" : "lines"} ${spans.join(", ")}`;
}

/** The argument list as a person would type it, so that where one argument ends is plain. */
export function commandLine(argv: string[]): string {
  return argv.map((argument) => (/^[\w@%+=:,./-]+$/.test(argument) ? argument : asciiQuoted(argument))).join(" ");
}

/** Spells out what a reader could not see, since people approve commands by reading them. */
function asciiQuoted(argument: string): string {
  return JSON.stringify(argument).replace(
    /(?! )[\p{C}\p{Z}\p{Variation_Selector}]/gu,
    (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`,
  );
}

export function resultOf({ status, exitCode, reason }: CommandCall): string {
  const result = status === "failed" && exitCode ? `failed with exit code ${exitCode}` : status.replace("_", " ");
  return reason ? `${result}: ${reason}` : result;
}

export function footerOf({ model, usage, durationMs }: Report): string {
  const tokens = `${grouped(usage.inputTokens)} tokens in, ${grouped(usage.outputTokens)} out`;
  const cost = usage.modelCalls > 0 ? [model, count(usage.modelCalls, "call"), tokens] : ["no model", "0 tokens"];
  return ["Agent-Reach", ...cost, `${(durationMs / 1000).toFixed(1)} s`].join(" · ");
}
