import type { Category } from "../core/report/report.ts";
import { FAULTS } from "./infrastructure.ts";

/** How a tool marks a failure. */
export interface FailurePattern {
  role: keyof typeof WEIGHTS;
  category?: Category;
  pattern: RegExp;
}

const WEIGHTS = {
  /** Says what went wrong. */
  cause: 1,
  /** Names a test or a file that failed; the reason is nearby. */
  subject: 0.9,
  /** Probably says what went wrong, though passing builds print the like. */
  error: 0.7,
  /** Repeats or counts failures that were told elsewhere. */
  echo: 0.45,
  /** Says only that a program that it ran has failed. */
  wrapper: 0.4,
  /** Matters when there is nothing better. */
  hint: 0.25,
};

type Row = [role: FailurePattern["role"], category: Category | undefined, pattern: RegExp];
const any = undefined;

/** The first row that matches a line, less its indent, decides. */
// biome-ignore format: a table reads best with one row on each line
const TABLE: Row[] = [
  // Wrappers that only pass a failure on: make, npm, yarn, pnpm, Gradle, Maven, cargo, go, Docker, rake, tox
  ["wrapper", any, /^g?make(\[\d+\])?: \*\*\* (?!No )|^ninja: build stopped|recipe for target .* failed|^rake aborted!/],
  ["wrapper", any, /^npm (ERR!|error) (code|errno|path|command|workspace|location|Exit status|Failed at|Test failed|Lifecycle|\S+@\S+ \S+: `)|ELIFECYCLE|^error Command failed/],
  ["wrapper", any, /^FAILURE: Build|BUILD FAIL|^\* What went wrong|^> Task \S+ FAILED|^Execution failed for task|[Bb]uild failed|^error during build|\*\* \w+ FAILED \*\*/],
  ["echo", "compile", /^error: (could not compile|aborting due)|COMPILATION ERROR|Compilation (failed|failure$)|^\d+ errors?( generated\.)?$|\[build failed\]/],
  ["echo", "test", /^error: test failed|^test result: FAILED|^FAIL(\t|$)|^FAILED \(|There (are|were) (test failures|failing tests)|Tests run: .*(Failures|Errors): [1-9]/],
  ["echo", "test", /^(Tests?|Test Suites|Test Files):? .*\d failed|^=+ .*\d (failed|errors?)\b|^\d+ failing|^\d+ (examples?|tests?|runs?|specs?)\b.* [1-9]\d* fail/],
  ["echo", "test", /^=+ (FAILURES|ERRORS|short test summary)|^(\[ERROR\] )?([Ff]ailures|Errors|Failed tests|Tests in error|Failed examples|Failing tests):$|^There (was|were) \d+ (failure|error)/],
  ["echo", "lint", /^✖ \d+ problems?|^Found \d+ errors?|\d+ offenses? detected|would be reformatted|\.{5}Failed$/],
  ["wrapper", any, /returned (a )?non-zero (exit )?(code|status)|(script|command|process) (exited|failed) with (exit )?(code|status)|ERR_PNPM_RECURSIVE|did not complete successfully|InvocationError|^exit status \d|^ERROR: usage: |ld returned \d|subprocess-exited-with-error/],

  // Work that is no test, in the words of a test runner
  ["error", any, /^(Apply|Migrat|Deploy|Upload|Download|Install|Start)ing .{1,200}\.\.\. ?(FAILED|[Ff]ailed)$/],

  // Test runners: pytest, unittest, go, cargo, Jest, Vitest, Mocha, RSpec, PHPUnit, JUnit, TAP, GoogleTest, XCTest, .NET
  ["subject", "test", /^(FAILED|ERROR) (\[\S+\] )?\S+(::|\.py\b)|::\S+ (FAILED|ERROR)\b|^_{2,} \S.* _{2,}$|^(FAIL|ERROR): \S+ \(\S+\)|^FAIL: /],
  ["subject", "test", /^--- FAIL: |^---- .+ stdout ----|(\.\.\. ?|: +)(FAILED|FAIL|ERROR)( \([\d.]+s\))?$|Dubious, test returned|^\[-\] \S|^FAIL +\S|^● (?!Console|Validation|Deprecation)|^[✕✗✘×✖] (?!\[ERROR)\S/],
  ["subject", "test", /^\d+\) \S|^rspec \.\/|^not ok\b|^# +Failed test|^\[ +FAILED +\]|\*\*\* ?(FAILED|Failed)|^(Failure|Error):$|^\[(Fail|FAIL)\]|^(-- |── )?(\d+\. )?Failure[ :]/],
  ["subject", "test", /<<< (FAILURE|ERROR)!|\S > .+ FAILED$|^Test(case:| [Cc]ase)? .*(FAILED|failed \(|Caused an ERROR)|^Failed \S+ \[[<\d]|\[FAIL\]$|failed on line \d|^MethodSource \[|\[error\] Test \S+ failed/],
  ["subject", "test", /^(FAIL|ERROR) in \(|^(Failure|Error) (→|->) |^\[(FAIL|FAILED|fail|failed)\] \S|\.\.\. ?(failed|Failed|NOT OK|not ok)\W*$|^Test (#?\d+|\S+) (failed|FAILED)/],
  ["cause", "test", /^E {2,}(?!File "|\^)\S|(Assertion(Failed)?(Error|Exception)|ComparisonFailure)(:|$| \[| at )|[Aa]ssertion .{0,200}failed|^Failure\/Error:|^ASSERT:|^Failed asserting|^Error: *\t/],
  ["cause", "test", /\b(Test Failed|Error During Test) at \S+:\d|^The active test run was aborted|^expect\(.*\)\.|\b[Ee]xpected:? .{1,200}\b(but|got|to (eventually |deeply )?(be|equal|eq|have|include|match))\b|^\S+_test\.go:\d+: /],

  // Package managers: npm, yarn, pnpm, pip, Poetry, cargo, go, Maven, Gradle, Bundler, Composer, apt, NuGet, CocoaPods
  ["cause", "dependency", /\b(ERESOLVE|ETARGET|EINTEGRITY|ERR_PNPM_(?!RECURSIVE)\w+|ResolutionImpossible)\b|No matching (distribution|version)|can only install packages when|lock ?file (needs|would have|is not up)/],
  ["cause", "dependency", /[Cc]ould(n't| not|N't) (resolve (all |dependenc)|find (a version|artifact|gem|compatible|any versions|package))|failed to select a version|version solving failed|requirements could not be resolved/],
  ["cause", "dependency", /ModuleNotFoundError|No module named|Cannot find (module|package) '[^.]|cannot find package|missing go\.sum|no required module|unknown revision (?!or)|cannot load such file|Can't locate \S+ in @INC/],
  ["cause", "dependency", /^E: |computed checksums? did NOT match|error NU\d{4}|Failed building wheel|^Could NOT find|required but not available|is not available \(for|no package called|manifest (for .* not found|unknown)|vulnerabilit(y|ies) found|severity vulnerabilit|UnsupportedClassVersionError/],

  // Linters and formatters: ESLint, Biome, Ruff, flake8, Pylint, RuboCop, ShellCheck, Checkstyle, Prettier, Black, rustfmt
  ["cause", "lint", /^\d+:\d+ +(error|✖) |^\S+:\d+:(\d+:)? (\[?[A-Z]{1,4}\d{3,4}\b|[CWEF]: )|^[A-Z]{1,4}\d{3,4} (\[\*\] )?[A-Z`]|\^-*\^? SC\d{4}|^\S+ (lint\/\w+\/\w+.*|format) ━|^\S+\.go:\d+:\d+: .* \(\w+\)$/],
  ["cause", "lint", /^\[(ERROR|WARN)\] .*\d: .* \[[A-Z]\w+\]$|Code style issues|^[Ww]ould reformat|^Diff in |[Ff]ormat(ting)? violations|files were modified by this hook|not (properly |correctly )?formatted|incorrectly sorted/],

  // Compilers and type checkers: gcc, clang, javac, Kotlin, scalac, tsc, rustc, go, C#, Swift, GHC, mypy, linkers, TeX
  ["cause", "compile", /[\d)\]]:? (- )?(fatal )?error( [A-Z]+\d+)?:|^error(\[E\d+\]| TS\d+):|^(\[(ERROR|error)\]|e:) \S+\.\w+: ?[[(]?\d|^\S+\.go:\d+:\d+: /],
  ["cause", "compile", /\d:? {1,3}(Fatal )?[Ee]rror ?(\[\w+\]|#\d[\w-]*):|^(Fatal )?Error ?\[[A-Za-z]+\d+\]:/],
  ["cause", "compile", /\b(Syntax|Indentation|Compile|Parse) ?[Ee]rror(:|\)| near)|❌ +\S+:\d+:\d+: |undefined reference to|^Undefined symbols|^ld: (?!warning)|^ERROR in |^Module not found|import cycle not allowed|^! [A-Z]/],

  // Set-up: shells, CMake, Terraform, Docker, git, permissions
  ["cause", "configuration", /^CMake Error|failed to parse manifest|invalid (target|source) release|release version \d+ not supported|^configure: error|^│ Error: |\*\*\* No (rule|targets)|[Mm]issing script|Input required and not supplied|Unable to resolve action|not accessible by integration|Bad credentials|compatible \.NET SDK was not found/],
  ["error", "configuration", /: (command )?not found$|is not recognized as|: Permission denied|: unbound variable|[Uu]n(known|recognized) (option|flag|argument|command)s?:? [-'"`]|executable file not found|flag provided but not/],
  ["cause", "timeout", /exceeded the maximum (execution time|time limit)|has timed out after|No output has been received|Too long with no output|Build timed out|test timed out after|execution took longer than/],

  // Crashes and exceptions, in any language
  ["cause", any, /panicked at|^panic: |^fatal( error)?: |^FATAL\b|Fatal error|Segmentation fault|core dumped|Access violation|Sanitizer: |DATA RACE|\bKilled$|[Oo]ut of memory/],
  ["cause", any, /^(Caused by: |=> |Uncaught |Exception in thread "[^"]*" |Unhandled exception\. )?[\w$.:]*\w(Error|Exception)( \[\w+\])?(:( |$)| at )|^(Caused by: |Exception in thread "[^"]*" )?\w+\.[\w$.]+(Error|Exception)$|^(Key|Value|NotImplemented|Memory|Timeout)Error$|^\*\* \(\w+|:in [`'].*\(\S*Error\)$/],
  ...FAULTS.map(([kind, pattern]): Row => [kind === "network" ? "error" : "cause", "infrastructure", pattern]),
  ["error", any, /^Traceback \(most|^\[ERROR\] Failed to execute goal|^(\S+: )?(error|Error|ERROR)\b ?[:!\-[(]|^Error (in|response) |^(error|ERROR) \S|^\[(ERROR|error|err)\]:? +\S|^error - \d|^[\w.-]+ [Ee](rror|xception): |^npm (ERR!|error) \S|^##\[error\]|^::error|^❌|\berror while loading/],

  // Words that any program may use
  ["error", any, /\blevel=(error|fatal)\b|^"error": ?"\w|"(level|severity)": ?"(error|fatal|ERROR|FATAL)"|^[EF]\d{4} \d\d:|^(✘ \[ERROR\]|[⨯🚨⛔🛑]) |^[\w.-]+: \S+: line \d+: |\w at \S+ line \d+\.$/u],
  ["error", "dependency", /\b(CVE-\d{4}-\d+|GHSA(-\w{4}){3})\b.*\b(HIGH|CRITICAL|[Hh]igh|[Cc]ritical)\b/],
  ["error", any, /^\S+\.\w+:\d+:\d+: (?!warning|note|Warning|info)|\b(FAILURE|FAILED): \w/],
  ["echo", any, /\b(FAILED|FAILURE|FAIL|ERROR)\b|^diff --git |^@@ -\d|^\S+\.\w+:\d+(:\d+)?: (?!warning|note|Warning|\w+Warning)/],
  ["hint", any, /^\W*(Issues|Problems|Violations|Offenses|Differences|Mismatch|Broken|Undefined|Unknown|Unused|Expected|Timeout)\b|\.\.\. WARNING$/],
  ["hint", any, /^(No|Missing|Found|Please (add|update|sign|remove|rebase)) (?!(new )?(errors|issues|problems|changes)|0 |in cache|\S+ found$)/],
  ["hint", any, /(?<![\w/.=-])([Ee]rrors?|[Ff]ail(ed|ures?|s|ing)?|[Ee]xception|[Cc]annot|[Cc]an't|[Cc]ould(n't| not)|[Uu]nable to|[Nn]ot [Ff]ound|No such|denied|refused|[Tt]imed out|[Ii]nvalid|[Uu]nexpected|[Mm]issing|crashed|exceed(ed|s)|mismatch|[Aa]borted|never|[Rr]efus(ing|es)|must( not)?|(does|did|do|is|are|was)( not|n't)|out[ -]of[ -](date|sync)|outdated|stale|dirty|differs?|uncommitted|violations?|forbidden|rejected|[Cc]onflicts?|too (large|long|many|old|big)|(has|have|found) no|no (valid|matching)|not in|below the|broken|unused|regress(ed|ions?)|[Uu]nsupported|[Uu]ndefined|[Ii]ncorrect(ly)?|[Dd]uplicate|detected|required|needs? to)(?![\w/=-]|\.\w)/],
];

const SIGNS = TABLE.map(([role, category, pattern]): FailurePattern => ({ role, category, pattern }));

/** Gradle, Ant, rake and Vite give the reason on the line after such a heading, in any words. */
const HEADING = /^(?:\* What went wrong:|Execution failed for task .*|BUILD FAILED|rake aborted!|error during build:)$/;
const UNDER_HEADING: FailurePattern = { role: "error", pattern: HEADING };

export function signUnder(previous: string): FailurePattern | undefined {
  return HEADING.test(previous) ? UNDER_HEADING : undefined;
}

export function signOf(message: string): FailurePattern | undefined {
  return SIGNS.find(({ pattern }) => pattern.test(message));
}

export function weightOf(sign: FailurePattern | undefined): number {
  return sign ? WEIGHTS[sign.role] : 0;
}
