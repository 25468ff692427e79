import { decode, encodingOf } from "../../core/decode.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { BuiltIn, BuiltInCall } from "./built-in.ts";

const MAX_LINES_FROM_A_FILE = 50;
const MAX_UTF16_FILES = 20;
const COLOUR = "(\x1b\\[[0-9;:]*[mK])*";
/** Our patterns spell out each byte, whatever locale the machine has. */
const GREP = ["env", "LC_ALL=C", "grep"];
/** The same, with its complaints among its lines, since they say what it passed over. */
const GREP_WITH_COMPLAINTS = ["sh", "-c", 'LC_ALL=C grep "$@" 2>&1; [ $? -le 2 ]', "sh"];
/** Lists the files with a line that starts with UTF-16's byte order mark, which no argument of ours could hold. */
const GREP_FOR_MARK = [
  ...["sh", "-c", String.raw`LC_ALL=C grep -rlas -e "^$(printf '\377\376')" -e "^$(printf '\376\377')" "$@"; true`],
  "sh",
];

// grep and tail read a log of any size, on any host. They cannot read UTF-16, so we do that here.
export const commands = {
  async count(call, text, path) {
    const pattern = patternFor(text);
    const lines = await linesIfUtf16(call, path, text);
    if (lines) return [String(numbered(lines, new RegExp(pattern)).length)];
    return linesOf(await call.run([...GREP, "-acE", "-e", pattern, "--", path]));
  },

  async search_log(call, text, path) {
    const pattern = patternFor(text, { inAnyCase: true });
    const lines = await linesIfUtf16(call, path, text);
    if (lines) return numbered(lines, new RegExp(pattern, "i"));
    return linesOf(await call.run([...GREP, "-aniE", "-e", pattern, "--", path]));
  },

  async tail(call, count, path) {
    const lines = await linesIfUtf16(call, path);
    return lines?.slice(-Number(count)) ?? linesOf(await call.run(["tail", "-n", count, "--", path]));
  },

  /** `leftOut` are grep's flags for what it must not look into. */
  async search(call, text, path, ...leftOut) {
    const pattern = patternFor(text);
    const where = ["--devices=skip", ...leftOut, "--", path];
    const limit = `--max-count=${MAX_LINES_FROM_A_FILE + 1}`;
    const isFile = (await call.run(["find", path, "-prune", "-type", "f"])) !== "";
    const [printed, marked] = await Promise.all([
      call.run([...GREP_WITH_COMPLAINTS, isFile ? "-ranE" : "-rnE", limit, "-e", pattern, ...where]),
      call.run([...GREP_FOR_MARK, ...where]).then(linesOf),
    ]);
    const complaints = linesOf(printed).filter((line) => line.startsWith("grep: "));
    if (complaints.length > 0) call.sawOnlyPart(`Not everything was searched: ${someOf(complaints, 3)}.`);
    if (marked.length > MAX_UTF16_FILES) call.sawOnlyPart("Too many files are in UTF-16. Search a smaller folder.");
    if (isFile && marked.length === 0) await linesIfUtf16(call, path, text);

    const found = linesOf(printed).filter((line) => !line.startsWith("grep: "));
    for (const file of marked.slice(0, MAX_UTF16_FILES)) {
      // In a folder, a picture or an archive may hold the mark by chance.
      const lines = isUtf16(await startOf(call, file)) ? await linesIfUtf16(call, file) : [];
      found.push(...numbered(lines ?? [], new RegExp(pattern)).map((line) => (isFile ? line : `${file}:${line}`)));
    }
    return firstOfEachFile(call, found, isFile ? path : undefined);
  },
} satisfies Record<string, BuiltIn>;

/** For grep -E and for RegExp. It finds the text however its accents are stored, and with colour codes between its words. */
function patternFor(text: string, { inAnyCase = false } = {}): string {
  const parts = text.normalize().match(/[A-Za-z\d]+|./gsu) ?? [];
  const patterns = parts.map((part) => {
    if (isAscii(part)) return part.replace(/[\\^$.*+?()[{|]/, "\\$&");
    const cases = inAnyCase ? [part, part.toLowerCase(), part.toUpperCase()] : [part];
    return `(${[...new Set(cases.flatMap((each) => [each, each.normalize("NFD")]))].join("|")})`;
  });
  return patterns.join(COLOUR);
}

/** For any other file it gives nothing, and says so if `text` could be in it unseen. */
async function linesIfUtf16(call: BuiltInCall, path: string, text = ""): Promise<string[] | undefined> {
  const start = await startOf(call, path);
  if (isUtf16(start)) return linesOf((await call.run(["cat", "--", path])).replaceAll("\r\n", "\n"));
  if (isBinary(start) || (!isAscii(text) && (await holdsOtherEncoding(call, path)))) {
    call.sawOnlyPart(`${path} is not UTF-8 text, so words in it may be missed.`);
  }
  return undefined;
}

async function startOf(call: BuiltInCall, path: string): Promise<Buffer> {
  const hex = await call.run(["od", "-An", "-v", "-tx1", "-N256", "--", path]);
  return Buffer.from(hex.replace(/\s/g, ""), "hex");
}

function isUtf16(start: Buffer): boolean {
  return encodingOf(start) !== "utf-8";
}

/** UTF-16 with no mark, or a packed log. Every byte is a letter in Latin-1, so a letter that is cut in two is no fault. */
function isBinary(start: Buffer): boolean {
  const isPacked = /^(?:1f8b|fd377a58|28b52ffd|425a68|504b0304)/.test(start.toString("hex"));
  return isPacked || decode(start, "latin1").isUndecoded;
}

/** A dot matches no byte that is not part of a letter. */
async function holdsOtherEncoding(call: BuiltInCall, path: string): Promise<boolean> {
  return (await call.run(["env", "LC_ALL=C.UTF-8", "grep", "-alxv", "-e", ".*", "--", path])) !== "";
}

function firstOfEachFile(call: BuiltInCall, lines: string[], onlyFile?: string): string[] {
  const counts = new Map<string, number>();
  const kept = lines.filter((line) => {
    const file = onlyFile ?? line.slice(0, line.search(/:\d+:/));
    counts.set(file, (counts.get(file) ?? 0) + 1);
    return (counts.get(file) ?? 0) <= MAX_LINES_FROM_A_FILE;
  });
  if (kept.length < lines.length)
    call.sawOnlyPart(`Only the first ${MAX_LINES_FROM_A_FILE} lines of a file are shown.`);
  return kept;
}

function numbered(lines: string[], pattern: RegExp): string[] {
  return lines.flatMap((line, index) => (pattern.test(line) ? `${index + 1}:${line}` : []));
}

function linesOf(output: string): string[] {
  return output === "" ? [] : output.replace(/\n$/, "").split("\n");
}

function isAscii(text: string): boolean {
  return /^\p{ASCII}*$/u.test(text);
}
