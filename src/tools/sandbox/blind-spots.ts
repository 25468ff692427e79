import { readFileSync, statSync } from "node:fs";
import { basename } from "node:path";
import { absolutePath } from "../../core/places.ts";
import { someOf } from "../../core/report/phrases.ts";
import type { Command } from "../../playbook/playbook.ts";
import { commandsIn } from "../../playbook/split-run.ts";
import { fillTemplate } from "../../playbook/template.ts";
import { operandsOf, programOf, SHELLS, unwrap } from "../../playbook/wrappers.ts";
import type { ProcessResult } from "../process.ts";
import { hiddenAmong, type View } from "./mounts.ts";

/** An absolute path or one in the home, in a script or a message. With a wildcard, it is the folder before that. */
const PATH = /(?<=^|[\s=<("'`‘])~?(?:\/[\p{L}\d_.@+-]+(?![\p{L}\d_.@+*?[-]))+/gu;
/** A script that reads a folder in these ways says nothing when it is missing. */
const FAILS_QUIETLY = /[2&]>|(?:\[|\btest) +(?:! +)?-[def] |\bfor \w+ in /;
const NETWORK_PROGRAMS = /^(curl|wget|nc|ping|dig|nslookup|ss|netstat)$/;
const PROCESS_PROGRAMS = /^(ps|pgrep|pidof|pstree|top|lsof|fuser)$/;
const MAX_SCRIPT_BYTES = 64 * 1024;
const NEEDS_NO_NETWORK = /file:\/\/|--version|--unix-socket/;
const NETWORK_ERROR =
  /Network is unreachable|Connection refused|ECONNREFUSED|ENETUNREACH|EAI_AGAIN|not resolve|name resolution|not connect/i;

/**
 * What a command needs and the sandbox keeps from it, with what to allow. Such a command may well succeed: `grep -c`
 * finds no error in a log that it cannot see. With no `result`, it goes by the command's words alone.
 */
export function blindSpotsOf(command: Command, view: View, result?: ProcessResult): string[] {
  const scriptFile = scriptFileOf(command, view);
  const programs = programsRunBy(command, scriptFile);
  const hidden = hiddenAmong(pathsWanted(command, scriptFile, view, result), command.run[0] ?? "", view);
  const spots = hidden.length > 0 ? [`The sandbox hides ${someOf(hidden, 3)}. Add that to the command's reads.`] : [];
  if (lacksNetwork(command, programs, result))
    spots.push("The sandbox has no network. Give the command network: true.");
  if (!command.host && programs.some(surveysHost))
    spots.push("The sandbox hides the host's processes and mounts. Give the command host: true.");
  return spots;
}

/** The files and folders that the command names or complains of. */
function pathsWanted({ run, params }: Command, scriptFile: string, view: View, result?: ProcessResult): string[] {
  const words = run
    .map((word) => fillTemplate(word, view))
    .map((filled, at) => ("text" in filled ? filled.text : run[at]));
  const script = [...words.slice(1), scriptFile].join("\n");
  // What a model writes in a text slot may come back in an error, and must not tell it which files the host has.
  const hasFreeText = Object.values(params).some(({ type }) => type === "string");
  const stderr = result?.stderr ?? "";
  const complaints = hasFreeText ? [] : stderr.split("\n").filter((line) => /No such file|ENOENT/i.test(line));
  const complainedOf: string[] = complaints.join("\n").match(PATH) ?? [];

  return [...new Set([...(script.match(PATH) ?? []), ...complainedOf])].flatMap((written) => {
    const path = absolutePath(written, view);
    const kind = kindOf(path);
    // A playbook is often validated on another machine than the one which has its files.
    if (!kind && !result) return isLikelyInput(written, words) ? [path] : [];
    // A folder's name is often mere text, as in `grep /var`, so it takes a sign that the folder is read.
    const mayBeRead = FAILS_QUIETLY.test(script) || stderr.includes(path) || script.includes(`${written}/*`);
    return kind === "file" || (kind === "folder" && mayBeRead) ? [path] : [];
  });
}

/** A path that is a whole argument is shown to the command without being asked for. */
function isLikelyInput(path: string, words: (string | undefined)[]): boolean {
  const isWholeArgument = words.some((word) => word === path || word?.endsWith(`=${path}`));
  return /^\/(var|etc|srv|opt|home|run|mnt|data)\/.*\.\w+$/.test(path) && !isWholeArgument;
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    const info = statSync(path);
    if (info.isDirectory()) return "folder";
    return info.isFile() ? "file" : undefined;
  } catch {
    return undefined;
  }
}

/** The script that a shell is given as a file, without its comments. */
function scriptFileOf({ run: [program = "", ...args] }: Command, view: View): string {
  const isShell = SHELLS.test(basename(program));
  const file = isShell ? args.find((argument) => !argument.startsWith("-")) : program;
  if (!file || (!isShell && !file.includes("/"))) return "";
  try {
    const path = absolutePath(file, view);
    const text = kindOf(path) === "file" && statSync(path).size <= MAX_SCRIPT_BYTES ? readFileSync(path, "utf8") : "";
    return isShell || /^#!.*sh\b/.test(text) ? text.replace(/^[ \t]*#.*/gm, "") : "";
  } catch {
    return "";
  }
}

/** The command's own argument list, and those in its script. */
function programsRunBy({ run }: Command, scriptFile: string): string[][] {
  const scripts = unwrap(run).flatMap((each) => (SHELLS.test(programOf(each)) ? each.slice(1) : []));
  return [run, ...[...scripts, scriptFile].flatMap(commandsIn)].flatMap(unwrap);
}

function lacksNetwork({ network, sockets }: Command, programs: string[][], result?: ProcessResult): boolean {
  if (network || sockets.length > 0) return false;
  if (programs.some((run) => NETWORK_PROGRAMS.test(programOf(run)) && !NEEDS_NO_NETWORK.test(run.join(" "))))
    return true;
  return result?.status === "failed" && NETWORK_ERROR.test(result.stderr);
}

/** `df` lists every mount unless it is given a path. */
function surveysHost(run: string[]): boolean {
  const program = programOf(run);
  return PROCESS_PROGRAMS.test(program) || (program === "df" && operandsOf(run, /^-[txB]$/).length === 0);
}
