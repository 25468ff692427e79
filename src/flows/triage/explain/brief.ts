import type { Brief } from "../../../agent/brief.ts";
import type { Tool } from "../../../agent/tool.ts";
import { linesWithin, type PromptSource, textPromptSource } from "../../../core/evidence/prompt-source.ts";
import { renderLines } from "../../../core/evidence/render-lines.ts";
import type { Line } from "../../../core/evidence/source.ts";
import { clip } from "../../../core/report/inert.ts";
import type { Finding } from "../../../core/report/report.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import { withoutPrefix } from "../../../logs/message.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import type { Cause } from "../cause.ts";
import type { FailedJob } from "../failed-job.ts";
import { diffSources } from "./code.ts";
import { sourceOf } from "./finding.ts";
import type { Checkout } from "./locate.ts";

/** With the prompt, the tools and a diff, this keeps the first request near 3,000 tokens. */
const EXCERPT_CHARS = 4500;
const CHARS_PER_FURTHER_FINDING = 400;
const SHORT_LOG_LINES = 40;

/** A cause, with what code says of it. */
export interface Described {
  cause: Cause;
  finding: Finding;
  /** An explanation of this very failure that we have posted before. */
  earlier?: Pick<Finding, "summary" | "category" | "nextSteps">;
}

export interface Means {
  /** Every playbook that matched. They share one investigation. */
  playbooks: [Playbook, ...Playbook[]];
  tools: Tool[];
  changed?: ChangedFile[];
  checkout?: Checkout;
}

/** One request about all of `asked`. */
export async function briefFor(context: RunContext, asked: Described[], means: Means): Promise<Brief> {
  const share = Math.floor((EXCERPT_CHARS + CHARS_PER_FURTHER_FINDING * (asked.length - 1)) / asked.length);
  const jobs = [...new Set(asked.map(({ cause }) => cause.jobs[0]))];
  const sources: PromptSource[] = [];
  for (const job of jobs) {
    const failures = asked.filter(({ cause }) => cause.jobs[0] === job).map(({ cause }) => cause.failures[0]);
    const reported = failures.filter(({ isFromReport }) => isFromReport);
    const own = failures.filter(({ isFromReport }) => !isFromReport).map(({ lines }) => lines);
    sources.push(await logSource(job, own, share * (failures.length - reported.length / 2)));
    for (const failure of reported)
      sources.push({
        source: sourceOf(failure),
        maxChars: share / 2,
        pick: (room) => linesWithin(failure.lines, room),
      });
    const { notice, source } = job;
    if (notice?.text)
      sources.push(textPromptSource(notice.source.name, notice.text, { url: source.url, maxChars: 500 }));
  }
  const mentioned = sources.flatMap(({ pick, maxChars }) => pick(maxChars)).map(({ text }) => text);
  const idOf = (job: FailedJob) => `s${sources.findIndex(({ source }) => source === job.source) + 1}`;
  return {
    role: "triage",
    playbook: merge(means.playbooks),
    subject: asked[0]?.finding.subject,
    task: taskOf(asked, idOf),
    findings: asked.length,
    sources: [...sources, ...diffSources(context, means.changed ?? [], mentioned.join("\n"))],
    tools: means.tools,
  };
}

/** A short log whole. Of any other, the lines of each failure that is asked about, and its excerpt in the room left. */
async function logSource({ source, analysis }: FailedJob, own: Line[][], maxChars: number): Promise<PromptSource> {
  const whole: Line[] = [];
  if (analysis.lineCount <= SHORT_LOG_LINES) for await (const batch of source.read()) whole.push(...batch.map(bare));
  const size = whole.length > 0 ? renderLines(whole).length : Number.POSITIVE_INFINITY;
  function pick(room: number): Line[] {
    if (size <= room) return whole;
    const needed = own.flatMap((lines) => linesWithin(lines.map(bare), room / 2 / own.length));
    const shown = new Set(analysis.essentials(room).map(({ number }) => number));
    const missing = needed.filter(({ number }) => !shown.has(number));
    if (missing.length === 0) return analysis.essentials(room);
    const lines = [...needed, ...analysis.essentials(room - renderLines(missing).length)];
    return [...new Map(lines.map((line) => [line.number, line])).values()].sort((a, b) => a.number - b.number);
  }
  return { source, maxChars, isWhole: size <= maxChars, pick };
}

function bare({ number, text }: Line): Line {
  return { number, text: withoutPrefix(text) };
}

function taskOf(asked: Described[], idOf: (job: FailedJob) => string): string {
  const isSeveral = asked.length > 1;
  const parts = asked.map(({ cause, finding }, index) => {
    const { subject, verdict, basis, category, correction } = finding;
    const [
      {
        isGuess,
        isFromReport,
        lines: [line],
      },
    ] = cause.failures;
    const where = line && !isFromReport ? `, near line ${line.number} of ${idOf(cause.jobs[0])}` : "";
    return [
      `${isSeveral ? `Finding ${index + 1}: ` : ""}${subject}.`,
      !isGuess &&
        `By rule${where}: ${clip(cause.headline, 250)}${category === "unknown" ? "" : ` (category ${category})`}`,
      basis && `Computed verdict: ${verdict}. ${basis.text}.`,
      correction && `A maintainer corrected an earlier explanation of this: ${correction.text}`,
    ];
  });
  const facts = new Set(asked.flatMap(({ finding }) => finding.facts ?? []).map(({ text }) => `${clip(text, 200)}.`));
  const question = isSeveral ? 'Why did finding 1 fail? Explain each further one under "others".' : "Why did it fail?";
  return [...parts.flat(), ...[...facts].slice(0, 6), `${question} Name the test, file or package.`]
    .filter(Boolean)
    .join("\n");
}

/** A repository's own playbook says more about it than the built-in one, so its limits and language count. */
function merge(playbooks: Means["playbooks"]): Playbook {
  const lead = playbooks.find(({ name }) => name !== "ci-failure") ?? playbooks[0];
  const instructions = playbooks.map((playbook) => playbook.instructions).join("\n");
  return { ...lead, instructions: instructions.trim() };
}
