// What a log shows with no history.
import type { ChangedFile } from "../../../github/pulls.ts";
import type { Failure } from "../../../logs/failure.ts";
import type { Infrastructure } from "../../../logs/infrastructure.ts";
import { isLockFile } from "../collect/lock-files.ts";
import type { Judgement } from "./judgement.ts";

const FAULTS = {
  runner: "The runner failed",
  network: "A network request failed",
  quota: "A quota or rate limit was reached",
  disk: "The disk was full",
};

const HOST = /(?<![\w.-])(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,20}(?![\w-])/gi;
const NO_CREDENTIAL =
  /(?:username|password) required|not supplied: \S{0,40}(?:token|key|secret|password)|credentials could not be loaded|could not load credentials|unable to locate credentials|ENEEDAUTH|resource not accessible by integration|(?:token|secret|api.key|credentials?)\b.{0,30}\b(?:required|not set|not found|missing|empty)|\b(?:missing|no) .{0,30}(?:token|secret|api.key|credentials)\b/i;

export function retried({ passedOnRetry }: Failure): Judgement | undefined {
  if (!passedOnRetry) return undefined;
  return { verdict: "flaky", basis: { text: "It passed when its test runner tried it again" }, isProven: true };
}

/** `url` is that of the log. */
export function ownFault({ category }: Failure, fault?: Infrastructure, url?: string): Judgement | undefined {
  if (!fault || category !== "infrastructure") return undefined;
  const links = url ? [{ text: `line ${fault.line.number}`, url }] : [];
  return { verdict: "infrastructure", basis: { text: FAULTS[fault.kind], links } };
}

/** A test or a compiler may speak of tokens for reasons of its own. */
export function lacksSecret({ isTest, place, error }: Failure): boolean {
  return !isTest && !place && NO_CREDENTIAL.test(error);
}

/** A host in `text` that only added lines of the change name. */
export function newHostIn(text: string, changed: ChangedFile[]): string | undefined {
  const lines = changed
    .filter(({ path }) => !isLockFile(path) && !path.endsWith(".md"))
    .flatMap(({ patch = "" }) => patch.split("\n"));
  return text.match(HOST)?.find((name) => {
    const naming = lines.filter((line) => line.includes(name));
    return naming.length > 0 && naming.every((line) => line.startsWith("+"));
  });
}
