import { UsageError } from "../../../core/errors.ts";
import { inertTerminal } from "../../../core/report/inert.ts";
import { renderMarkdown } from "../../../core/report/markdown.ts";
import type { Report } from "../../../core/report/report.ts";
import { parseTarget } from "../../../flows/triage/on-demand/target.ts";
import { type FileOptions, triageFile } from "../../../flows/triage/on-demand/triage-file.ts";
import type { RunFlags } from "../options.ts";
import { hasPipedInput } from "../piped-input.ts";
import { runCommand } from "../run-command.ts";
import { tell } from "../terminal.ts";

const WAITING = "Waiting for the log that is piped in. To look at the branch instead, run `triage < /dev/null`.";

export interface TriageFlags extends RunFlags, FileOptions {
  post?: boolean;
  replay?: string;
  markdown?: boolean;
}

export async function runTriage(argument: string | undefined, flags: TriageFlags): Promise<void> {
  const render = flags.markdown ? (report: Report) => `${inertTerminal(renderMarkdown(report))}\n` : undefined;
  if (flags.replay) return (await import("./replay.ts")).runReplay(flags.replay, { ...flags, render });
  const isPiped = argument === undefined && (await hasPipedInput(() => tell(WAITING)));
  const target = parseTarget(isPiped ? "-" : argument, { cwd: process.cwd(), env: process.env });
  if (flags.post && target.kind === "log")
    throw new UsageError("--post needs the URL of a run, since a log does not say where it belongs.");
  if (target.kind !== "log" && (flags.green || flags.junit)) {
    throw new UsageError("--green and --junit go with a log file. A run's own history and artifacts are read for you.");
  }
  await runCommand({ ...flags, render }, async (context) => {
    if (target.kind === "log") return triageFile(context, target.path, flags);
    const { triageTarget } = await import("../../../flows/triage/on-demand/triage-target.ts");
    const post = Boolean(flags.post && !flags.dryRun);
    const { report, posts } = await triageTarget(context, target, { playbook: flags.playbook, post });
    if (post) tell(posts.length > 0 ? `Posted to ${posts.join(" and ")}` : "Nothing was posted.");
    return report;
  });
}
