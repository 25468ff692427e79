import { blocks, groupsOf, joined, matches, outOf } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { thrownIn } from "./trace.ts";

/** Surefire 3 writes `Class.method -- Time`, and older releases `method(Class)  Time`. */
const DETAILS = /^(?:\[ERROR\] )?(\S.*?)(?<! ) +(?:-- )?Time elapsed: [\d.,]+ s(?:ec)? +<<< (?:FAILURE|ERROR)!$/;
const CLASS = /Tests run: \d+,.{0,200}(?:FAILURE|ERROR)!.{0,10} in (\S+)$/;
const HEADING = new RegExp(`${CLASS.source}|${DETAILS.source}`);
const LEVEL = /^\[(?:INFO|WARNING|WARN|ERROR)\]/;
const TOTALS = /Tests run: (\d+), Failures: (\d+), Errors: (\d+), Skipped: (\d+)(?:, Flakes: \d+)?$/;

export const surefire: Format = {
  tool: "Surefire",
  ecosystem: "Java and Kotlin",
  cues: ["<<< FAILURE!", "<<< ERROR!", "Tests run: "],
  read(lines) {
    const flaky = new Set(
      blocks(lines, /^(?:\[WARN(?:ING)?\] )?Flake(?:s|d tests):/, TOTALS)
        .flatMap(({ body }) => matches(body, /^(?:\[\w+\] )?([\w$.]+\.[\w$]+)(?:[^\w$.\s]\S*)?$/))
        .map(({ groups: [name] }) => shortName(name)),
    );
    const tests = new Map<string, Reported>();
    let suite = "";
    for (const { head, groups, body } of blocks(lines, HEADING, endsTrace)) {
      const [named, title] = groups;
      if (named) suite = named;
      if (named || title.includes("Tests run: ")) continue;
      const subject = fullName(title, suite);
      const { shown, ...thrown } = thrownIn(body);
      const failure = { ...failedTest(subject, [head, ...body]), ...thrown, shown: [head, ...shown] };
      if (!tests.has(subject)) tests.set(subject, { ...failure, passedOnRetry: flaky.has(shortName(subject)) });
    }
    return tests.size > 0 ? [...tests.values()] : fromSummary(lines);
  },
  count(message) {
    const [total, failures, errors, skipped] = groupsOf(message, TOTALS) ?? [];
    return total ? outOf(Number(total), Number(failures) + Number(errors), Number(skipped)) : undefined;
  },
};

function endsTrace({ message }: OutputLine): boolean {
  return LEVEL.test(message) || /^Running \S+$|^Results ?:|^Tests run: /.test(message);
}

function fullName(title: string, suite: string): string {
  const [method, owner] = groupsOf(title, /^([^(]+)\(((?:\w+\.)+[\w$]+)\)$/) ?? [];
  if (owner) return `${owner}.${method}`;
  return /^(?:\w+\.)+[A-Z]/.test(title) || title.startsWith(suite) ? title : `${suite}.${title}`;
}

/** `Class#method`, as `-Dtest` takes it. */
function shortName(name: string): string {
  return name
    .replace(/[([{ ].*/, "")
    .replace(/^(?:[a-z]\w*\.)+/, "")
    .replace(/\.(?=[^.]+$)/, "#");
}

function failedTest(subject: string, block: OutputLine[]) {
  const name = shortName(subject);
  const isIntegration = /IT(?:Case)?(?:#|$)/.test(name);
  const only = isIntegration
    ? ["verify", `-Dit.test=${name}`, "-Dfailsafe.failIfNoSpecifiedTests=false"]
    : ["test", `-Dtest=${name}`, "-Dsurefire.failIfNoSpecifiedTests=false"];
  return { category: "test" as const, subject, block, reproduce: ["mvn", ...only] };
}

/** All that is left of a log whose start was cut, or of a run that writes its traces to files. */
function fromSummary(lines: OutputLine[]): Reported[] {
  return blocks(lines, /^\[ERROR\] (?:Failures|Errors):$/, /Tests run: |Flakes:/)
    .flatMap(({ body }) => blocks(body, /^\[ERROR\] {2,}([\w$.]+)(?:[^\w$.\s]\S*)? (.+)/, LEVEL))
    .filter(({ groups: [name] }) => name !== "Run")
    .map(({ groups: [name, text], body, lines: block }) => ({
      ...failedTest(name, block),
      error: `${text.replace(/^» /, "")} ${joined(body)}`,
      test: text.startsWith("»") ? "exception" : "assertion",
    }));
}
