import { blocks, firstMatch, groupsOf, joined, outcomes, outdented } from "../../blocks.ts";
import type { Format, OutputLine, Reported } from "../../format.ts";
import { firstPlace, placeAt } from "../../places.ts";
import { CRASH, crashIn } from "./crash.ts";

const RESULT = /^--- (FAIL|PASS|SKIP): (\S+) \(/;
/** With -v, a test's lines come before its result, after the last of these that names it. */
const SWITCH = /^=== (?:RUN|CONT|NAME|PAUSE) +(\S*)/;
const PACKAGE = /^(?:FAIL|ok) *\t(\S+)\s|^(?:FAIL|ok) +(\S+) +[\d(]/;
/** gotestsum's summary, which names the package first. */
const SUMMARY = /^=== (FAIL|SKIP): (\S+) (\S*) ?(?:\(re-run (\d+)\) )?\(/;
const ENTRY = /^(\S+\.go):(\d+):(?: (.*))?$/;
const COMPLAINS = /\b(?:fail(?:ed|ure)?|errors?|fatal|cannot|could not|unable|timed out|killed|should)\b/i;
/** What the code under test logs through `t.Log`. */
const LOGGED =
  /^(?:\S+\s+){0,3}\[?(?:TRACE|DEBUG|INFO|WARN|ERROR)\]?:?\s|\blevel=\w|^[IWE]\d{4} \d\d:|^\{"(?:level|time)/;
const ROUTINE = /^(?:go: downloading |\? +\t|exit status \d+$|coverage: )/;
/** A module is named after its repository on a forge, after a project on its own site, or by one word. */
const MODULE =
  /^(?:(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org|golang\.org)\/[^/]+\/[^/]+|[\w-]+(?:\.[\w-]+)+\/[^/]+|[\w-]+(?=\/))/;
const MAX_LAST_LINES = 12;
const TIMED_OUT = /^panic: test timed out/;

interface Test {
  name: string;
  output: OutputLine[];
  hasFailed?: boolean;
  package?: string;
}

export const goTest: Format = {
  tool: "go test",
  ecosystem: "Go",
  precedence: "low",
  cues: ["--- FAIL: ", "=== FAIL: ", "panic: test timed out", "FAIL\t"],
  read(lines) {
    const summarised = fromGotestsum(lines);
    const failed = summarised.length > 0 ? summarised : innermost(failedTests(lines.map(fromJson))).map(reported);
    // Ginkgo runs its specs inside one test, which fails without a word of its own.
    const hasSpecs = firstMatch(lines, /^Summarizing \d+ Failure/) !== undefined;
    return hasSpecs ? failed.filter(({ error, block }) => error && !firstMatch(block, /^Summarizing \d/)) : failed;
  },
  count(message) {
    const [result] = groupsOf(message, RESULT) ?? [];
    return result ? outcomes(`1 ${result}`) : undefined;
  },
  passed: /^--- PASS: /,
};

/** With -json, each line of the usual output is a string in an event. */
function fromJson(line: OutputLine): OutputLine {
  if (!line.message.startsWith('{"Time":')) return line;
  const [quoted = '""'] = groupsOf(line.message, /"Output":("(?:[^"\\\p{Cc}]|\\["\\/bfnrt]|\\u[\da-f]{4})*")/u) ?? [];
  const text = String(JSON.parse(quoted)).trimEnd();
  return { ...line, text, message: text.trimStart(), indent: text.length - text.trimStart().length };
}

function failedTests(lines: OutputLine[]): Test[] {
  const failed: Test[] = [];
  let tests = new Map<string, Test>();
  let current: Test | undefined;
  let hasCrashed = false;
  /** Without -v, what a test prints by itself comes before its result, with nothing to name it. */
  let unowned: OutputLine[] = [];
  const named = (name: string): Test => {
    const test = tests.get(name) ?? { name, output: [] };
    tests.set(name, test);
    return test;
  };
  const endPackage = (name?: string, verdict?: OutputLine) => {
    const own = [...tests.values()].filter(({ hasFailed }) => hasFailed);
    // `TestMain`, a check for leaks or a call of `os.Exit` fails a package with no failed test.
    if (verdict && own.length === 0)
      own.push({
        name: current?.name ?? "",
        output: [...(current?.output ?? unowned).slice(-MAX_LAST_LINES), verdict],
      });
    for (const test of own) failed.push({ ...test, package: name });
    tests = new Map();
    current = undefined;
    hasCrashed = false;
    unowned = [];
  };
  for (const [at, line] of lines.entries()) {
    const [result, name = ""] = groupsOf(line.message, RESULT) ?? [];
    const [next] = groupsOf(line.message, SWITCH) ?? [];
    const ended = groupsOf(line.message, PACKAGE);
    if (ended) endPackage(ended[0] || ended[1], /^FAIL\t\S+\s+[\d.]+s$/.test(line.text) ? line : undefined);
    else if (next !== undefined) current = named(next);
    else if (result) {
      current = result === "FAIL" ? named(name) : undefined;
      if (current) current.hasFailed = true;
      current?.output.push(line, ...(raceIn(unowned)?.shown ?? []));
      unowned = [];
    } else if (!hasCrashed && CRASH.test(line.text)) {
      // A crash ends the process, so the test that was running may never get a result.
      hasCrashed = true;
      const running =
        TIMED_OUT.test(line.text) && firstMatch(lines.slice(at, at + 4), /^((?:Test|Fuzz|Example)\S*) \(/);
      current = running ? named(running[0]) : (current ?? named(""));
      current.hasFailed = true;
      current.output.push(line);
    } else if (/^(?:FAIL|PASS)$/.test(line.text)) current = undefined;
    else if (!ROUTINE.test(line.text)) (current?.output ?? unowned).push(line);
  }
  endPackage();
  return failed;
}

/** A test fails whenever one of its subtests does. */
function innermost<Failed extends Test>(tests: Failed[]): Failed[] {
  const parents = new Set(
    tests.flatMap((test) =>
      [...test.name.matchAll(/\//g)].map(({ index }) => `${test.package} ${test.name.slice(0, index)}`),
    ),
  );
  return tests.filter((test) => !parents.has(`${test.package} ${test.name}`));
}

function fromGotestsum(lines: OutputLine[]): Reported[] {
  const [runs = "1"] = firstMatch(lines, /^DONE (\d+) runs/) ?? [];
  const last = new Map<string, Test & { run: number }>();
  for (const { groups, lines: output } of blocks(lines, SUMMARY, /^=== Errors|^DONE \d/)) {
    const [result, folder, name, rerun] = groups;
    const inModule = folder === "." || /^[^/]+\.[a-z]+\//.test(folder) ? folder : `./${folder}`;
    if (result === "FAIL") last.set(`${folder} ${name}`, { name, output, package: inModule, run: Number(rerun) + 1 });
  }
  return innermost([...last.values()]).map((test) => ({ ...reported(test), passedOnRetry: test.run < Number(runs) }));
}

function reported({ name, output, package: path }: Test): Reported {
  const crash = crashIn(output);
  const { error, place, shown } = crash ?? raceIn(output) ?? complaintIn(output, path);
  const pattern = name.split("/").map((part) => `^${part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`);
  const isRace = error === "data race";
  return {
    category: error.startsWith("panic: test timed out") ? "timeout" : "test",
    subject: name || path,
    project: path,
    test: crash || isRace ? "exception" : "assertion",
    error,
    place,
    block: output,
    shown: [
      ...new Set([...output.filter(({ message }) => /^(?:---|===) FAIL|^FAIL\t/.test(message)).slice(0, 1), ...shown]),
    ].sort((a, b) => a.number - b.number),
    reproduce: [
      "go",
      "test",
      ...(isRace ? ["-race"] : []),
      path ?? "./...",
      ...(name ? ["-run", pattern.join("/")] : []),
    ],
  };
}

function raceIn(output: OutputLine[]) {
  const [race] = blocks(output, /^WARNING: DATA RACE/, /^={10}/);
  return race && { error: "data race", place: firstPlace(race.body), shown: race.lines };
}

/** `t.Log` and `t.Error` print alike, so the words decide. */
function complaintIn(output: OutputLine[], path = "") {
  const all = blocks(output, ENTRY, outdented);
  const unlogged = all.filter(({ groups }) => !LOGGED.test(groups[2]));
  const entries = unlogged.length > 0 ? unlogged : all;
  const entry =
    entries.find(({ body }) => body[0]?.message.startsWith("Error Trace:")) ??
    entries.find(({ groups }) => /\b(?:want|wanted|expected|unexpected|got|mismatch)\b/i.test(groups[2])) ??
    entries.findLast(({ groups }) => groups[0].endsWith("_test.go") && COMPLAINS.test(groups[2])) ??
    entries.findLast(({ groups }) => COMPLAINS.test(groups[2])) ??
    entries.at(-1);
  if (!entry) {
    const rest = output.filter(({ message }) => !/^(?:---|===) FAIL|^FAIL\t/.test(message));
    const telling = Math.max(
      0,
      rest.findIndex(({ message }) => COMPLAINS.test(message)),
    );
    return {
      error: joined(rest.slice(telling), 4).replace(/^\d{4}\/\d\d\/\d\d [\d:]+ /, ""),
      place: undefined,
      shown: rest,
    };
  }
  const [file, line, text] = entry.groups;
  const [testify] = blocks(entry.body, /^Error:\s+(.*)/, /^(?:Diff|Test):/);
  const error = testify ? `${testify.groups[0]} ${joined(testify.body, 3)}` : `${text} ${joined(entry.body)}`;
  const traced = testify && firstPlace(entry.body.slice(0, 1));
  return { error, place: traced ?? placeAt(inPackage(file, path), line), shown: entry.lines };
}

/** Go gives only the file's name. Its folder is the package's import path, less the module's. */
function inPackage(file: string, path: string): string {
  const [folder] = groupsOf(path.replace(MODULE, "."), /^\.\/(?!v\d+$)(?:v\d+\/)?(.+)/) ?? [];
  return folder && !file.includes("/") ? `${folder}/${file}` : file;
}
