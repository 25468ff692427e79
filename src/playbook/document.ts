import { type Document, isMap, isNode, isPair, isScalar, isSeq, LineCounter, parseDocument, visit } from "yaml";
import { messageOf } from "../core/errors.ts";
import type { Complain, Path, Problem } from "./problem.ts";

export const MAX_BYTES = 256 * 1024;
const MAX_DEPTH = 20;
const MAX_ALIASES = 100;

export interface YamlFile {
  data: Record<string, unknown>;
  complain: Complain;
}

/** Reads YAML into plain data. What is wrong with it, now or when `complain` is called, goes into `problems`. */
export function readYaml(file: string, text: string, problems: Problem[]): YamlFile | undefined {
  const lineCounter = new LineCounter();
  const source = text.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n");
  const note = (offset: number, message: string): undefined => {
    const before = source.slice(0, offset).split("\n");
    problems.push({ file, line: before.length, column: (before.at(-1)?.length ?? 0) + 1, message });
  };

  if (Buffer.byteLength(text) > MAX_BYTES) return note(0, "The file is over 256 KiB. Move commands into toolsets.");
  const garbled = source.search(/[\0\uFFFD]/);
  if (garbled >= 0) return note(garbled, "The file is not UTF-8 text. Save it as UTF-8.");

  const document = parseDocument(source, { lineCounter, merge: true, prettyErrors: false, logLevel: "error" });
  const faults = [...document.errors, ...document.warnings];
  // One slip makes the parser stumble several times on its line.
  const firstOfLine = new Map(faults.toReversed().map((fault) => [lineCounter.linePos(fault.pos[0]).line, fault]));
  for (const [line, { code, message, pos }] of firstOfLine) {
    note(pos[0], adviceOn(code, message, source.split("\n")[line - 1] ?? ""));
  }
  if (faults.length > 0) return undefined;
  if (!isMap(document.contents)) return note(0, "The file holds no keys. Start with description: and commands:.");

  const tooDeep = keepSpelling(document);
  if (tooDeep !== undefined) return note(tooDeep, TOO_DEEP);
  try {
    // The copy shares nothing between an anchor and its aliases, and cannot be made of an alias that holds itself.
    const data = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIASES })));
    return { data, complain: (path, message) => note(offsetOf(document.contents, path), message) };
  } catch (error) {
    const cause = messageOf(error).split("\n")[0];
    return note(
      Math.max(0, source.search(/(?<=[\s[,])\*\S/)),
      `An alias cannot be expanded (${cause}). Quote a value that starts with *, and use at most ${MAX_ALIASES} aliases.`,
    );
  }
}

const TOO_DEEP = `The file is nested more than ${MAX_DEPTH} levels deep. Check its brackets and indentation.`;

function adviceOn(code: string, message: string, line: string): string {
  if (code === "RESOURCE_EXHAUSTION") return TOO_DEEP;
  if (code === "DUPLICATE_KEY") return `${line.trim().split(":")[0]} appears twice. Rename or remove one.`;
  if (code === "MULTIPLE_DOCS") return "A file holds one playbook. Move what follows --- to a file of its own.";
  if (code === "TAB_AS_INDENT") return "YAML does not allow tabs as indentation. Use spaces.";
  if (code === "BAD_DQ_ESCAPE") return `${message}. Put a value with backslashes in single quotes.`;
  if (/(^|[[{,:-])\s*[^"'\s]{0,200}\$\{\{/.test(line)) {
    return 'Inside [ ] or { }, YAML needs quotes around ${{ }}. Write "${{ name }}".';
  }
  return `This is not valid YAML: ${message}. Check the indentation, and quote a value that holds ": " or starts with a symbol.`;
}

const ALWAYS_TEXT = /^((commands|actions|mcp)\/[^/]+\/run|fix\/[^/]+\/\w+\/run|on\/alert\/[^/]+|targets\/name)$/;
const A_VALUE = /\/(params\/[^/]+\/(values|default|value)|(with|example|env|set_env)\/[^/]+)$|^targets\/[^/]+$/;

/**
 * YAML reads 1.10 as 1.1, 0755 as 755 and `true` as no text at all. What is bound for a command keeps its spelling.
 * Returns the offset of a part that is nested too deep, if there is one.
 */
function keepSpelling(document: Document): number | undefined {
  let tooDeep: number | undefined;
  visit(document, {
    Node(role, node, ancestors) {
      if (ancestors.filter(isNode).length > MAX_DEPTH) {
        tooDeep = node.range?.[0] ?? 0;
        return visit.BREAK;
      }
      if (role === "key" || !isScalar(node) || typeof node.value === "string" || !node.source) return undefined;
      const keys = ancestors.flatMap((pair) => (isPair(pair) ? [String(pair.key)] : [])).join("/");
      const isPlainNumber = typeof node.value === "number" && String(node.value) === node.source;
      if (ALWAYS_TEXT.test(keys) || (A_VALUE.test(keys) && !isPlainNumber)) node.value = node.source;
      return undefined;
    },
  });
  return tooDeep;
}

/** Where the key or item at `path` starts, or else the nearest one above it. */
function offsetOf(node: unknown, [step, ...rest]: Path, found = 0): number {
  if (step === undefined) return found;
  if (isSeq(node)) {
    const item = node.items[Number(step)];
    return isNode(item) ? offsetOf(item, rest, item.range?.[0]) : found;
  }
  const pair = isMap(node) ? node.items.find(({ key }) => String(key) === step) : undefined;
  return isNode(pair?.key) ? offsetOf(pair.value, rest, pair.key.range?.[0]) : found;
}
