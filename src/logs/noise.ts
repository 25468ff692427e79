/** Lines that explain no failure, whatever words they hold. */
export type Noise =
  /** Progress and success. They end a block of errors. */
  | "routine"
  /** What a tool adds to each of its failures. */
  | "advice"
  | "warning"
  /** A stack frame in a runtime or a dependency. */
  | "frame";

// biome-ignore format: a table reads best with one row on each line
const TABLE: [Noise, RegExp][] = [
  // Tests that passed or were skipped
  ["routine", /^([✓✔√○↓]|ok\b|PASS\b|PASSED\b|SKIPPED\b|XFAIL\b|--- (PASS|SKIP)|=== (RUN|PAUSE|CONT)|\[ +(OK|RUN|PASSED) +\]|\[\+\] |Passed |\? +\S+\s+\[no test)/],
  ["routine", /(\.\.\. ?(ok|OK|ignored|skipped.*|done\.?|yes|no)| (PASSED|SKIPPED|STARTED|XFAIL)( .*%\])?|: +OK( \([\d.]+s\))?|\.{3} *(Passed|Skipped).*|^\S+ [.sx]+ +\[ *\d+%\]|^\.+| ✓)$/],
  ["routine", /Failures: 0, Errors: 0|^\D{0,40}\b([Ee]rrors|[Ff]ailures):? +0$|^Skipping |^test result: ok|^Test (Case|Suite) .* (started|passed)/],
  // Downloads, installs and build progress
  ["routine", /^(\[INFO\] )?(Download(ing|ed)|Compiling|Collecting|Cloning into|Pulling|Installing|Fetching|Unpacking|Extracting|Resolving|Receiving|Setting up|Preparing to|Selecting prev|Processing triggers|Requirement already|Using cached|Progress|copying|creating|inflating|go: (downloading|finding|extracting))\b/],
  ["routine", /^((Get|Hit|Ign):\d|remote: (Count|Compress|Enumer|Total)|\[ *\d+(%|\/\d+| of \d+)\] |[0-9a-f]{12}: |> Task \S+( [A-EG-Z][A-Z-]+)?$|\[INFO\]( -+| .* SUCCESS .*| .* SKIPPED)?$)|\d ?[kKM]i?B\/s/],
  ["routine", /^g?make(\[\d+\])?: (Entering|Leaving)|^nox > (?!Command |Session )/],

  ["advice", /^npm (ERR!|error)( *$| (A complete log|This is (probably|most likely)|Make sure you have|If you do|not with npm|Tell the author|You can get|Or if that|There is likely|Please include|argv|node |npm |Linux|Darwin| +(npm|\/)))|^info Visit /],
  ["advice", /^\[ERROR\]( *$| (-> \[Help|\[Help|To see the full|Re-run Maven|For more information|After correcting|Please refer to| +mvn ))|^(> )?(Run with --|Get more help)|^\* (Try:|Get more help)/],
  ["advice", /^note: [Rr]un with `RUST_BACKTRACE|^For more information about|^note: This error originates/],

  ["warning", /^(npm (WARN|warn|notice)|\[?(WARNING|[Ww]arning)\b|##\[warning\]|DEPRECATION)|\d: [Ww]arning\b|(?<!sum): WARNING: |\w+Warning: |\b(Warning|Remark) ?\[\w+\]:/],
  // What a program says that it can do without
  ["warning", /^\W{0,4}(Ignoring|Ignored|Falling back)\b|[,;.(-] ?([Cc]ontinuing|[Ii]gnor(ed|ing)|[Ss]kipping|[Ff]alling back|[Uu]sing (the )?defaults?|non-fatal)\b[^:]{0,60}$/],

  ["frame", /^at .*(node_modules|\bnode:|\(internal\/)|^\.\.\. \d+ more/],
  ["frame", /^(at )?(app\/\/)?(java|javax|jdk|sun|junit|hudson|spock|org\.(junit|gradle|testng|apache\.maven|codehaus|spockframework))[./][\w$./@<>]+ ?\(/],
];

/** A failure behind a progress counter, and a warning that pytest has made into an error. */
const NEVER_NOISE =
  /^\[ *\d+(%|\/\d+| of \d+)\] .*\b(FAIL(ED|URE)?|ERROR)\b|^(E {2,}|FAILED |ERROR |##\[error\]|[\w.]*(Error|Exception): |(error|fatal): )/;

export function noiseOf(message: string): Noise | undefined {
  const noise = TABLE.find(([, pattern]) => pattern.test(message))?.[0];
  return noise && !NEVER_NOISE.test(message) ? noise : undefined;
}
