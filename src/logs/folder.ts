// In a monorepo a tool gives paths from its package's folder. A report gives them from the repository's root.
import { posix } from "node:path";
import { join } from "shlex";
import { type Failure, identifiedBy } from "./failure.ts";
import type { OutputLine } from "./format.ts";
import { ownPath } from "./places.ts";

/** npm and pnpm start a script, pnpm with its folder, or Turborepo or Nx starts a task. */
const START = /^> \S+@\S* \S+(?: (\S+))?$|^cache (?:miss|hit|bypass), |^(?:##\[group\].{0,4})?> nx run /;
/** npm, Yarn and Turborepo name the folder only after a script has failed. */
const END =
  /^npm (?:error|ERR!) path (\S+)$|^Directory: (\S+)$|^(?:\S+ )? *(?:ERROR:? +)?command (?:finished with error: command )?\((\S+)\) /;
/** So does pnpm from version 11, which names it above this code, and from version 12 in a sentence. */
const PNPM_FAILED = /^\[?ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/;
const PNPM_FAILED_IN = /^× "pnpm recursive \w+" failed in (\S+)$/;
const ECHOED_CD = /^[$>] cd ([\w./@-]+) &&/;
const RUNS_SCRIPT = /^(?:npm|pnpm|yarn)(?: run)? ([\w:.-]+)/;
const SCRIPT_STARTS = /^> (?:\S+@\S* )?([\w:.-]+)(?: \/\S+)?$|^yarn run v\d/;

/** By line number, the folder in which it was printed. `stated` is a line in which a tool itself says so. */
export function foldersOf(lines: OutputLine[], stated?: RegExp): Map<number, string | undefined> {
  const folders = new Map<number, string | undefined>();
  let unplaced: number[] = [];
  let current: string | undefined;
  for (const [at, { number, message, folder }] of lines.entries()) {
    const start = START.exec(message);
    if (start) [current, unplaced] = [start[1] && inside(start[1]), []];
    const [, entered] = ECHOED_CD.exec(message) ?? [];
    if (entered) current = inside(posix.join(current ?? ".", entered));
    const [, own] = stated?.exec(message) ?? [];
    if (own) current = inside(own);
    if (current ?? folder) folders.set(number, current ?? folder);
    else unplaced.push(number);
    const ended = PNPM_FAILED.test(message)
      ? lines[at - 1]?.message.match(/^(\S+):$/)?.[1]
      : (END.exec(message) ?? PNPM_FAILED_IN.exec(message))?.slice(1).find(Boolean);
    if (!ended) continue;
    for (const earlier of unplaced) folders.set(earlier, inside(ended));
    [current, unplaced] = [undefined, []];
  }
  return folders;
}

/** Each command of a script, with the folder that it runs in: "." for the root, and undefined once that is unclear. */
export function commandsWithFolders(script: string): { command: string; folder?: string }[] {
  let folder: string | undefined = ".";
  const outer: (string | undefined)[] = [];
  return script.split(/\n|&&|;/).flatMap((piece) => {
    const text = piece.trim();
    const command = text.replace(/^\( ?|\)$/g, "");
    const [, verb, target] = /^(cd|pushd) +["']?([^\s"']+)/.exec(command) ?? [];
    if (text.startsWith("(") || verb === "pushd") outer.push(folder);
    if (target) folder = folder && /^(?![/-])[\w./@+-]+$/.test(target) ? posix.join(folder, target) : undefined;
    const found = target || /^(?:$|#|set |echo |export |popd)/.test(command) ? [] : [{ command, folder }];
    if (command.startsWith("popd") || (text.endsWith(")") && !/\$\(/.test(text) && outer.length > 0))
      folder = outer.pop();
    return found;
  });
}

/** Where a script ran a tool. The commands that may have done so must agree. */
export function folderOfTool(tool: string, script: string, lines: OutputLine[]): string | undefined {
  if (!/\b(?:cd|pushd) /.test(script)) return undefined;
  const commands = commandsWithFolders(script);
  // A runner of scripts announces each, so the commands before the last that it announced have passed.
  let reached = -1;
  for (const { message } of lines) {
    const [started, name] = SCRIPT_STARTS.exec(message) ?? [];
    const isNext = ({ command }: { command: string }, at: number) =>
      at > reached && (name ? RUNS_SCRIPT.exec(command)?.[1] === name : command.startsWith("yarn "));
    if (started) reached = Math.max(reached, commands.findIndex(isNext));
  }
  const rest = commands.slice(Math.max(0, reached));
  const naming = rest.filter(({ command }) => ` ${command} `.replaceAll("/", " ").includes(` ${tool.toLowerCase()} `));
  const [only, ...others] = new Set((naming.length > 0 ? naming : rest).map(({ folder }) => folder));
  return only && others.length === 0 ? inside(only) : undefined;
}

/** `rooted` are the paths that were printed in full, and `args` those of the failure's command. */
export function inFolder(failure: Failure, folder: string, rooted: string[], args?: string[]): Failure {
  const { subject, place, isTest } = failure;
  const isWithin = (path: string) => path.startsWith(`${folder}/`);
  const isRooted = (path: string) => isWithin(path) || rooted.includes(path);
  const fromRoot = (path: string) => (isRooted(path) || /^(?:\/|[A-Z]:)/.test(path) ? path : posix.join(folder, path));
  // pytest's rootdir need not be where it was started, and then its paths hold the folder already.
  if (isTest && subject && isWithin(subject) && !rooted.some((path) => subject.startsWith(path))) return failure;
  const local = args?.map((arg) => (isRooted(arg) ? posix.relative(folder, arg) : arg));
  const isFile = !isTest && subject && (subject === place?.path || (args?.includes(subject) && /\.\w+$/.test(subject)));
  const isNamed = subject && !isWithin(subject) && !rooted.some((path) => subject.startsWith(path));
  return {
    ...(isNamed ? identifiedBy(failure, posix.join(folder, subject)) : failure),
    folder,
    subject: isFile ? fromRoot(subject) : subject,
    place: place && { ...place, path: fromRoot(place.path) },
    mend: failure.mend && local,
    reproduce: local && commandIn(folder, local),
  };
}

export function commandIn(folder: string | undefined, args: string[]): string {
  return (folder ? `${join(["cd", folder])} && ` : "") + join(args);
}

/** Undefined for the root, a dependency, and whatever is not plainly a folder of the repository. */
function inside(path: string): string | undefined {
  const folder = posix.normalize(ownPath(path)).replace(/\/$/, "");
  return /^(?!\.\.?(?:\/|$)|[/-])[\p{L}\w./@+-]+$/u.test(folder) && !/node_modules|\.json$/.test(folder)
    ? folder
    : undefined;
}
