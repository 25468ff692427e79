// What the words of one line say: what is wrong, or only that something failed.
import { keepEnds } from "./failure.ts";

/** Says what is wrong, in the words of any tool. */
const FAULT =
  /\b(?:not? (?:found|such|space|matching|valid|rule|module)|(?:is|are|was|were|does|do|has|have)(?: not|n't| no) (?!succe|pass|complete|exit|finish)\w|(?:can(?:not|'t)|could(?: not|n't)|unable to) (?!compile|build|run|exec|complete|continue|proceed|finish)\w|not (?:set|supported|allowed|permitted|installed|defined|in)\b|not (?:a|an|valid|present|available|reachable|readable|writable)\b|(?:has|have|contains?|found) no |lacks|differs|(?:is|are) (?:empty|stale|broken|wrong)|but (?:got|was|found|is|has)|but \S{1,40} in |wanted|instead of|(?:over|below|above) the |illegal|\bbad |un(?:closed|terminated|matched|used)|[a-z]{0,20}(?:denied|NotFound)|missing|refused|rejected|forbidden|protected|un(?:defined|declared|known|expected|supported|authori[sz]ed|recogni[sz]ed|resolved|reachable|available)|in(?:valid|compatible|correct|sufficient)|malformed|corrupt|expected|expired|mismatch|conflict|duplicate|already (?:exists|in use)|exceed|too (?:large|long|many|old|big|few)|out of |timed out|requir(?:es|ed)|must |violat|(?:status|code|HTTP|answered|returned|error)\W{1,3}[45]\d\d\b)/i;
/** Says that something failed, or how it exited. */
const FAILED =
  /\bfail(?:ed|ure|ures|ing)\b(?! because| to (?!run|build|exec|compile|complete|start|init|install|publish|deploy))|\bexit(?:ed|ing)?\b.{0,25}\d|non-?zero|\b(?:gave|giving) up|\babort|\bunsuccessful|\bdid(?: not|n't) (?:succeed|pass|complete|exit|finish|execute)|\berrors? (?:occurred|encountered)|went wrong|\breturned \d{1,3}(?: exit status)?$|^Error \d+$|\b(?:retries|attempts) exhausted|\bcould not (?:compile|build)/i;
const QUOTED = /`[^`]{0,300}`|"[^"]{0,300}"|'\[[^\]]{0,300}\]'/g;

/** Whether an error says only that something else failed. */
export function onlyPassesOn(error: string): boolean {
  const words = error.replace(QUOTED, "").replace(/\b(code|status|value|an error): /g, "$1 ");
  const lastClause = words.trimEnd().replace(/:$/, "").split(": ").at(-1) ?? "";
  return /\bCommand failed: \S+(?: [^:]*)?$/.test(words) || (FAILED.test(lastClause) && !FAULT.test(words));
}

/** Shortens a line to its start and the statement in it, or else to its two ends. */
export function cutAround(text: string, maxChars: number, headChars = Math.floor(maxChars * 0.55)): string {
  if (text.length <= maxChars) return text;
  const room = maxChars - headChars;
  const at = FAULT.test(text.slice(0, headChars)) ? -1 : text.slice(headChars).search(FAULT);
  const end = headChars + at + Math.floor(room * 0.65);
  if (at < 0 || end >= text.length) return keepEnds(text, maxChars, headChars);
  return `${keepEnds(text.slice(0, end).replace(/[\ud800-\udbff]$/, ""), maxChars - 1, headChars)}…`;
}

export function statesFaultIn(text: string): boolean {
  return FAULT.test(text);
}
