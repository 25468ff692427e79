// How each test runner, linter and type checker shows that it went through all that it had collected.
import { amount } from "../blocks.ts";
import type { OutputLine } from "../format.ts";

/** Patterns are for a line's message. */
export interface Runner {
  /** Opens a run. Without it, a run starts after the summary of the one before. */
  start?: RegExp;
  /** The runner's own last word. Here or in `start`, the group `unit` names the package that the run is about. */
  summary?: RegExp;
  /** Its failures are printed below its summary. */
  reportsAfterSummary?: boolean;
  /** A line, perhaps the summary, in which it says that it left something out. */
  stop?: RegExp | ((message: string) => boolean);
  /** An option that makes it give up at a failure without a word. */
  stopOption?: RegExp;
  /** Where a file of settings can do the same: whether the run shows that it went on after its only failure. */
  wentOn?(lines: OutputLine[]): boolean;
  /** Where another process prints the summary: whether the tests' own process left without a word. */
  exitedEarly?(lines: OutputLine[]): boolean;
  /** The group `name` is a test, a file or a class that passed, or that was skipped. */
  passed?: RegExp;
  skipped?: RegExp;
  /** The group `name` is a file or class that ran, whatever its result. A run that lists one lists them all. */
  file?: RegExp;
  /** The group `name` is a test that has started. */
  started?: RegExp;
  /** A linter's or type checker's program. It may print nothing when all is well, and with no `summary` just ends. */
  checker?: string;
}

const has = (pattern: RegExp) => (lines: OutputLine[]) => lines.some(({ message }) => pattern.test(message));

/** A Go test program ends with FAIL or PASS alone on a line, unless `os.Exit` or `log.Fatal` ends it first. */
function lacksGoVerdict(lines: OutputLine[]): boolean {
  const lastResult = lines.findLastIndex(({ message }) => /^(?:--- [A-Z]+:|=== RUN) /.test(message));
  return has(/^FAIL\s+\S/)(lines.slice(-1)) && !has(/^(?:FAIL|PASS)$/)(lines.slice(lastResult + 1));
}

