import { oneLine } from "../../core/report/inert.ts";
import { resultOf } from "../../core/report/phrases.ts";
import type { Expect } from "../../playbook/schema.ts";
import type { CommandResult } from "../executor.ts";
import { asWhole, type Describe, type Judgement, judgeOutput } from "./expect.ts";

const MAX_REASON_CHARS = 300;

/**
 * What programs print when they cannot get at something. A pipeline, or a program that goes on to its next file, then
 * still ends with an exit code that counts as success.
 */
const COULD_NOT_READ = new RegExp(
  [
    ...["No such file or directory", "Permission denied", "Operation not permitted", "Is a directory"],
    ...["Input/output error", "Stale file handle", "Transport endpoint is not connected", "unexpected end of file"],
    ...[
      "Connection refused",
      "Network is unreachable",
      ": (?:command )?not found$",
      "^curl: \\(\\d",
      "^jq: .{0,6}error",
    ],
    ...["binary file matches", "No journal files were", "not seeing messages from other users"],
  ].join("|"),
  "i",
);

/** systemctl, journalctl, git and gh fail in these words when they never got as far as their subject. */
const NEVER_ASKED =
  /Failed to connect to (?:\w+ scope )?bus|not been booted with systemd|No journal files were|not a git repository|dubious ownership|gh auth login|set the GH_TOKEN/;

/** Beside no output, or a count of 0, any error means that a pipeline's first program gave the next nothing to find. */
const ANY_ERROR = /error|\b(?:fatal|failed|cannot|could not|unable|denied|forbidden|unauthorized|timed out)\b/i;

/** What a result is held to. */
export interface Standard {
  expect?: Expect;
  describe?: Describe;
  /** The command is our own code, whose errors are written for people. */
  isBuiltIn?: boolean;
  /** It only gathers evidence, where a part is as welcome as the whole. */
  isEvidence?: boolean;
}

/** Healthy only when the command read its subject, whole and decoded, and that met `expect`. */
export function judgeResult(result: CommandResult, standard: Standard): Judgement {
  if (result.status !== "ok") return judgeFailure(result, standard);
  const { expect = {}, describe } = standard;
  const judgement = judgeOutput(result.printed?.() ?? result.stdout, expect, { shown: result.stdout, describe });
  const unseen = whatWasNotSeen(result, standard);
  if (unseen === undefined) return judgement;
  return holdsForAnyRest(judgement, expect) ? { ...judgement, isComplete: false } : asWhole("unknown", unseen);
}

function judgeFailure(result: CommandResult, { isBuiltIn }: Standard): Judgement {
  const { name, status, exitCode, stdout, stderr, unseen } = result;
  const ending = `${name} ${resultOf(result)}`;
  if (status !== "failed" || typeof exitCode !== "number") {
    return asWhole("unknown", isBuiltIn && status === "failed" ? (result.reason ?? ending) : ending);
  }
  if (unseen !== undefined && !isBuiltIn) return asWhole("unknown", `${ending}: ${unseen}`);

  const obstacle = stderr.split("\n").find((line) => NEVER_ASKED.test(line));
  if (obstacle) return asWhole("unknown", `${name} could not look: ${oneLine(obstacle, MAX_REASON_CHARS)}`);

  const [firstError, lastWord] = [stderr.trim().split("\n")[0], stdout.trim().split("\n").at(-1)];
  const words = oneLine(firstError || lastWord || "", MAX_REASON_CHARS);
  if (words === "") return asWhole("failing", ending);
  return asWhole("failing", isBuiltIn ? words : `${ending}: ${words}`);
}

function whatWasNotSeen(result: CommandResult, { expect, isEvidence }: Standard): string | undefined {
  if (result.unseen !== undefined || isEvidence) return result.unseen;
  const foundNothing = expect !== undefined && ["", "0"].includes(result.stdout.trim());
  const complaint = result.stderr
    .split(/\r?\n/)
    .find((line) => COULD_NOT_READ.test(line) || (foundNothing && ANY_ERROR.test(line) && !/warning/i.test(line)));
  if (complaint) return `${result.name} could not read everything: ${oneLine(complaint, MAX_REASON_CHARS)}`;
  if (!expect) return undefined;
  if (result.truncated) return "the output is too long to judge. Make the command print less";
  if (result.isUndecoded) return "the output is not UTF-8 text, so it cannot be judged. Pipe it through iconv";
  return undefined;
}

/** A part of the output can show that something bad is there. It cannot show that something good is missing. */
function holdsForAnyRest({ state, members }: Judgement, { matches, equals, above }: Expect): boolean {
  const looksForSomethingGood = (matches ?? equals ?? above) !== undefined;
  return state === "failing" && (!looksForSomethingGood || members.some(({ name }) => name !== ""));
}
