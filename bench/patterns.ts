// Looks for a regular expression of ours that blows up. Each gets long runs of the characters and words that it names.
// Usage: tsx bench/patterns.ts. It prints those whose time grows much faster than their input.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { runInNewContext } from "node:vm";

const SIZE = 2000;
const LITERAL = /(?<=[=(,:[|&?!] *|^ *)\/(?![*/])((?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/\\[\n])+)\/([a-z]*)/gm;
const root = join(import.meta.dirname, "../src");
const slow = [];
let total = 0;

for (const file of readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
  const code = readFileSync(join(root, file), "utf8").replace(/^\s*(\/\/|\/?\*).*$/gm, "");
  for (const [, source, flags] of code.matchAll(LITERAL)) {
    const pattern = compiled(source, flags);
    if (!pattern) continue;
    total++;
    const words = [...new Set(source.match(/[A-Za-z]{3,}:? ?/g))].slice(0, 12);
    const pieces = [...words, " ", "a", "1", "a.", "a/", "a ", "-", "\n", "1.", "a:", "_", '"', "(", "\\"];
    const inputs = pieces.flatMap((piece) =>
      ["", ...words.slice(0, 3)].map((start) => (size) => `${start}${piece.repeat(size / piece.length)}\u0001`),
    );
    const worst = inputs.map((input) => ({ input, ms: timeOf(pattern, input(SIZE)) })).sort((a, b) => b.ms - a.ms)[0];
    if (worst.ms < 1) continue;
    const doubled = timeOf(pattern, worst.input(2 * SIZE));
    slow.push({
      file,
      source: source.slice(0, 60),
      ms: Math.round(doubled),
      power: Math.log2(doubled / worst.ms).toFixed(1),
    });
  }
}
console.table(slow.sort((a, b) => b.ms - a.ms).slice(0, 15));
console.log(`${total} patterns. "ms" is for ${2 * SIZE} characters, the longest line that a log keeps.`);

function compiled(source, flags) {
  try {
    return new RegExp(source, flags);
  } catch {
    // A division or a path that only looked like a pattern.
    return undefined;
  }
}

function timeOf(pattern, text) {
  const run = () => {
    const start = performance.now();
    text.replace(pattern, "");
    return performance.now() - start;
  };
  // Only a script's time limit can stop a pattern, and it costs too much to use for every input.
  const probe = performance.now();
  text.slice(0, 24).concat("\u0001").replace(pattern, "");
  return performance.now() - probe > 2 ? runInNewContext("run()", { run }, { timeout: 10_000 }) : run();
}
