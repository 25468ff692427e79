import { NAME_CUE, secrecyOf } from "./names.ts";
import { isSecretValue, REDACTED } from "./values.ts";

const QUOTE = String.raw`\\{0,3}["']?`;
const SECRET_NAME = String.raw`(?<name>[\w./-]{1,100})`;
const nameField = `(?:name|key)${QUOTE}[:=] ?${QUOTE}${SECRET_NAME}${QUOTE}`;
const valueField = `value${QUOTE}[:=] ?`;
const QUOTED = String.raw`\\"(?:[^\\\r\n]|\\[^"\r\n]){1,8000}\\"|"(?:[^"\\\r\n]|\\.){1,8000}"|'[^'\r\n]{1,8000}'`;
const VALUE = String.raw`${QUOTED}|[^\s"'\\][^\r\n,}]{0,8000}`;
/** Until its name is seen, a value with no quotes is read only a short way, since most are of no interest. */
const EARLY_VALUE = String.raw`${QUOTED}|[^\s"'\\,}]{1,100}(?=[\s,])`;
/** Nothing that ends a record may come between its two fields. The second may have a line number, as from grep. */
const BETWEEN = String.raw`,?\s{0,3}(?:\d{1,7}[:-])?\s{0,80}(?:"Type": ?"\w{1,20}",\s{0,80})?${QUOTE}(?:Parameter)?`;

const NAME_THEN_VALUE = new RegExp(`(?<lead>${nameField}${BETWEEN}${valueField})(?<value>${VALUE})`, "gi");
const VALUE_THEN_NAME = new RegExp(`(?<lead>${valueField})(?<value>${EARLY_VALUE})(?=${BETWEEN}${nameField})`, "gi");
const HAS_VALUE_FIELD = new RegExp(valueField, "i");
const LAST_NAME = new RegExp(String.raw`(?:name|key)["']?: ?["']?[\w.-]{0,60}(?:${NAME_CUE})`, "i");

/** A YAML key whose value is the lines below it. */
const BLOCK_START = /^(?<indent>[ -]{0,80})(?<name>[\w.-]{1,100}):(?<scalar> [|>][+-]?)?\r?$/;
const KUBERNETES_SECRET = /kind\\?"?: ?\\?"?Secret\b/;
const JSON_DATA = /"(?:data|stringData)\\?": ?\{[^{}]*\}/g;

/** Hides secrets whose name is in another field or on another line, as in Kubernetes' `env` and its Secrets. */
export function hideInDocuments(text: string): string {
  let rest = text;
  if (HAS_VALUE_FIELD.test(rest)) rest = rest.replace(NAME_THEN_VALUE, hideField).replace(VALUE_THEN_NAME, hideField);
  if (!/: [|>][+-]?\r?\n/.test(rest) && !KUBERNETES_SECRET.test(rest)) return rest;
  return rest
    .split(/(?=^---|^(?:- |[ ]{0,12}")?apiVersion)/m)
    .map(hideInDocument)
    .join("");
}

/** Where a record starts whose value may be yet to come, else the text's length. */
export function startOfOpenRecord(text: string): number {
  const from = Math.max(0, text.length - 400);
  const at = text.slice(from).search(LAST_NAME);
  return at < 0 ? text.length : from + at;
}

function hideField(whole: string, ...rest: unknown[]): string {
  const { lead, name, value } = rest.at(-1) as { lead: string; name: string; value: string };
  const quote = value.match(/^\\?["']/)?.[0] ?? "";
  const secrecy = secrecyOf(name);
  const isSecret = secrecy && isSecretValue(value.slice(quote.length, value.length - quote.length), secrecy, true);
  return isSecret ? lead + quote + REDACTED + quote : whole;
}

function hideInDocument(document: string): string {
  const isSecret = KUBERNETES_SECRET.test(document);
  let block: { indent: number; keepsKeys: boolean } | undefined;
  const lines = document.split("\n").map((line) => {
    const indent = line.search(/\S/);
    if (indent < 0) return line;
    if (block && indent > block.indent) {
      const key = block.keepsKeys ? (line.slice(indent).match(/^[\w.-]{1,253}: /)?.[0] ?? "") : "";
      return line.slice(0, indent) + key + REDACTED + (line.endsWith("\r") ? "\r" : "");
    }
    block = blockStartedBy(line, isSecret);
    return line;
  });
  const yaml = lines.join("\n");
  return isSecret
    ? yaml.replace(JSON_DATA, (data) => data.replace(/(": ?\\?")(?:[^"\\]|\\[^"])+/g, `$1${REDACTED}`))
    : yaml;
}

function blockStartedBy(line: string, isInSecret: boolean) {
  const { indent = "", name, scalar } = BLOCK_START.exec(line)?.groups ?? {};
  if (name === undefined) return undefined;
  if (!scalar)
    return isInSecret && /^(?:data|stringData)$/.test(name) ? { indent: indent.length, keepsKeys: true } : undefined;
  const secrecy = secrecyOf(name);
  return secrecy && secrecy !== "maybe" ? { indent: indent.length, keepsKeys: false } : undefined;
}
