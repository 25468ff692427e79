// A time stamp is known by its shape, and by standing before nearly every line. One on a few lines is a program's own.

/** `2026-12-01T`, `12/01/2026 `, `01-Dec-2026 `, `Tue Dec  1 `. */
const DATE = /(?:[A-Z][a-z]{2},? {1,2}){0,2}\d[\w/.-]{0,10}?,?(?: [A-Z][a-z]{2})?(?: \d{4})?[ T_:]/;
const TIME = /\d\d?:\d\d:\d\d(?:[.,:]\d{1,9})?(?: ?[AP]M)?(?:Z| ?(?:UTC|GMT|[A-Z]{1,2}[SD]T))?(?: ?[+-]\d\d:?\d\d)?/;
/** Seconds since 1970, or since the start. */
const SECONDS = /1\d{9}(?:\d{3}|\.\d{1,9})?|(?<=\[) {0,6}\+?\d{1,6}\.\d{1,9}s?(?=\])/;
const STAMP = new RegExp(
  `^[[(]?(?:(?:${DATE.source})?${TIME.source}(?: \\d{4}(?=[\\])]))?|${SECONDS.source})[\\])]?:?(?:[ \\t]|$)`,
);

const SAMPLE_LINES = 200;

/** What takes the stamp off a line, if more than `share` of these lines have one. */
export function stampRemover(texts: string[], share: number): ((text: string) => string) | undefined {
  const step = Math.ceil(texts.length / SAMPLE_LINES);
  const written = texts.filter((text, at) => at % step === 0 && text !== "");
  const stamped = written.filter((text) => STAMP.test(text));
  if (stamped.length < 2 || stamped.length < written.length * share) return undefined;
  // Some put a second space or a bar after the time.
  const rests = stamped.map((text) => text.replace(STAMP, ""));
  const gap = [/^[|-](?: |$)/, /^(?: |$)/].find((pattern) => rests.every((rest) => pattern.test(rest)));
  return (text) => (STAMP.test(text) ? text.replace(STAMP, "").replace(gap ?? "", "") : text);
}
