// What workflow files say that no run does.
import { parse } from "yaml";
import * as z from "zod";
import type { RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import type { Job } from "../../../github/jobs.ts";
import { getContent } from "../../../github/repository.ts";
import { isPullRun, type Run } from "../../../github/runs.ts";
import { withoutMatrix } from "../failed-job.ts";

const Jobs = z.object({
  jobs: z.record(
    z.string(),
    z.object({ name: z.string().optional(), needs: z.unknown().optional(), if: z.coerce.string().default("") }),
  ),
});

/** A term of a job's `if` that is false for a pull request and in a merge queue. */
const NOT_FOR_CHANGES =
  /^(?:github\.event_name == '(?:push|release|schedule|workflow_dispatch)'|github\.ref == 'refs\/(?:heads|tags)\/[^']+'|startsWith\(github\.ref, ?'refs\/tags\/[^']*'\))$/;

/** Of skipped jobs, those that wait for no other job, and those that never run for a change, such as a deployment. */
export async function jobsNeverDue(github: GitHub, run: Run, skipped: Job[]): Promise<string[]> {
  const file = await getContent(github, run.path.split("@")[0] ?? "", run.sha);
  if (file?.kind !== "file") return [];
  const jobs = Object.entries(Jobs.parse(parse(file.text, { logLevel: "error" })).jobs);
  const isForChange = isPullRun(run) || run.event === "merge_group";
  const isNeverDue = ({ needs, if: condition }: (typeof jobs)[number][1]) => {
    const terms = condition.replace(/^\s*\$\{\{|\}\}\s*$/g, "").split("&&");
    const isRuledOut = !/\|\||!\s*\(/.test(condition) && terms.some((term) => NOT_FOR_CHANGES.test(term.trim()));
    return needs === undefined || (isForChange && isRuledOut);
  };
  return skipped
    .map(({ name }) => name)
    .filter((shown) => {
      const namesakes = jobs.filter(([id, { name = id }]) => name === shown || name === withoutMatrix(shown));
      return namesakes.length > 0 && namesakes.every(([, job]) => isNeverDue(job));
    });
}

/** The labels that our own workflow would answer. If that cannot be read, none is offered. */
export async function labelsSetUp({ env }: RunContext, github: GitHub): Promise<("rerun" | "fix")[]> {
  const path = env.GITHUB_WORKFLOW_REF?.match(/\.github\/workflows\/[^@]+/)?.[0];
  const file = path ? await getContent(github, path).catch(() => undefined) : undefined;
  const text = file?.kind === "file" ? file.text.replace(/#.*/g, "") : "";
  if (!/\blabeled\b/.test(text)) return [];
  const mayRerun = /\bactions: write\b|\bgithub-token:|\bwrite-all\b/.test(text);
  return [...(mayRerun ? (["rerun"] as const) : []), ...(/\bmode: ["']?prove\b/.test(text) ? (["fix"] as const) : [])];
}
