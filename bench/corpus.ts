// A corpus is a cases.jsonl whose lines name a log and the lines (`spans`) or tests (`names`) that explain it.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { gunzipSync } from "node:zlib";

const COMPARED_CHARS = 160;

export function loadCorpus(casesFile) {
  const inCorpus = (path) => path && resolve(dirname(casesFile), path);
  return readFileSync(casesFile, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .map((entry) => ({ ...entry, log: inCorpus(entry.log), green: inCorpus(entry.green), heldOut: isHeldOut(entry) }));
}

export function textOf(path) {
  const stored = readFileSync(path);
  return (path.endsWith(".gz") ? gunzipSync(stored) : stored).toString();
}

/** The labelled lines, each as its first letters and digits. */
export function labelsOf(entry) {
  const lines = textOf(entry.log).split("\n");
  const texts = entry.names ?? entry.spans.flatMap(([first, last]) => lines.slice(first - 1, last));
  const shown = texts.map((text) => text.split("\r").map(essence).findLast(Boolean) ?? "");
  return [...new Set(shown.filter((text) => text.length >= 3).map((text) => text.slice(0, COMPARED_CHARS)))];
}

export function recallOf(labels, excerpt) {
  const kept = essence(excerpt);
  return labels.filter((label) => kept.includes(label)).length / labels.length;
}

/** Drops what any reducer may drop: colours, time stamps, markers, spacing and punctuation. */
export function essence(text) {
  return stripVTControlCharacters(text.replaceAll("^[[", "\x1b["))
    .replace(/travis_(time|fold):\S+|\d{4}-\d\d-\d\dT[\d:.]+Z|##\[\w+\]/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, "");
}

/** A third of the repositories. Their logs are scored, but never read to write a rule. */
function isHeldOut({ id }) {
  const repository = id.replace(/[-_]\d+(-\w+)?$/, "");
  return createHash("sha256").update(repository).digest().readUInt32BE() % 3 === 0;
}
