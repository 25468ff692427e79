import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { linesWithin, MAX_LINE_CHARS } from "../../core/evidence/prompt-source.ts";
import { renderLines } from "../../core/evidence/render-lines.ts";
import type { Line, Source } from "../../core/evidence/source.ts";
import type { RunContext } from "../../core/run/context.ts";
import { whyNoLog } from "../../flows/triage/collect/failed-jobs.ts";
import { jobLogs } from "../../flows/triage/collect/job-logs.ts";
import { required } from "../../flows/triage/on-demand/find-runs.ts";
import { openRepository } from "../../flows/triage/on-demand/repository.ts";
import { parseTarget } from "../../flows/triage/on-demand/target.ts";
import { untilStopped } from "../../flows/triage/on-demand/triage-file.ts";
import { getJob } from "../../github/jobs.ts";
import { openLogArgument } from "../../logs/open.ts";
import { type Spool, withSpool } from "../../logs/spool.ts";
import { allowedPath } from "./files.ts";
import type { McpSetting, McpTool } from "./tool.ts";

const MAX_CHARS = 12_000;
const MAX_MATCHES = 40;

const log = z.string().min(1).max(4096).describe("A finding's `log`: a job's URL, or a file's path");
const line = z.int().min(1).default(1).describe("The line to start at");

const ReadInput = z.strictObject({ log, line, count: z.int().min(1).max(400).default(80).describe("How many lines") });
const SearchInput = z.strictObject({ log, text: z.string().min(1).max(500).describe("Plain text, in any case"), line });

const Page = z.object({
  lines: z.string().describe("Each starts with its number"),
  nextLine: z.number().optional().describe("Where to go on, if there is more"),
});

/** Paging and search through the logs that `triage` quotes, with the same line numbers. */
export function logTools(setting: McpSetting, spool: Spool) {
  const downloaded = new Map<string, Source>();

  async function download(context: RunContext, { repository, id }: { repository: string; id: number }) {
    const known = downloaded.get(`${repository} ${id}`);
    if (known) return known;
    const { github } = await openRepository(context, repository, { readOnly: true });
    const job = await required(github, `job ${id}`, getJob(github, id));
    const source = await jobLogs(
      context,
      github,
      spool,
    )(job).catch((error) => {
      throw new Error(whyNoLog(error));
    });
    downloaded.set(`${repository} ${id}`, source);
    return source;
  }

  /** A job's log is kept until the server ends. What a file is unpacked to lasts for the call alone. */
  function withLog<T>(context: RunContext, name: string, work: (source: Source) => Promise<T>): Promise<T> {
    const target = parseTarget(name, context);
    if (target.kind !== "log" && target.kind !== "job")
      throw new UsageError("That is not one log. Give the `log` of a finding from triage.");
    return withSpool(async (ownSpool) => {
      const source = await (target.kind === "job"
        ? download(context, target)
        : openLogArgument(await allowedPath(target.path, setting), ownSpool, context.redact));
      return work(untilStopped(source, context.signal));
    }, context.signal);
  }

  const read: McpTool<z.infer<typeof ReadInput>> = {
    name: "read_log",
    description:
      "Read lines of a CI log, without timestamps, colours or secrets. A long line is clipped unless `count` is 1.",
    input: ReadInput,
    output: Page,
    run: (context, { log, ...range }) => withLog(context, log, (source) => readPage(source, range)),
  };

  const search: McpTool<z.infer<typeof SearchInput>> = {
    name: "search_log",
    description: "Find the lines of a CI log that contain a text.",
    input: SearchInput,
    output: Page.extend({ matches: z.number().describe("From `line` to the end") }),
    run: (context, { log, ...query }) => withLog(context, log, (source) => searchPage(source, query)),
  };
  return { read, search };
}

async function readPage(source: Source, { line, count }: { line: number; count: number }) {
  const found: Line[] = [];
  let lastLine = 0;
  for await (const batch of source.read()) {
    lastLine = batch.at(-1)?.number ?? lastLine;
    found.push(...batch.filter(({ number }) => number >= line).slice(0, count + 1));
    if (found.length > count) break;
  }
  if (found.length === 0) throw new UsageError(`The log ends at line ${lastLine}.`);
  return pageOf(found, count);
}

async function searchPage(source: Source, { text, line }: { text: string; line: number }) {
  const wanted = text.toLowerCase();
  const found: Line[] = [];
  let matches = 0;
  for await (const batch of source.read()) {
    const fitting = batch.filter((one) => one.number >= line && one.text.toLowerCase().includes(wanted));
    matches += fitting.length;
    found.push(...fitting.slice(0, MAX_MATCHES + 1 - found.length));
  }
  return {
    ...pageOf(
      found.map((one) => nearMatch(one, wanted)),
      MAX_MATCHES,
    ),
    matches,
  };
}

/** A long line is clipped at its end, which must not take the match with it. */
function nearMatch({ number, text }: Line, wanted: string): Line {
  const start = text.toLowerCase().indexOf(wanted) - MAX_LINE_CHARS / 4;
  return {
    number,
    text: text.length > MAX_LINE_CHARS && start > 0 ? `…${text.slice(start).replace(/^[\udc00-\udfff]/, "")}` : text,
  };
}

function pageOf(found: Line[], count: number): z.infer<typeof Page> {
  const lines = linesWithin(found.slice(0, count), MAX_CHARS);
  return { lines: renderLines(lines), nextLine: found[lines.length]?.number };
}
