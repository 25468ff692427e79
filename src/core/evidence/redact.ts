import { hideAssignments } from "./secrets/assignments.ts";
import { hideInDocuments, startOfOpenRecord } from "./secrets/documents.ts";
import { secrecyOf } from "./secrets/names.ts";
import { hideByPlace } from "./secrets/places.ts";
import { hideTokens } from "./secrets/tokens.ts";
import { isSecretValue, REDACTED } from "./secrets/values.ts";

export { REDACTED };

/** Replaces secrets with a placeholder and keeps the number of lines. */
export type Redact = (text: string) => string;

/** Hiding a shorter value would hide ordinary words and numbers too. */
const MIN_SECRET_CHARS = 6;
const MAX_KEY_CHARS = 16 * 1024;

const SECRET_NAME =
  /token(?!s|izer)|secret|passw(?:or)?d|passphrase|credential|webhook|(?:api|access|private|routing|signing).?key|_(?:key|pass|pat|pwd|dsn)$/i;
/** These say where a secret is, or how to ask for one. */
const POINTER_NAME = /_(?:file|path|dir|directory|name|request_url)$/i;

/** A key cut short has no end, so its body is whatever looks like one. */
const PRIVATE_KEY =
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----)((?:(?!-----)[\s\S]){1,16384}(?=-----END )|(?:(?:\s|\\n){1,40}[\w+/=]{16,})+)/g;

/** Hides the values of secret-looking variables in `env`, the values in `secrets`, and whatever is named or shaped like a secret. */
export function createRedactor(env: NodeJS.ProcessEnv, secrets: string[] = []): Redact {
  const known = [...new Set([...secretsOf(env), ...secrets].flatMap(formsOf))].sort((a, b) => b.length - a.length);
  return (text) => {
    const shaped = hideTokens(text.replace(PRIVATE_KEY, hideKey));
    const named = known.reduce((rest, value) => rest.replaceAll(value, REDACTED), shaped);
    return hideAssignments(hideByPlace(hideInDocuments(named)));
  };
}

/** Whether a label or a variable holds a secret. In Kubernetes, `secret` only names one. */
export function isSecretEntry(name: string, value: string): boolean {
  const secrecy = name === "secret" ? undefined : secrecyOf(name);
  return secrecy !== undefined && isSecretValue(value, secrecy, true);
}

/** Where a secret of several lines starts whose end is yet to come, else the text's length. A stream waits there. */
export function startOfOpenSecret(text: string): number {
  const from = Math.max(0, text.length - MAX_KEY_CHARS);
  for (let at = text.indexOf("-----BEGIN ", from); at >= 0; at = text.indexOf("-----BEGIN ", at + 1)) {
    const end = text.indexOf("-----END ", at);
    if (end < 0 || !text.includes("\n", end)) return at;
  }
  return startOfOpenRecord(text);
}

function hideKey(_key: string, header: string, body: string): string {
  return header + body.replace(/[^\r\n]+/g, REDACTED);
}

function secretsOf(env: NodeJS.ProcessEnv): string[] {
  return Object.entries(env).flatMap(([name, value = ""]) => {
    if ((SECRET_NAME.test(name) && !POINTER_NAME.test(name)) || isSecretEntry(name, value)) return value;
    return value.match(/^[\w+]+:\/\/[^\s:/@]*:([^\s/]{12,})@/)?.[1] ?? [];
  });
}

/** A secret as programs print it: line by line, in a URL, in JSON, in hex and in base64. */
function formsOf(secret: string): string[] {
  const value = secret.trim();
  if (value.length < MIN_SECRET_CHARS) return [];
  const bytes = Buffer.from(value);
  const forms = [
    ...value.split(/[\r\n]+/).map((line) => line.trim()),
    encodeURIComponent(bytes.toString()),
    new URLSearchParams({ value }).toString().slice("value=".length),
    JSON.stringify(value).slice(1, -1),
    bytes.toString("hex"),
    ...base64FormsOf(bytes),
  ];
  return forms.filter((form) => form.length >= MIN_SECRET_CHARS && !/^-----[A-Z ]+-----$/.test(form));
}

/** Inside a longer text, such as `user:secret`, the value may start at any of three offsets. */
function base64FormsOf(bytes: Buffer): string[] {
  const inner = [0, 1, 2].map((skipped) => bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3)));
  return [bytes, ...inner].flatMap((part) => [part.toString("base64"), part.toString("base64url")]);
}
