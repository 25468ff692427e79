import { dirname, isAbsolute, join } from "node:path";
import type { Origin } from "./origin.ts";
import type { Playbook, Runbook } from "./playbook.ts";
import type { Complain, Path } from "./problem.ts";
import { forEachTarget } from "./targets.ts";

/** The model is given it whole, and an investigation has 40,000 tokens unless its playbook says otherwise. */
const MAX_CHARS = 20_000;

/** As against a web address. */
export function isRunbookFile(runbook: unknown): runbook is string {
  return typeof runbook === "string" && /\.(?:md|markdown)$/i.test(runbook) && !/:\/\/|\$\{\{\s*env\./.test(runbook);
}

/** Reads the Markdown files that a playbook and its checks name into `runbooks`. */
export async function readRunbooks(playbook: Playbook, { file, files }: Origin, complain: Complain): Promise<void> {
  const places = new Map<string | undefined, Path>([[playbook.runbook, ["runbook"]]]);
  for (const [name, { runbook }] of forEachTarget(playbook).flatMap(({ checks }) => Object.entries(checks))) {
    places.set(runbook, ["checks", name, "runbook"]);
  }
  const runbooks: Runbook[] = [];
  for (const [path, place] of places) {
    if (!isRunbookFile(path)) continue;
    const beside = isAbsolute(path) ? path : join(dirname(file), path);
    const text = (await files.read(beside))?.replaceAll("\r\n", "\n").trim();
    if (text === undefined)
      complain(place, `There is no runbook at ${beside}. Give its path from the playbook's folder.`);
    else if (text.length > MAX_CHARS)
      complain(place, `${beside} has over 20,000 characters. Split it, or give its address.`);
    else runbooks.push({ path, text });
  }
  for (const each of [playbook, ...playbook.targets]) each.runbooks = runbooks;
}

/** The files of the checks that fail, and then the playbook's own. */
export function runbooksFor({ runbook, runbooks, checks }: Playbook, isFailing: (check: string) => boolean): Runbook[] {
  const ofChecks = Object.entries(checks).flatMap(([name, check]) => (isFailing(name) ? [check.runbook] : []));
  return [...new Set([...ofChecks, runbook])].flatMap((path) => runbooks.find((one) => one.path === path) ?? []);
}

/** They join the instructions and not the evidence, since an error that a runbook quotes is not one that happened. */
export function withRunbooks(
  playbook: Playbook,
  isFailing: (check: string) => boolean,
  redact: (text: string) => string,
) {
  const texts = runbooksFor(playbook, isFailing).map(
    ({ path, text }) => `The team's runbook ${path}:\n${redact(text)}`,
  );
  return { ...playbook, instructions: [playbook.instructions, ...texts].filter(Boolean).join("\n\n") };
}
