import type { Category } from "../../../core/report/report.ts";
import { blocks, matches } from "../../blocks.ts";
import type { Format, Reported } from "../../format.ts";
import { sinceLastSuccess } from "./build-result.ts";

const GOAL =
  /^\[ERROR\] Failed to execute goal (?:[^\s:]+:([^\s:]+):[^\s:]+:(\S+) \([^)]*\) )?on project ([^:]+): ?(.*)/;
const OTHER =
  /^\[(?:ERROR|FATAL)\] +((?:Plugin \S+ or one of its|Non-(?:resolvable|parseable|readable) |No plugin found|Unknown lifecycle phase|The goal you specified|'[\w.]+' (?:for \S+ )?is missing).*)/;
const END = /^\[ERROR\] (?:-> \[Help|To see the full stack)|^\[INFO\]/;
/** Another format has the reason. */
const ANNOUNCES =
  /^There (?:are|were) test failures|^Compilation failure|Checkstyle violation|checkstyle execution|format violations|^Command execution failed|^Failed to run task/;
const POINTS = /^$|^(?:See|Please refer to) .*(?:individual test results|dump files)|^Command was /;
const UNRESOLVED = /Could not (?:resolve|find artifact|transfer|collect)|could not be resolved|Non-resolvable/;

export const maven: Format = {
  tool: "Maven",
  ecosystem: "Java and Kotlin",
  precedence: "low",
  cues: ["[ERROR] ", "[FATAL] "],
  read: (lines) => [
    ...blocks(sinceLastSuccess(lines), GOAL, END).map(
      ({ groups: [plugin, goal, project, text], body, lines: block }): Reported => {
        const rest = body
          .map(({ message }) => message.replace(/^\[ERROR\] */, ""))
          .filter((line) => !POINTS.test(line));
        const goesOn = text === "" || /:$|^Compilation failure$/.test(text);
        const error = reasonIn(goesOn ? [text, ...rest.slice(0, 4)].join(" ") : text);
        const isWrapper = ANNOUNCES.test(text);
        return {
          category: categoryOf(`${plugin}:${goal}`, text),
          subject: project,
          error,
          block,
          weak: isWrapper ? "wrapper" : undefined,
        };
      },
    ),
    ...matches(sinceLastSuccess(lines), OTHER).map(
      ({ groups: [text], lines: block }): Reported => ({
        category: UNRESOLVED.test(text) ? "dependency" : "configuration",
        error: reasonIn(text),
        block,
      }),
    ),
  ],
};

/** Maven joins a chain of causes with colons, and the last that names an artifact says most. */
function reasonIn(text: string): string {
  const at = text.search(/Could not (?:find|transfer) artifact|(?<!\S)\S+ was not found in /);
  return text
    .slice(Math.max(0, at))
    .replace(/ ?-> \[Help \d+\]$| during a previous attempt.*| and 'parent\.relativePath'.*/, "");
}

function categoryOf(goal: string, text: string): Category {
  if (UNRESOLVED.test(text) || /dependency/.test(goal)) return "dependency";
  if (/timeout in the fork/.test(text)) return "timeout";
  if (/surefire|failsafe|jacoco/.test(goal)) return "test";
  if (/enforcer|deploy|gpg/.test(goal) || /release version|target release/.test(text)) return "configuration";
  if (/compile|javadoc/i.test(goal)) return "compile";
  return /check|format|validate|pmd|spotbugs/.test(goal) ? "lint" : "unknown";
}
