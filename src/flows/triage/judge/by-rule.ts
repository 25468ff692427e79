import type { Fact, Verdict } from "../../../core/report/report.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import { isLockFile } from "../collect/lock-files.ts";
import type { JobFailure } from "../failed-job.ts";

export interface Judgement {
  verdict: Verdict;
  basis?: Fact;
  /** The attempt before this one failed in the same way, so another rerun is no advice. */
  isRepeated?: boolean;
  /** It is flaky because this very commit has passed too, and not only by its past. */
  isProven?: boolean;
  /** The base had it, and has passed since. */
  isRepaired?: boolean;
}

const FAULTS = {
  runner: "The runner failed",
  network: "A network request failed",
  quota: "A quota or rate limit was reached",
  disk: "The disk was full",
};

const HOST = /(?<![\w.-])(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,20}(?![\w-])/gi;

/** What a log shows with no history. */
export function judgeByRule({ passedOnRetry, category, jobs: [{ analysis, source }] }: JobFailure): Judgement {
  if (passedOnRetry)
    return { verdict: "flaky", basis: { text: "It passed when its test runner tried it again" }, isProven: true };
  if (!analysis.infrastructure || category !== "infrastructure") return { verdict: "unknown" };
  const { kind, line } = analysis.infrastructure;
  const links = source.url ? [{ text: `line ${line.number}`, url: source.url }] : [];
  return { verdict: "infrastructure", basis: { text: FAULTS[kind], links } };
}

/** A host that cannot be reached is no excuse for the change that first names it. */
export function doubtNewHost({ jobs: [{ analysis }] }: JobFailure, judgement: Judgement, changed: ChangedFile[]) {
  const fault = judgement.verdict === "infrastructure" ? analysis.infrastructure : undefined;
  if (fault?.kind !== "network") return judgement;
  const lines = changed
    .filter(({ path }) => !isLockFile(path) && !path.endsWith(".md"))
    .flatMap(({ patch = "" }) => patch.split("\n"));
  const host = fault.line.text.match(HOST)?.find((name) => {
    const naming = lines.filter((line) => line.includes(name));
    return naming.length > 0 && naming.every((line) => line.startsWith("+"));
  });
  const text = `A request to ${host} failed, and this change adds that name`;
  return host ? ({ verdict: "unknown", basis: { ...judgement.basis, text } } satisfies Judgement) : judgement;
}
