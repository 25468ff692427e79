import type { Secrecy } from "./names.ts";

export const REDACTED = "[redacted]";

/** A shorter key is a parser's token, or a count. */
const MIN_CHARS = { password: 3, key: 8, maybe: 8 };

/** What stands where a secret would. A password may start with any sign, so each is known by more than its first. */
const STAND_INS = [
  /^(?:\*{3}|\*+$|\[(?:redacted|filtered|masked|hidden)|[[\](){}<>=:|.-]+$)/i,
  // A variable: `$DB_PASSWORD`, `$token`, `${…}`, `$(…)`, `%TOKEN%`. `$x7Kq` is none.
  /^\$(?:[{(]|(?:[A-Z_][A-Z\d]{0,30}_[A-Z\d_]{1,60}|[A-Za-z_]{0,60}\d?)(?:$|[.:/)[`-]))/,
  /^%(?:\w{1,60}%|[a-z]$|[({])/,
  // A template or a remark: `{{ token }}`, `<your key>`, `(sensitive value)`.
  /^(?:\{\{|#\{|[<{[(][A-Za-z_ .-]{0,60}(?:$|[>}\])(:=]))/,
  /^--?[a-z-]{1,40}(?:$|=)/,
  /^(?:(?:\.{1,2}|~)\/|\/[a-z_.-]{1,30}[/.]|\/Users\/|[A-Z]:\\|https?:\/\/)/,
];
/** What programs and messages say about a secret. */
const WORD =
  /^(?:true|false|yes|no|on|off|null|nil|none|undefined|unset|empty|str|string|bytes|text|any|optional|required|missing|invalid|incorrect|expired|hidden|redacted|filtered|inherit|ok|passed|failed|skipped|error|password|command|enabled|disabled)\W?$/i;
/** A call, an index, a member or a variable's name: `lexer.next()`, `env[name]`, `self.password`, `GITHUB_TOKEN`. */
const CODE = /^[A-Za-z_][\w.]{0,100}[([]|^[A-Za-z_]{1,40}(?:\.[A-Za-z_]{1,40}){1,9}\W{0,9}$|^[A-Z]+(?:_[A-Z]+)+$/;
const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function isStandIn(value: string): boolean {
  return WORD.test(value) || STAND_INS.some((pattern) => pattern.test(value));
}

/** Whether a value could be the secret that its name promises. */
export function isSecretValue(value: string, secrecy: Secrecy, isQuoted: boolean): boolean {
  if (value.length < MIN_CHARS[secrecy] || isStandIn(value)) return false;
  // A password may hold a bracket, as in `x7K(q`, where code seldom has a digit before a letter.
  if (!isQuoted && CODE.test(value) && !/^[A-Za-z\d]{0,40}\d[A-Za-z]/.test(value)) return false;
  if (secrecy === "password") return true;
  return !/\s/.test(value) && (secrecy === "key" || looksRandom(value));
}

/** Names are words, with a number at the end at most. Keys mix letters and digits from their start. */
function looksRandom(value: string): boolean {
  if (UUID.test(value) || isEncodedLogin(value)) return true;
  const start = value.match(/^(?:\w{1,8}[_:-]){0,2}([A-Za-z\d+/]{14,})/)?.[1] ?? "";
  return (start.match(/\d[A-Za-z]/g) ?? []).length >= 2;
}

/** `user:password` in base64, as Docker and npm keep it. */
function isEncodedLogin(value: string): boolean {
  return /^[\w+/]+=?=?$/.test(value) && /^[\w.@$-]{2,}:[ -~]{3}/.test(Buffer.from(value, "base64").toString("latin1"));
}
