import { oneLine } from "../../core/report/inert.ts";

/** What a failing thing is called. `long` is used when two different things would share `short`. */
export interface Naming {
  short: string;
  long: string;
}

const MAX_NAME_CHARS = 120;

const DATE_OR_TIME =
  /\b\d{4}[-/]\d\d[-/]\d\d(?:[T ]\d\d:\d\d[\d:.,]*(?:Z|[+-]\d\d:?\d\d)?)?|\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun),? )?(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) +\d\d?\b|\b\d\d?:\d\d:\d\d[\d.,]*/g;
const UNIT = "(?:(?:%|[kmgtp]i?b?|b|[nuµm]?s|sec|min|[hdwyx])(?:/s)?|/s)";
/** 95%, 0/1, 1.2Gi, 3d4h, 40ms: what is measured, as against a name that holds digits. */
const QUANTITY = new RegExp(String.raw`^[-+<>~$]?\d+(?:(?:[.,/:]|${UNIT})\d+)*${UNIT}?$|^[-\d.]+e[-+]?\d+$`, "i");
const ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?$/;
/** Of a request or a trace: it is another on every line. */
const RANDOM_ID = /^(?=.*\d)[\da-f]{8,}(?:-[\da-f]{4,})*$/i;
/** The number after one of these says which one, not how many. */
const NUMBERED =
  /^(?:worker|shard|port|partition|replica|slot|node|server|host|instance|broker|member|cpu|gpu|unit)[:=]?$/i;
const AGE_WORD = /^(?:ago|(?:second|minute|hour|day|week|month)s?)$/i;
const LEVEL = /^\W*(?:err(?:or)?|fatal|panic|crit(?:ical)?|warn(?:ing)?|fail(?:ed|ure)?|down|unhealthy|missing)\W*$/i;

/** The thing that a line is about, without what drifts. `before` and `after` lie on each side of the part that failed. */
export function nameOfLine(before: string, failed: string, after: string): Naming {
  const line = (before + failed + after).slice(0, 2000);
  const undated = line.replace(DATE_OR_TIME, " ");
  const words = wordsOf(undated);
  const long = nameFrom(words);
  const [first = ""] = words;
  if (undated.trimStart().slice(0, 5) !== line.trimStart().slice(0, 5) || LEVEL.test(first ?? "")) {
    return { short: long, long };
  }
  if (first?.endsWith(":")) return { short: nameFrom([first]), long };

  // In a table the name comes first, and the state, which may change while the thing stays broken, later.
  const lead = before.trim() === "" ? words : wordsOf(before.slice(0, 2000).replace(DATE_OR_TIME, " "));
  const end = lead.indexOf(undefined);
  const named = end < 0 ? lead : lead.slice(0, end);
  const mount = end >= 0 && words.at(-1)?.startsWith("/") ? words.slice(-1) : [];
  return { short: nameFrom([...named, ...mount]) || long, long };
}

const NAME_FIELDS = [
  ...["name", "hostname", "host", "instance", "mountpoint", "mount", "service", "queue", "url", "path", "unit"],
  ...["id", "key"],
];

/** What a JSON record calls itself, leaving aside the field that is being judged. */
export function nameOfRecord(record: unknown, judged: string | undefined): string | undefined {
  if (typeof record !== "object" || record === null) return undefined;
  const fields = new Map(Object.entries(record).map(([key, value]) => [key.toLowerCase(), value]));
  const inner = (key: string) => nameOfRecord(fields.get(key), undefined);
  if (typeof fields.get(judged?.toLowerCase() ?? "") !== "object") fields.delete(judged?.toLowerCase() ?? "");

  const keys = [...NAME_FIELDS, ...[...fields.keys()].filter((key) => /(?:name|_id)$/.test(key))];
  const name = keys.map((key) => fields.get(key)).find((value) => /^(?:string|number)$/.test(typeof value));
  if (name === undefined) return inner("metadata") ?? inner("labels") ?? inner("metric");
  const space = fields.get("namespace") ?? fields.get("job");
  return oneLine(typeof space === "string" ? `${space}/${name}` : String(name), MAX_NAME_CHARS);
}

/** A line's words, with nothing in the place of each one that drifts. */
function wordsOf(text: string): (string | undefined)[] {
  const words = text.split(/[\s|]+/).filter(Boolean);
  return words.map((word, index) => {
    const bare = word.replace(/^[([{"']+|(?<![)\]}"',;.:])[)\]}"',;.:]+$/g, "");
    if (ADDRESS.test(bare) || (/^\d+$/.test(bare) && NUMBERED.test(words[index - 1] ?? ""))) return word;
    if (drifts(bare) || AGE_WORD.test(bare) || !/[\p{L}\d/]/u.test(bare)) return undefined;
    const [, key = "", value = ""] = bare.match(/^(.+?)["']?[=:]["']?([^=:]*)$/) ?? [];
    const isMeasure = drifts(value) && !NUMBERED.test(key) && !(bare.includes(":") && /^\d{2,5}$/.test(value));
    return isMeasure ? key : word.replace(/\[\d+\]/, "");
  });
}

function drifts(word: string): boolean {
  return word.length <= 40 && (QUANTITY.test(word) || RANDOM_ID.test(word));
}

function nameFrom(words: (string | undefined)[]): string {
  return oneLine(words.filter(Boolean).join(" "), MAX_NAME_CHARS).replace(/(?<![\s:,;=])[\s:,;=]+$/, "");
}
