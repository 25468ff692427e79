// Fails if a regular expression under src/ can be made slow. recheck looks for the input, and V8 is timed on it.
// Usage: tsx scripts/check-patterns.ts [--save] [--all]
// Checking them all takes minutes, so checked-patterns.txt has a hash of each that has passed. --save brings it up to
// date, and --all ignores it.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { runInNewContext } from "node:vm";
import { check } from "recheck";
import { findPatterns } from "./find-patterns.ts";

const PASSED = new URL("checked-patterns.txt", import.meta.url);
const MAX_MS = 200;
const SEARCH = { timeout: 3000, randomSeed: 1, maxIteration: 2, attackLimit: 2e7, maxAttackStringSize: 4000 };
const SHORT_STAGES = { seedingTimeout: 30, incubationTimeout: 50, attackTimeout: 100 };

const earlier = new Set(process.argv.includes("--all") ? [] : readFileSync(PASSED, "utf8").split("\n"));
const patterns = new Map(
  (await findPatterns()).filter(({ source }) => /[*+{]/.test(source)).map((one) => [hashOf(one), one]),
);
const passed = [];
for (const [hash, pattern] of patterns) {
  const input = earlier.has(hash) ? undefined : await slowInputFor(pattern);
  if (input) console.error(`${pattern.where} takes over ${MAX_MS} ms on ${sizeFor(pattern)} characters: ${input}`);
  else passed.push(hash);
}
if (process.argv.includes("--save")) writeFileSync(PASSED, `${passed.sort().join("\n")}\n`);
console.log(`${passed.length} of ${patterns.size} patterns with a repeat pass.`);
// recheck keeps its process open.
process.exit(passed.length < patterns.size ? 1 : 0);

/** A log's lines are cut to 4,000 characters, after they are cleaned. Elsewhere, quadratic time is too slow. */
function sizeFor({ where }) {
  return where.startsWith("src/logs/") && !/clean\.ts|dialects/.test(where) ? 4000 : 50_000;
}

function hashOf(pattern) {
  return createHash("sha256")
    .update(`${sizeFor(pattern)} ${pattern.flags} ${pattern.source}`)
    .digest("hex")
    .slice(0, 10);
}

async function slowInputFor(pattern) {
  const { status, attack } = await check(pattern.source, pattern.flags, { ...SEARCH, ...SHORT_STAGES });
  const attacks = status === "unknown" ? ownWordsOf(pattern) : [attack].filter(Boolean);
  const slow = attacks.find((one) => isSlow(pattern, one));
  return slow && JSON.stringify([...slow.pumps.map(({ prefix, pump }) => `${prefix}(${pump})…`), slow.suffix].join(""));
}

/** Where recheck gives up: runs of the words that the pattern names, alone and in pairs. */
function ownWordsOf({ source }) {
  const words = [...new Set(source.replace(/\\[a-z]/gi, "|").match(/[A-Za-z][A-Za-z :']{2,}/g))].slice(0, 30);
  const pairs = words.slice(1).map((word, at) => `${words[at]} ${word} `);
  const pumps = [...words.map((word) => `${word} `), ...pairs, ...' a1-_"(\\', "a.", "a/", "a ", "a:"];
  return ["", ...words.slice(0, 2)].flatMap((prefix) =>
    pumps.map((pump) => ({ pumps: [{ prefix, pump }], suffix: "\0" })),
  );
}

function isSlow(pattern, { pumps, suffix }) {
  const times = sizeFor(pattern) / pumps.reduce((sum, { pump }) => sum + pump.length, 0);
  const text = pumps.map(({ prefix, pump }) => prefix + pump.repeat(times)).join("") + suffix;
  const search = () => text.replace(new RegExp(pattern.source, pattern.flags), "");
  // The processor's time does not depend on what else the machine is doing.
  const before = process.cpuUsage();
  try {
    runInNewContext("search()", { search }, { timeout: 15 * MAX_MS });
  } catch {
    return true;
  }
  return process.cpuUsage(before).user / 1000 > MAX_MS;
}
