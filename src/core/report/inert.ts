import { stripVTControlCharacters } from "node:util";
import { webAddress } from "./web-address.ts";

const MAX_URL_CHARS = 2000;

/** Zero-width space: stops GitHub, and bots that watch it, from recognising what a reader still sees whole. */
const BREAK = "\u200b";

/** Controls, and the characters that hide text or reorder it. Joiners stay: several scripts need them. */
const INVISIBLE = /(?![\t\n\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029\u{e0000}-\u{e01ef}]/gu;

/** A code span, or an address that GitHub would turn into a link. */
const LITERAL = /(`[^`\n]+`|(?:\b(?:https?|ftp):\/\/|\bwww\.)[^\s`]*[^\s`.,;:)\]])/i;

/** Where a line would open a list or draw a rule. */
const BLOCK_START = /^(\d+(?=[.)](?: |$))|(?=[-+](?: |$)|[-=]{2}|=$))/;

/** Models open a fence at the end of a sentence too. */
const FENCE_START = /^([^`~]*)(`{3,}|~{3,})[\w+-]* *$/;
const FENCE_END = /^( *)(`{3,}|~{3,}) *$/;

export function visible(text: string): string {
  return stripVTControlCharacters(text).replace(INVISIBLE, "");
}

/** One line of at most `maxChars`. */
export function oneLine(text: string, maxChars = Number.POSITIVE_INFINITY): string {
  return clip(visible(text).replace(/\s+/g, " ").trim(), maxChars);
}

export function clip(text: string, maxChars: number): string {
  if (text.length <= maxChars) return text;
  return `${text.slice(0, maxChars - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Safe on a terminal and in the Actions runner's log, which obeys `::name::` at a line's start and `##[name]` anywhere. */
export function inertTerminal(text: string): string {
  return visible(text)
    .replaceAll("##[", "## [")
    .replace(/^([^\S\n]*):(?=:)/gm, "$1: ");
}

/** The same data as JSON.stringify gives, spelled so that neither a terminal nor the Actions runner acts on it. */
export function inertJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replace(/#(?=#\[)|[\u007f-\u009f\p{Cf}\u2028\u2029]/gu, (char) =>
    char.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
  );
}

/** One line of Markdown that shows `text` and does nothing: no mention, reference, link, image, HTML or command. */
export function inertMarkdown(text: string): string {
  return oneLine(text)
    .split(LITERAL)
    .map((part, index) => (index % 2 === 0 ? escapeProse(part) : codeSpan(part.replaceAll("`", ""))))
    .reduce((line, part) => (line.endsWith("`") && part.startsWith("`") ? `${line} ${part}` : line + part), "")
    .replace(BLOCK_START, "$1\\");
}

/** Markdown that keeps the paragraphs, lines and fenced code of `text`, and is otherwise as inert as `inertMarkdown`. */
export function inertBlocks(text: string): string {
  const blocks: string[] = [];
  let lines: string[] = [];
  let fence: string | undefined;
  const endBlock = () => {
    // Two spaces end a line in the job summary too, where a bare line break does not.
    if (lines.length > 0) blocks.push(fence ? codeBlock(lines.join("\n")) : lines.map(inertMarkdown).join("  \n"));
    lines = [];
  };
  for (const line of visible(text).split("\n")) {
    const [, before = "", mark] = line.match(fence ? FENCE_END : FENCE_START) ?? [];
    if (mark && (!fence || mark.startsWith(fence))) {
      if (before.trim() !== "") lines.push(before);
      endBlock();
      fence = fence ? undefined : mark;
    } else if (fence || line.trim() !== "") lines.push(line);
    else endBlock();
  }
  endBlock();
  return blocks.join("\n\n");
}

function escapeProse(text: string): string {
  return text
    .replace(/[\\`*[\]|~$]|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&")
    .replace(/[@#]|\bGH-(?=\d)|:(?=\/\/)|www(?=\.)/gi, `$&${BREAK}`)
    .replace(/\/(?=agent\b)|^\//gi, `/${BREAK}`)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

/** A `#12` that `escapeProse` has broken, but for one after a repository's name. A link's text is skipped whole. */
const BROKEN_REFERENCE = /(?<!\\)\[(?:\\.|`[^`\n]*`|[^\\\]\n`]){0,2000}\]\(|(?<![\w/.!-])#\u200b(\d{1,9})\b/g;

/** The numbers of the issues that inert Markdown names in its prose. */
export function referencesIn(markdown: string): number[] {
  return [...markdown.matchAll(BROKEN_REFERENCE)].flatMap(([, number]) => (number ? [Number(number)] : []));
}

/** Makes links of those that have an address in `urls`, which must be ours and not from the text. */
export function linkReferences(markdown: string, urls: Map<number, string>): string {
  return markdown.replace(BROKEN_REFERENCE, (whole, number) => {
    const url = urls.get(Number(number));
    return url ? `[#${number}](${url})` : whole;
  });
}

export function codeSpan(text: string): string {
  const content = oneLine(text);
  const fence = fenceFor(content, 1);
  return fence === "`" && content !== "" ? `\`${content}\`` : `${fence} ${content} ${fence}`;
}

export function codeBlock(text: string, language = "text"): string {
  const content = visible(text);
  const fence = fenceFor(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

function fenceFor(content: string, shortest: number): string {
  const longest = (content.match(/`+/g) ?? []).reduce((length, run) => Math.max(length, run.length), 0);
  return "`".repeat(Math.max(shortest, longest + 1));
}

/** A link when `url` is a web address, and the text alone otherwise. */
export function markdownLink(text: string, url: string | undefined): string {
  const address = webAddress(url);
  if (!address || address.length > MAX_URL_CHARS) return inertMarkdown(text);
  const target = address.replace(/[()\\`|]/g, (char) => `%${char.charCodeAt(0).toString(16)}`);
  return `[${inertMarkdown(text)}](${target})`;
}

/** `summary` is ours or escaped; `body` is Markdown. */
export function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`;
}
