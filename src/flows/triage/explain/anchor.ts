import type { Finding, Quote } from "../../../core/report/report.ts";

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
