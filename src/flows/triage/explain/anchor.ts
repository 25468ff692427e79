import { passageOf } from "../../../core/evidence/quotes.ts";
import type { Finding, Quote } from "../../../core/report/report.ts";
import { statementAmong } from "../../../logs/fallback/unknown-tool.ts";
import type { Cause } from "../cause.ts";
import { type Checkout, locate } from "./locate.ts";

/** A failed test's own output goes on this far around the lines that we quote. */
const TEST_OUTPUT_LINES = 30;

/**
 * Where the model cites other lines of the log than code did, the finding follows it. The verdict and the fingerprint
 * stay, and so do the lines of a test that its runner says has failed.
 */
export function followingCitation(explained: Finding, computed: Finding, cause: Cause, checkout?: Checkout) {
  const [{ tool, isTest, subject }] = cause.failures;
  const cited = explained.evidence.filter(({ source }) => source === cause.jobs[0].source.name);
  const margin = isTest ? TEST_OUTPUT_LINES : 0;
  const isAboutIt = (quote: Quote) =>
    showsError(quote, computed) ||
    (isTest && subject && quote.text.includes(subject)) ||
    (tool &&
      computed.evidence.some((own) =>
        overlap(own, { ...quote, line: quote.line - margin, endLine: quote.endLine + margin }),
      ));
  const [quote] = cited;
  const said = quote && !explained.unsupported && !cited.some(isAboutIt) && statementAmong(passageOf(quote).lines);
  if (!said || computed.headline?.includes(said.error)) return undefined;
  const located = said.place && locate(said.place, checkout);
  const place = located && { path: located.path, line: located.line, url: located.url, isChanged: located.isChanged };
  const own = explained.nextSteps.filter((step) => !computed.nextSteps.includes(step));
  const ours = place ? `Start at ${place.path}:${place.line}.` : "Start at the lines below.";
  return {
    ...explained,
    headline: said.error,
    place,
    reproduce: undefined,
    locations: [],
    nextSteps: own.length > 0 ? own : [ours],
    evidence: isTest ? [...explained.evidence, ...computed.evidence] : explained.evidence,
  } satisfies Finding;
}

/** Adds what code has established to the model's finding. An answer that cites its lines is neither cut nor overruled. */
export function anchored(explained: Finding, computed: Finding): Finding {
  if (explained.explainedBy === "earlier") {
    // The advice of the time gives way to today's verdict.
    return { ...explained, nextSteps: [...new Set([...explained.nextSteps, ...computed.nextSteps])] };
  }
  if (explained.explainedBy !== "model") return explained;
  if (explained.unsupported) {
    return {
      ...explained,
      category: computed.category === "unknown" ? explained.category : computed.category,
      nextSteps: [...new Set([...computed.nextSteps, ...explained.nextSteps])],
    };
  }
  // Whether a rerun can help is something that the model may know better, so its advice stands alone there.
  const ours = computed.verdict === "infrastructure" ? [] : computed.nextSteps;
  const isCited = explained.evidence.some(
    (cited) => computed.evidence.some((quote) => overlap(quote, cited)) || showsError(cited, computed),
  );
  return {
    ...explained,
    nextSteps: [...new Set([...explained.nextSteps, ...ours])],
    // If the model looked elsewhere, a reader should still see the error that it passed over.
    evidence: isCited ? explained.evidence : [...explained.evidence, ...computed.evidence],
  };
}

export function overlap(a: Quote, b: Quote): boolean {
  return a.source === b.source && a.line <= b.endLine && b.line <= a.endLine;
}

/** Tools print an error more than once, and the model may have chosen another of its lines than code did. */
function showsError({ text }: Quote, { headline = "" }: Finding): boolean {
  const error = headline.slice(headline.indexOf(": ") + 1).trim();
  return error !== "" && text.includes(error);
}
