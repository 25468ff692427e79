import { NAME_CUE, type Secrecy, secrecyOf } from "./names.ts";
import { isSecretValue, isStandIn, REDACTED } from "./values.ts";

const JOINT = String.raw`(?:\\{0,3}["']\]?)?[ \t]{0,40}(?:=>|:=|=(?!=)|:(?!:)|\uff1a)[ \t]{0,40}|["'], ?(?=["'])|[ \t]{1,40}(?:\| )?|>`;
/** A name, and what joins it to its value. The name is read backwards from there, so that only its cue is searched for. */
const NAME = new RegExp(String.raw`(?:${NAME_CUE})[\w-]{0,40}(?=(?<joint>${JOINT}))(?<=(?<name>[\w.-]{1,100}))`, "gi");

const QUOTED = /(\\{1,3}")((?:(?!\\{1,3}").){1,8000})\1|(")((?:[^"\\\r\n]|\\.){1,8000})"|(')([^'\r\n]{1,8000})'/y;
/** Enough of a value to judge it by. The rest is read only if it is a secret, so no text is read many times. */
const JUDGED_CHARS = 200;
/** A comma, a semicolon, an ampersand, a quote or a backslash ends a value, unless more of the same word follows. */
const BARE = new RegExp(
  String.raw`(?:[^\s"'\\,;&<\p{Cc}]|[,;&](?![\w.-]{1,40}[=:]|[\s"'\\,;&]|$)|<(?!/)|(?<=\w)["'](?=\w)|\\(?![nrtux])(?=\w)){1,${JUDGED_CHARS}}`,
  "uy",
);
const REST_OF_BARE = /[^\s"'\\,;<\p{Cc}]*/uy;

/** Plain words up to the end of the line, of a quoted text or of a connection string's field. A flag or a path is none. */
const PHRASE = /[^\s"'\\;<>|=`]{1,60}(?: (?![-#&|>])[^\s"'\\;<>|=`/:]{1,60}){1,24}(?= {0,40}(?:[\r\n;"']|$)| {1,40}#)/y;
/** Where a setting's name starts: a line, perhaps after a time, a line number or a dash; a quoted text; or a field. */
const SETTING_START = /(?:(?:^|\n|\dZ |\d[:-])[ \t-]{0,40}(?:export )?|["';])$/;
/** These make a message about a password, or a command that is given one. */
const NOT_A_PHRASE =
  /(?:^| )(?:is|are|was|be|been|must|should|can|cannot|may|not|no|for|from|required|invalid|incorrect|missing|expired|failed|error|too|psql|make|npm|yarn|sudo)\b/i;

interface Assignment {
  before: string;
  name: string;
  joint: string;
  value: string;
  after: string;
  isQuoted: boolean;
}

/** Hides what is secret because of what it is called: `PGPASSWORD=…`, `"api_key": "…"`, `--token …`. */
export function hideAssignments(text: string): string {
  let [result, copied] = ["", 0];
  NAME.lastIndex = 0;
  for (let match = NAME.exec(text); match; match = NAME.exec(text)) {
    const { name = "", joint = "" } = match.groups ?? {};
    const nameStart = NAME.lastIndex - name.length;
    const before = text.slice(Math.max(0, nameStart - 80), nameStart);
    const secrecy =
      name === "Pwd" || (name.toLowerCase() === "pwd" && before.endsWith(";")) ? "password" : secrecyOf(name);
    const valueStart = NAME.lastIndex + joint.length;
    const phrase = secrecy && findPhrase(text, valueStart, { before, name, joint }, secrecy);
    if (phrase) {
      result += text.slice(copied, valueStart) + REDACTED;
      copied = NAME.lastIndex = valueStart + phrase.length;
      continue;
    }
    const place = secrecy && findValue(text, valueStart);
    if (!place) continue;
    const { start, end, isQuoted } = place;
    const value = text.slice(start, end);
    const after = isQuoted || value.length < JUDGED_CHARS ? text.slice(end, end + 4) : "";
    if (!isSecretValue(value, secrecy, isQuoted)) continue;
    if (!isAssignment({ before, name, joint, value, after, isQuoted }, secrecy)) continue;
    result += text.slice(copied, start) + REDACTED;
    copied = isQuoted || value.length < JUDGED_CHARS ? end : end + (matchAt(REST_OF_BARE, text, end)?.[0].length ?? 0);
    NAME.lastIndex = copied;
  }
  return result + text.slice(copied);
}

/** A password of several words, which YAML, properties, `env` and connection strings all write with no quotes. */
function findPhrase(text: string, at: number, lead: Pick<Assignment, "before" | "name" | "joint">, secrecy: Secrecy) {
  const mayHaveSpaces = secrecy === "password" || (secrecy === "key" && /SECRET$/.test(lead.name));
  if (!mayHaveSpaces || !/^ *[=:] *$/.test(lead.joint) || !SETTING_START.test(lead.before)) return undefined;
  const phrase = matchAt(PHRASE, text, at)?.[0];
  if (!phrase || NOT_A_PHRASE.test(phrase)) return undefined;
  // The first word tells a variable, a type, a count or code, however short it is.
  const [first = ""] = phrase.split(" ");
  return isStandIn(first) || /[(,[]/.test(first) || /^(?:await|new|lambda|\d+)$/.test(first) ? undefined : phrase;
}

function findValue(text: string, at: number) {
  const [, quote, quoted] = matchAt(QUOTED, text, at)?.filter(Boolean) ?? [];
  if (quote && quoted) return { start: at + quote.length, end: at + quote.length + quoted.length, isQuoted: true };
  // A line that was cut has lost its closing quote.
  const start = /^["']\w/.test(text.slice(at, at + 2)) ? at + 1 : at;
  const bare = matchAt(BARE, text, start)?.[0];
  return bare ? { start, end: start + bare.replace(/[)\]}]{1,9}$/, "").length, isQuoted: false } : undefined;
}

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Tells a name with its value from two words of a sentence or a list. */
function isAssignment(found: Assignment, secrecy: Secrecy): boolean {
  const { before, name, joint, value, after, isQuoted } = found;
  // A cache's key ends in a hash too, after a word or two.
  if (/^keys?$/i.test(name) && /^[A-Za-z]{1,20}\d{0,2}-/.test(value)) return false;
  const isFlag = /^--?[a-z]/.test(name) && !/^--(?:no|ask)-/.test(name) && !/^[A-Z_]+$/.test(value);
  if (joint === ">") return /<(?:\w{1,20}:)?$/.test(before) && after.startsWith("</");
  if (joint.includes(",")) return isFlag || (/\(["']$/.test(before) && /^[A-Z_]+$/.test(name) && /[a-z]/.test(value));
  if (joint.trim() === "") return isFlag || isSpacedSetting(found);
  if (joint.includes("|")) return isSpacedSetting(found);
  if (isQuoted || joint.includes("=")) return true;
  if (/\d/.test(value) && /^[\w+/=.~!@#%^*$-]{8,}$/.test(value)) return true;
  // After a colon, a sentence or a type may follow as well. A value is one word, and its name is no part of a sentence.
  const isInSentence = secrecy !== "password" && /[a-z] $/i.test(before);
  return endsLine(after) && !isInSentence && !/[/:]$/.test(before) && !/[:.]$/.test(value);
}

/** SQL, `.netrc`, a Dockerfile, `aws configure set`, redis.conf and tables put only a space before the value. */
function isSpacedSetting({ before, name, joint, value, after, isQuoted }: Assignment): boolean {
  if (/^password$/i.test(name)) {
    if (isQuoted && /\b(?:with|encrypted|login|(?:user|role) \S{1,40}) $/i.test(before)) return true;
    const isNetrc = /(?:\bmachine \S{1,70}|(?:^|\n|default|\bmachine \S{1,70})\s{0,9}login [^\s:]{1,70})\s{1,9}$/.test(
      before,
    );
    if (isNetrc || (/\blogin [^\s:]{1,70} $/.test(before) && endsLine(after))) return true;
  }
  if (/^(?:requirepass|masterauth|bindpw|rootpw)$/.test(name)) return isQuoted || endsLine(after);
  if (/\b(?:ENV|setx|setenv|config(?:ure)? set) (?:\S{1,60}:)?$/.test(before)) return true;
  const startsLine = /(?:^|\n)[ \t]{0,40}$/.test(before);
  return (
    startsLine && endsLine(after) && /\d/.test(value) && /[a-z]/i.test(value) && (joint.length > 1 || value.length >= 8)
  );
}

function endsLine(after: string): boolean {
  return /^(?:$|[,;"'\\}]| #|\p{Cc})/u.test(after);
}
