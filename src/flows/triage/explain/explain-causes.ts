import { type Explained, explain } from "../../../agent/explain.ts";
import { explainWithoutModel } from "../../../agent/explain-finding.ts";
import { type Investigation, investigate } from "../../../agent/investigate.ts";
import type { Passage } from "../../../core/evidence/quotes.ts";
import { SHOWN_FINDINGS } from "../../../core/report/phrases.ts";
import type { Finding, Quote } from "../../../core/report/report.ts";
import type { RunContext } from "../../../core/run/context.ts";
import { standsAlone } from "../../../logs/blame.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { anchored, followingCitation, overlap } from "./anchor.ts";
import { briefFor, type Described, type Means } from "./brief.ts";
import { sourceOf } from "./finding.ts";

/** `known` rules look further than the model does. */
const KNOWN_CHARS = 50_000;
const MAX_RULED_FINDINGS = 50;

/** Each from the cheapest source that has an explanation. One investigation takes all that are shown and still lack one. */
export async function explainCauses<One extends Described>(context: RunContext, all: One[], means: Means) {
  const cheap = await withoutModel(all.slice(0, MAX_RULED_FINDINGS), means.playbooks);
  const asked = all.slice(0, SHOWN_FINDINGS).filter((one) => !cheap.has(one) && isWorthAsking(one));
  const investigation =
    asked.length > 0 ? await investigate(context, await briefFor(context, asked, means)) : undefined;
  const answers = investigation ? assign(asked, investigation) : [];
  const diagnoses = all.map((described, index): One & Explained => {
    const { finding, cause } = described;
    const known = cheap.get(described);
    if (known) return { ...described, finding: anchored(known, finding) };
    const answer = answers[asked.indexOf(described)];
    if (answer) {
      const explained = explain(finding, answer);
      const followed =
        answer.kind !== "unanswered" && followingCitation(explained.finding, finding, cause, means.checkout);
      return { ...described, ...explained, finding: followed || anchored(explained.finding, finding) };
    }
    if (cause.jobs[0].missingLog) return { ...described, lack: "there is no log to read" };
    if ("absent" in context.models) return { ...described, lack: context.models.absent };
    const lack =
      index < SHOWN_FINDINGS ? "tests that passed on retry do not" : `only the first ${SHOWN_FINDINGS} findings`;
    return { ...described, lack: `${lack} go to the model` };
  });
  if (!investigation || investigation.kind === "unanswered") return diagnoses;
  const ofAsked = asked.flatMap((one) => diagnoses[all.indexOf(one)] ?? []);
  return ledByCitation(diagnoses, ofAsked, citedAmong(asked, investigation), investigation.fields?.echoes);
}

/**
 * The finding that the model cites comes first, and those that it shows to be no failures of their own become a note on
 * it. They must have its verdict, so that no run looks better than code judged it.
 */
function ledByCitation<One extends Described>(all: One[], asked: One[], cited: number, echoes: unknown): One[] {
  const lead = asked[Math.max(0, cited)];
  if (lead?.finding.explainedBy !== "model" || lead.finding.unsupported) return all;
  const isPeer = (one: One) => one !== lead && one.finding.verdict === lead.finding.verdict;
  const isDismissed = (one: One, at: number) =>
    (Array.isArray(echoes) && echoes.includes(at + 1)) ||
    (at === 0 && !standsAlone(one.cause.failures[0]) && one.cause.jobs[0] === lead.cause.jobs[0]);
  const dismissed = asked.filter((one, at) => isPeer(one) && isDismissed(one, at));
  const notes = dismissed.map(
    ({
      finding: {
        evidence: [quote],
      },
    }) => ({
      text: `The model takes the error${quote ? ` at line ${quote.line} of ${quote.source}` : " beside it"} for no failure of its own`,
    }),
  );
  const leading = { ...lead, finding: { ...lead.finding, facts: [...(lead.finding.facts ?? []), ...notes] } };
  const rest = all.filter((one) => one !== lead && !dismissed.includes(one));
  return rest.toSpliced(
    all.findIndex((one) => one === lead || isPeer(one)),
    0,
    leading,
  );
}

/** The first finding whose lines the model's main answer cites, or -1. */
function citedAmong(asked: Described[], { quotes }: { quotes: Quote[] }): number {
  return asked.findIndex(({ finding }) => finding.evidence.some((own) => quotes.some((quote) => overlap(own, quote))));
}

function isWorthAsking({
  cause: {
    failures: [first],
    jobs,
  },
}: Described): boolean {
  return !first.passedOnRetry && (!jobs[0].missingLog || Boolean(first.isFromReport));
}

/** A rule explains the finding whose lines it matches. One that matches elsewhere in a log explains that log's first. */
async function withoutModel(all: Described[], playbooks: Playbook[]): Promise<Map<Described, Finding>> {
  const explained = new Map<Described, Finding>();
  const attempt = async (one: Described, passage: () => Passage, earlier?: Described["earlier"]) => {
    const finding = await explainWithoutModel(one.finding, { playbooks, evidence: () => [passage()], earlier });
    if (finding) explained.set(one, finding);
  };
  for (const one of all) {
    const [first] = one.cause.failures;
    await attempt(one, () => ({ source: sourceOf(first), lines: first.lines }), one.earlier);
  }
  for (const job of new Set(all.map(({ cause }) => cause.jobs[0]))) {
    const ofJob = all.filter(({ cause }) => cause.jobs[0] === job);
    if (!ofJob[0] || ofJob.some((one) => explained.get(one)?.explainedBy === "known")) continue;
    const others = ofJob.slice(1).flatMap(({ cause }) => cause.failures[0].subject ?? []);
    const lines = () =>
      job.analysis.excerpt(KNOWN_CHARS).filter(({ text }) => !others.some((name) => text.includes(name)));
    await attempt(ofJob[0], () => ({ source: job.source, lines: lines() }));
  }
  return explained;
}

/** The answer for each finding that was asked about. */
function assign(asked: Described[], investigation: Investigation): Investigation[] {
  if (investigation.kind === "unanswered") return asked.map(() => investigation);
  const answers = new Map(investigation.others.map(({ finding, answer }) => [finding - 1, answer]));
  // A model that answers only once may have chosen another finding than the first, and its quotes show which.
  const cited = citedAmong(asked, investigation);
  answers.set(cited > 0 && !answers.has(cited) ? cited : 0, investigation);
  return asked.map((_, at) => answers.get(at) ?? { kind: "unanswered", reason: "the model passed over them" });
}