/** By the name of the tool's format. A tool that is not here is never seen to finish. */
export const RUNNERS: Record<string, Runner> = {
  pytest: {
    start: /^=+ test session starts =/,
    summary: /^(?:=+ )?\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|errors?)\b.{0,200} in [\d.]+ ?s/,
    stop: /^!{3,} |^INTERNALERROR>|^(?:=+ )?xdist: maximum crashed workers reached/,
    passed: /^(?<name>[^\s:]+::.{1,300}) PASSED\b|^(?:\[gw\d+\] \[ *\d+%\] )?PASSED (?<name2>[^\s:]+::.+)/,
    skipped:
      /^(?<name>[^\s:]+::.{1,300}) (?:SKIPPED|XFAIL)\b|^\[gw\d+\] \[ *\d+%\] (?:SKIPPED|XFAIL) (?<name2>.+)|^(?<name3>[^\s:]+\.py) s+ +\[/,
    file: /^(?<name>[^\s:]+\.py)(?:::| [.FEsxXR]+(?: |$))/,
    started: /^(?<name>[^\s:]+\.py::[^\s[]+(?:\[.{0,200}\])?)(?: |$)/,
  },
  unittest: {
    summary: /^Ran \d+ tests? in /,
    stopOption: /\s--failfast\b|\b(?:unittest|manage\.py test)\b.{0,200}\s-f\b/,
    passed: /^\w+ \((?<name>[\w.]+)\) \.\.\. ok$/,
    skipped: /^\w+ \((?<name>[\w.]+)\) \.\.\. skipped/,
    started: /^\w+ \((?<name>[\w.]+)\) \.\.\./,
  },
  Jest: {
    summary: /^Test Suites: .{0,80} total$/,
    stop: (message) => {
      // "1 of 3 total" is also how it counts files whose tests were all skipped.
      const [, ran, all] = /^Test Suites: .{0,80} (\d+) of (\d+) total$/.exec(message) ?? [];
      return all !== undefined && Number(ran) + amount(message, / (\d+) skipped/g) < Number(all);
    },
    passed: /^PASS (?:\S{1,80} )?(?<name>\S+\.[cm]?[jt]sx?)(?: \(|$)/,
    skipped: /^○ skipped (?<name>.+)/,
    file: /^(?:PASS|FAIL) (?:\S{1,80} )?(?<name>\S+\.[cm]?[jt]sx?)(?: \(|$)/,
  },
  Vitest: {
    start: /^RUN +v\d/,
    summary: /^Tests {2}\d/,
    stop: (message) => {
      const [, counts, all] = /^(?:Test Files|Tests) {2}(\d[^(]*)\((\d+)\)$/.exec(message) ?? [];
      return counts !== undefined && amount(counts, /\b(\d+) /g) < Number(all);
    },
    stopOption: /\s--bail\b/,
    passed: /^✓ (?:\|\S+\| )?(?<name>\S+\.[cm]?[jt]sx?) \(\d+ tests?\)/,
    skipped: /^↓ (?<name>.{1,300}?)(?: \(\d+ tests?\b.*)?$/,
  },
  Mocha: {
    summary: /^\d+ passing \(/,
    reportsAfterSummary: true,
    // A hook that fails takes the rest of its suite with it.
    stop: /^\d+\) "(?:before|after) (?:all|each)" hook|^\d+\) Uncaught error outside test suite/,
    wentOn: (lines) => has(/^[✔✓] /)(lines.slice(lines.findIndex(({ message }) => message.startsWith("1) ")))),
    skipped: /^- (?<name>\S.*)/,
  },
  "node:test": {
    summary: /^[#ℹ] cancelled \d+$/,
    reportsAfterSummary: true,
    stop: /^[#ℹ] cancelled [1-9]/,
    skipped: /^﹣ (?<name>.{1,300}) \([\d.]+ms\)/,
  },
  Playwright: {
    start: /^Running \d+ tests? using \d+ worker/,
    summary: /^\d+ (?:failed$|passed \()/,
    stop: /^\d+ (?:did not run|interrupted)$|^Testing stopped early|^Timed out waiting \d+s for the/,
  },
  Jasmine: {
    summary: /^\d+ specs?, \d+ failure/,
    stop: /^Ran \d+ of \d+ specs|^Incomplete: /,
    stopOption: /\s--fail-fast/,
  },
  Bun: { summary: /^Ran \d+ tests? across /, stop: /^Bailed out after / },
  Deno: { summary: /^(?:ok|FAILED) \| \d+ passed/, stopOption: /\s--fail-fast/ },
  "go test": {
    summary: /^(?:ok|FAIL)\s+(?<unit>\S+)\s+(?:[\d.]+s|\(cached\)|\[\w+ failed\])|^DONE (?:\d+ runs, )?\d+ tests?\b/,
    stop: /^panic: |^fatal error: |^signal: |^\*\*\* Test killed|\[(?:build|setup) failed\]$|^=== Errors|may have called FailNow on a parent test/,
    stopOption: /-failfast\b|\s--max-fails\b/,
    exitedEarly: lacksGoVerdict,
    passed: /^--- PASS: (?<name>\S+) \(/,
    skipped: /^--- SKIP: (?<name>\S+) \(/,
    started: /^=== (?:RUN|CONT) +(?<name>\S+)/,
  },
  "cargo test": {
    start: /^(?:Running (?:unittests )?(?<unit>\S+ \(\S+)-[\da-f]{16}(?:\.exe)?\)|Doc-tests (?<unit2>\S+))$/,
    summary: /^test result: /,
    passed: /^test (?<name>\S+)(?: - should panic)? \.\.\. ok$/,
    skipped: /^test (?<name>\S+) \.\.\. ignored/,
    started: /^test (?<name>\S+) (?:\.\.\.|has been running for over)/,
  },
  "cargo-nextest": {
    start: /^Starting \d+ tests? across /,
    summary: /^Summary \[ *[\d.]+s\] /,
    stop: /^Summary \[ *[\d.]+s\] \d+\/\d+ tests? run/,
    passed: /^PASS \[ *[\d.]+s\] (?:\( *\d+\/\d+\) )?\S+ (?<name>\S+)$/,
    started: /^SLOW \[> *[\d.]+s\] (?:\([^)]*\) )?\S+ (?<name>\S+)$/,
  },
  Surefire: {
    summary: /^(?:\[\w+\] )?Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$/,
    stop: /The forked VM terminated|There was a timeout|There was an error in the forked process/,
    stopOption: /skipAfterFailureCount/,
    passed: /^\[INFO\] Tests run: [1-9]\d*, Failures: 0, Errors: 0, Skipped: 0, .{0,60} in (?<name>\S+)$/,
    file: /^(?:\[INFO\] )?Running (?<name>[\w.$]+)$/,
    started: /^(?:\[INFO\] )?Running (?<name>\w+\.[\w.$]+)$/,
  },
  Gradle: {
    start: /^> Task (?<unit>:\S*[Tt]est)(?: FAILED)?$/,
    summary: /^\d+ tests? completed, \d+ failed/,
    stop: /finished with non-zero exit value/,
    stopOption: /\s--fail-fast/,
    passed: /^(?<name>[\w.$]+ > .{1,300}) PASSED$/,
    skipped: /^(?<name>[\w.$]+ > .{1,300}) SKIPPED$/,
    started: /^(?<name>[\w.$]+ > .{1,300}) STARTED$/,
  },
  "dotnet test": {
    summary: /^(?:Passed|Failed)! +- Failed: .{0,120} - (?<unit>\S+\.dll.*)$/,
    stop: /^The active test run was aborted|^Test Run Aborted/,
    passed: /^Passed (?<name>\S.{0,300}) \[[^\]]{1,20}\]$/,
    skipped: /^Skipped (?<name>\S.{0,300}) \[[^\]]{1,20}\]$/,
  },
  CTest: {
    summary: /^\d+% tests passed, /,
    stopOption: /\s--stop-on-failure/,
    passed: /^\d+\/\d+ Test +#\d+: (?<name>\S+) \.+ +Passed /,
    skipped: /^\d+\/\d+ Test +#\d+: (?<name>\S+) \.+\*\*\*(?:Skipped|Not Run)/,
    started: /^Start +\d+: (?<name>\S+)$/,
  },
  GoogleTest: {
    start: /^\[=+\] Running \d+ tests? /,
    summary: /^\[=+\] \d+ tests? from .{0,40} ran\./,
    stopOption: /gtest_fail_fast/i,
    passed: /^\[ +OK \] (?<name>\S+)/,
    skipped: /^\[ +SKIPPED \] (?<name>\S+)/,
    started: /^\[ RUN +\] (?<name>\S+)/,
  },
  RSpec: {
    summary: /^\d+ examples?, \d+ failure/,
    stop: /errors? occurred outside of examples/,
    stopOption: /\s--fail-fast/,
    wentOn: has(/^[.*]*F[.*]+$/),
  },
  Minitest: { summary: /^\d+ runs, \d+ assertions/, stop: /^Interrupted\. Exiting/, stopOption: /\s--fail-fast/ },
  PHPUnit: {
    summary: /^Tests: \d+, Assertions|^OK \(\d+ test/,
    stopOption: /\s--stop-on-/,
    wentOn: has(/ \d+ \(100%\)$/),
  },
  ExUnit: { summary: /^(?:\d+ \w+, ){1,3}\d+ failures?\b/, stop: /^--max-failures reached/ },

  ESLint: { checker: "eslint", summary: /^✖ \d+ problems? /, stop: /\bParsing error: / },
  // After a syntax error tsc checks no types, and a build leaves out the projects that depend on a failed one.
  tsc: { checker: "tsc", stop: /\berror TS[156]\d{3}:/, stopOption: /\btsc (?:-b|--build)\b/ },
  mypy: { checker: "mypy", summary: /^Found \d+ errors? in |^Success: no issues/, stop: /prevented further checking/ },
  Pyright: { checker: "pyright", summary: /^\d+ errors?, \d+ warnings?, / },
  Ruff: {
    checker: "ruff",
    summary: /^Found \d+ errors?(?:\.| \()|^All checks passed!/,
    stop: /SyntaxError|invalid-syntax/,
  },
  Flake8: { checker: "flake8", stop: / E999 / },
  Pylint: { checker: "pylint", summary: /^Your code has been rated/, stop: /\(syntax-error\)$/ },
  Black: { checker: "black", summary: /^\d+ files? would be /, stop: /would fail to reformat/ },
  Prettier: { checker: "prettier", summary: /^\[warn\] Code style issues|^All matched files use/, stop: /^\[error\] / },
  RuboCop: {
    checker: "rubocop",
    summary: /^\d+ files? inspected, /,
    stop: /Lint\/Syntax/,
    stopOption: /\s--fail-fast/,
  },
};
