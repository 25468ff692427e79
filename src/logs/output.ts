// Turns a step's lines into what each of its processes wrote.
import type { OutputLine } from "./format.ts";
import type { Marked } from "./mark.ts";
import { bodyOf, fromRoot } from "./message.ts";
import { stampRemover } from "./stamps.ts";

const ANNOTATION = /^##\[(error|warning)\]/;
/** BuildKit's number and time, which it prints even for a blank line. */
const BUILDKIT = /^#\d+ \d+\.\d+(?: |$)/;

/** pnpm puts a package's folder and the script's name before each line. */
const PNPM = /^(?:\.|([\w.@-]+(?:\/[\w.@-]+)+|[a-z][\w-]*(?= (?:build|test|lint|type|check)))) [a-z][\w:-]*:(?: |$)/;

/** What names the process that wrote a line, where several write at once. */
const PREFIX = new RegExp(
  [
    // Compose
    /^[\w.-]+ +\|(?: |$)/,
    // Turborepo
    /^(?:@[\w.-]+\/)?(?:[\w.-]+|\/\/):[a-z][\w:-]*:(?: |$)/,
    PNPM,
    // Lerna and Nx
    /^@[\w.-]+\/[\w.-]+:(?: |$)/,
    // concurrently, Ant, Yarn's workspaces and kubectl. A level of logging is part of a tool's own line.
    /^ *\[(?!(?:INFO|WARN|WARNING|ERROR|DEBUG|FAIL|FATAL|info|warn|error|debug|gw\d+|\d+\/\d+)\])[\w@][\w@/:.-]{0,60}\]:?(?: |$)/,
  ]
    .map(({ source }) => source)
    .join("|"),
);
/** Other prefixes, such as a pod's name, may change from run to run. */
const PACKAGE = /^([\w@./-]+):|^\[([\w@./-]+)\]:/;
const MAX_NESTING = 2;

/** The step's own output, less the CI system's lines. */
export function outputOf(step: Marked[]): OutputLine[] {
  const own = step.filter(({ isSystem }) => !isSystem);
  const bodies = own.map(({ text }) => bodyOf(text));
  const withoutStamp = stampRemover(bodies, 0.5);
  return own.map(({ number }, at) => {
    const body = withoutStamp?.(bodies[at] ?? "") ?? bodies[at] ?? "";
    const [mark = "", level] = ANNOTATION.exec(body) ?? [];
    return outputLine(number, fromRoot(body.slice(mark.length).replace(BUILDKIT, "")), level as OutputLine["level"]);
  });
}

/** For each prefix, its lines without it. A line may only look prefixed, so the caller reads the whole as well. */
export function prefixedStreams(lines: OutputLine[], nesting = 1): OutputLine[][] {
  const streams = new Map<string, OutputLine[]>();
  for (const { number, text, level, folder } of lines) {
    const prefix = PREFIX.exec(text)?.[0];
    if (!prefix) continue;
    const line = {
      ...outputLine(number, text.slice(prefix.length), level),
      prefix: prefix.trim(),
      folder: PNPM.exec(prefix)?.[1] ?? folder,
      packageName: PACKAGE.exec(prefix)?.slice(1).find(Boolean),
    };
    if (!streams.get(prefix.trim())?.push(line)) streams.set(prefix.trim(), [line]);
  }
  return [...streams.values()].flatMap((stream) => [
    ...(nesting < MAX_NESTING ? prefixedStreams(stream, nesting + 1) : []),
    stream,
  ]);
}

function outputLine(number: number, text: string, level: OutputLine["level"]): OutputLine {
  const message = text.trimStart();
  return { number, text, message, indent: text.length - message.length, level };
}
