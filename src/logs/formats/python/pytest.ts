import type { Category } from "../../../core/report/report.ts";
import { type Block, blocks, firstMatch, groupsOf, matches, outcomes, testEnding } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace, ownPath } from "../../places.ts";
import { categoriser, isHandlingSlip, ungrouped } from "./exceptions.ts";
import { endedRun } from "./pytest-run.ts";

const HEADING = /^_+ (?!_ )(?:ERROR (?:at \w+ of|collecting) )?(\S.*?) _+$/;
const SECTION = /^={3,} .* ={3,}$|^!{3,} /;
const CAPTURED = /^-{3,} (?:Captured|generated|coverage)/;
const SUMMARY = /^(?:FAILED|ERROR) (?:\[\S+\] )?([^\s:]+\.\w+(?:::[^\s[]+(?:\[.*?\](?= - |$))?)?)(?: - (.*))?$/;
/** pytest 9, and the plugin before it. */
const SUBTEST = /^SUBFAIL(?:ED)? ?([([].*?[)\]]) (\S+\.py::\S+)(?: - (.*))?$/;
/** With -v, and with -v under xdist. */
const PROGRESS = /^(\S+\.py::.+?) (?:FAILED|ERROR)\b|^\[gw\d+\] \[ *\d+%\] (?:FAILED|ERROR) (\S+\.py::.+)/;
const RERUN = /^(\S+\.py::.+?) RERUN\b|^(?:\[gw\d+\] \[ *\d+%\] )?RERUN (\S+\.py::.+)/;
const FRAME = /^(?:E +)?File "|^\S+\.\w+:\d+:(?: in \S+| \w+)?$/;
const RAISED = /^[\w.]+(?:Error|Exception|Warning|Exit)\b(?::|$)/;
/** A first line that gives no values. */
const BARE = /^(?:AssertionError: )?assert (?:False|None|not True)$|^AssertionError$/;
const ANNOUNCES = /[:{[(]$|^AssertionError$|validation errors? for|== \[- snapshot\]$/;
const COMPLAINT = /^(?:[\w.]+(?:Error|Exception)|(?:[\w./-]+: )?(?:error|fatal|ERROR)): /;
const TOTALS = /^(?:=+ )?\d+ (?:failed|passed|skipped|deselected|xfailed|errors?)\b.* in [\d.]+ ?s/;

export const pytest: Format = {
  tool: "pytest",
  ecosystem: "Python",
  cues: [
    ".py::",
    "= FAILURES =",
    "= ERRORS =",
    "short test summary",
    "while loading conftest",
    "test session starts",
    "_pytest",
    "ERROR: usage: ",
  ],
  read(lines) {
    const details = detailsByTitle(lines);
    const subtests = matches(lines, SUBTEST).map(({ head, groups: [values, id, reason] }) => {
      const failure = failedTest(id, details.get(`${titleOf(id)} ${values}`)?.shift(), head, reason);
      return { ...failure, subject: `${failure.subject} ${values}` };
    });
    const whole = namedTests(lines).map(({ head, id, reason }) =>
      failedTest(id, details.get(titleOf(id))?.shift(), head, reason),
    );
    const named = [...subtests, ...whole.filter(({ error }) => !/^contains \d+ failed subtest/.test(error))];
    // Without a summary, a test has only the title above its details.
    const unnamed = named.length > 0 ? [] : [...details.values()].flat();
    const failed = [...named, ...unnamed.map((block) => failedTest(block.groups[0], block, block.head, ""))];
    const categoryOfException = categoriser(lines, "test");
    const all = [...failed, ...brokenConftest(lines)].map((one) => ({
      ...one,
      category: categoryOf(one, categoryOfException(one.error)),
    }));
    return [...(all.length > 0 ? all : endedRun(lines)), ...retried(lines, failed)];
  },
  folder: /^rootdir: ([^\s,]+)/,
  count: (message) => (TOTALS.test(message) ? outcomes(message) : undefined),
  passed: /^(?:\[gw\d+\] \[ *\d+%\] )?PASSED |::.*\sPASSED\b/,
};

/** The summary gives each test's id and reason. A run that was cut short has only its lines of progress. */
function namedTests(lines: OutputLine[]) {
  const summary = matches(lines, SUMMARY).filter(({ groups: [id] }) => /\.py$|::/.test(id));
  if (summary.length > 0) return summary.map(({ head, groups: [id, reason] }) => ({ head, id, reason }));
  return matches(lines, PROGRESS).map(({ head, groups: [id, underXdist] }) => ({
    head,
    id: id || underXdist,
    reason: "",
  }));
}

/** Tests in different files may share a title, and their details come in the order of the summary. */
function detailsByTitle(lines: OutputLine[]): Map<string, Block[]> {
  const details = new Map<string, Block[]>();
  const sections = blocks(lines, /^=+ (?:FAILURES|ERRORS) =+$/, SECTION).map(({ body }) => body);
  // The end of a log, pasted or cut, may have lost the section's heading.
  const isCut = sections.length === 0 && lines.some(({ message }) => SUMMARY.test(message));
  for (const section of isCut ? [lines.filter(({ message }) => !SUMMARY.test(message))] : sections) {
    for (const block of blocks(section, HEADING)) {
      const title = block.groups[0].replace(/^\[doctest\] /, "");
      if (!details.get(title)?.push(block)) details.set(title, [block]);
    }
  }
  return details;
}

/** `a.py::TestCart::test_total[1]` has the title `TestCart.test_total[1]`. */
function titleOf(id: string): string {
  return id.replace(/^.*?::/, "").replace(/^[^[]*/, (name) => name.replaceAll("::", "."));
}

function failedTest(id: string, details: Block | undefined, named: OutputLine, reason: string): Reported {
  const captured = details?.body.findIndex(({ message }) => CAPTURED.test(message)) ?? -1;
  const trace = upToCause(ungrouped(details?.body.slice(0, captured < 0 ? undefined : captured) ?? []));
  const raised = lastRaised(trace);
  const statement = trace.findLast(({ text }) => text.startsWith(">"));
  const output = captured < 0 ? [] : (details?.body.slice(captured) ?? []);
  const error =
    errorIn(raised, statement, output) ||
    reason ||
    doctestError(trace) ||
    (trace.find(({ message }) => message)?.message ?? "");
  const isDoctest = details?.groups[0].startsWith("[doctest] ");
  const isFile = /\.py$/.test(id);
  const frames = trace.filter(({ message }) => FRAME.test(message)).reverse();
  const shown = [statement, ...raised.slice(0, 8), frames[0]].filter((line) => line !== undefined);
  return {
    category: "test",
    subject: ownPath(id.replace(/::.*/, "")) + (groupsOf(id, /(::.*)/)?.[0] ?? ""),
    test: isFile ? undefined : testEnding(error),
    error,
    place: firstPlace(frames),
    block: [...(details?.lines ?? []), named],
    shown:
      details && raised.length > 0 ? [details.head, ...new Set(shown.sort((a, b) => a.number - b.number))] : undefined,
    reproduce:
      isFile || id.includes("::")
        ? ["pytest", ...(isDoctest ? ["--doctest-modules"] : []), id]
        : byTitle(id, firstPlace(frames.toReversed())?.path),
  };
}

/** xdist reports a fault of collection under a worker's name. */
function byTitle(title: string, outermost = ""): string[] | undefined {
  const file = /(?:^|\/)test_[^/]*$|_test\.py$/.test(outermost) ? [outermost] : [];
  return /^gw\d+$/.test(title)
    ? undefined
    : ["pytest", ...file, "-k", title.replace(/ ?[[(].*/, "").replaceAll(".", " and ")];
}

function upToCause(trace: OutputLine[]): OutputLine[] {
  const at = trace.findLastIndex(({ message }) => /^(?:E +)?During handling of the above/.test(message));
  if (at < 0) return trace;
  const errorOf = (lines: OutputLine[]) => errorIn(lastRaised(lines), undefined, []);
  return isHandlingSlip(errorOf(trace.slice(0, at)), errorOf(trace)) ? upToCause(trace.slice(0, at)) : trace;
}

/** The last run of `E` lines, since a chain of exceptions ends with the one that failed the test. */
function lastRaised(trace: OutputLine[]): OutputLine[] {
  const isMarked = ({ message }: OutputLine) => /^E(?: |$)/.test(message);
  const end = trace.findLastIndex(isMarked);
  // With --tb=native there are none.
  if (end < 0) return trace.filter(({ message }) => RAISED.test(message)).slice(-1);
  return trace.slice(trace.slice(0, end).findLastIndex((line) => !isMarked(line)) + 1, end + 1);
}

function errorIn(raised: OutputLine[], statement: OutputLine | undefined, output: OutputLine[]): string {
  const texts = raised.map(({ message }) => message.replace(/^E(?: +|$)/, "")).filter(Boolean);
  // A SyntaxError shows its source first.
  const start = texts[0]?.startsWith('File "') ? texts.findIndex((text) => RAISED.test(text)) : 0;
  const [first = "", ...rest] = texts.slice(Math.max(0, start));
  if (/^subprocess\.CalledProcessError/.test(first)) {
    const reason = output.findLast(({ message }) => COMPLAINT.test(message));
    return reason ? `subprocess.CalledProcessError: ${reason.message}` : first;
  }
  if (BARE.test(first) && !rest[0]?.match(/^(?!\+ )/)) {
    if (rest[0]) return `${first}, ${rest[0].replace(/^\+ +/, "")}`;
    return statement ? `${first} in \`${statement.message.replace(/^> +/, "")}\`` : first;
  }
  const difference = first.includes("...") ? differenceIn(rest) : undefined;
  if (difference) return `${first}: ${difference}`;
  const goesOn = ANNOUNCES.test(first) || /^Expected\b[\w ]*:|^Regex:/.test(rest[0] ?? "");
  // The assertion itself follows its message.
  const end = rest.findIndex((text, at) => at > 0 && text.startsWith("assert "));
  return [first, ...(goesOn ? rest.slice(0, end < 0 ? 5 : Math.min(end, 12)) : [])].join(" ");
}

/** pytest shortens long values in the first line, and says below where they differ. */
function differenceIn(explanation: string[]): string | undefined {
  const at = explanation.findIndex((text) =>
    /^(?:Differing items|(?:Left|Right) contains .*|Extra items .*):$/.test(text),
  );
  if (at >= 0) return explanation.slice(at, at + 2).join(" ");
  const stated = explanation.find((text) => /^(?:At index \d+ diff|(?:Left|Right) contains )/.test(text));
  return (
    stated ??
    explanation
      .filter((text) => /^[-+] (?! *(?:where|and) )/.test(text))
      .slice(0, 2)
      .join(" ")
  );
}

function doctestError(trace: OutputLine[]): string {
  const at = trace.findIndex(({ message }) => /^(?:Expected(?::| nothing)|UNEXPECTED EXCEPTION: )/.test(message));
  return at < 0
    ? ""
    : trace
        .slice(at, at + 4)
        .map(({ message }) => message)
        .join(" ");
}

function categoryOf({ error, test }: Reported, stated: Category | undefined): Category {
  if (stated === "dependency" || (stated && !test)) return stated;
  return /^Failed: Timeout/.test(error) ? "timeout" : "test";
}

function brokenConftest(lines: OutputLine[]): Reported[] {
  return blocks(lines, /^\w+ while loading conftest '(.+)'/, /^$/).map((block) => ({
    ...failedTest(block.groups[0], block, block.head, ""),
    // Which conftest.py is loaded depends on the arguments.
    reproduce: undefined,
  }));
}

/** pytest-rerunfailures marks each attempt that failed, and lists the test as failed only if the last did too. */
function retried(lines: OutputLine[], failed: Reported[]): Reported[] {
  if (!firstMatch(lines, TOTALS)) return [];
  const subjects = new Set(failed.map(({ subject }) => subject));
  return matches(lines, RERUN)
    .map(({ head, groups: [id, other] }) => ({ ...failedTest(id || other, undefined, head, ""), passedOnRetry: true }))
    .filter(({ subject }) => !subjects.has(subject));
}
