import { blank, outdented } from "../../blocks.ts";
import { formatsOf } from "../../matcher.ts";
import { endsDiagnostic } from "../c/gcc.ts";

/** Checkstyle prints the same lines in a build that lets them pass. */
const CHECKSTYLE_FAILED =
  /Failed to execute goal \S{0,200}checkstyle|^> .*Checkstyle rule violations|^Checkstyle ends with/;
const CHECKSTYLE_ERROR = /\[ERROR\] \S{1,300}\.\w+:\[?\d/;
const HELM_LINT_FAILED = /chart\(s\) linted, [1-9]\d* chart\(s\) failed/;

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const cMatchers = formatsOf("C and C++", [
  { tool: "C and C++ runtime", cues: ["Assertion `"], category: "test", weak: "logged",
    matches: /^\S+: (?<path>\S+):(?<line>\d+): .+: (?<error>Assertion `.+' failed)\.$/, subject: "" },
  { tool: "clang-tidy", cues: ["-warnings-as-errors]"], category: "lint",
    matches: /^(?<path>\S+?):(?<line>\d+):\d+: error: (?<error>.+),-warnings-as-errors\]$/, until: endsDiagnostic, error: "{error}]" },
  { tool: "make", cues: [": *** No "], category: "configuration",
    matches: /^(?:mingw32-|g)?make(?:\.exe)?(?:\[\d+\])?: \*\*\* (?<error>No (?:rule to make|targets specified).*?)\.(?: +Stop\.)?$/ },
  { tool: "make", cues: [": *** "], category: "configuration",
    matches: /^(?<path>\S+):(?<line>\d+): \*\*\* (?<error>.+)\. +Stop\.$/ },
  // The first is the innermost.
  { tool: "make", cues: [": *** ["], category: "unknown", weak: "wrapper",
    matches: /^(?!.*\(ignored\))(?:mingw32-|g)?make(?:\.exe)?(?:\[\d+\])?: \*\*\* \[(?:\S+:\d+: )?(?<target>.+)\] (?<error>.+)/,
    only: "first", subject: "make {target}" },
  { tool: "Ninja", cues: ["ninja: error: "], category: "configuration", matches: /^ninja: error: (?<error>.+)/ },
  // Unless it is told to stop, the program goes on and may pass.
  { tool: "Sanitizers", cues: [": runtime error: "], category: "test", weak: "logged",
    matches: /^(?<path>\S+?):(?<line>\d+):\d+: (?<error>runtime error: .+)/, subject: "" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const goMatchers = formatsOf("Go", [
  { tool: "go mod", cues: ["diff current/go."], category: "dependency",
    matches: /^diff current\/(?<path>go\.\w+) tidy\//, until: blank, error: "not tidy", mend: "go mod tidy" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const rustMatchers = formatsOf("Rust", [
  { tool: "rustfmt", cues: ["Diff in "], category: "lint",
    matches: /^Diff in (?:\\\\\?\\)?(?<path>.+\.rs)(?::| at line )(?<line>\d+):$/, until: ({ text }) => /^[^-+\s]/.test(text),
    error: "not formatted with rustfmt", mend: "cargo fmt --all" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const jvmMatchers = formatsOf("Java and Kotlin", [
  { tool: "Android Lint", cues: ["Lint found "], category: "lint",
    matches: /^(?<path>\S+?)(?::(?<line>\d+))?: Error: (?<error>.+ \[[A-Z]\w+(?: from [^\]]+)?\])$/, until: blank,
    reproduce: "./gradlew lint" },
  { tool: "detekt", cues: ["Analysis failed with"], category: "lint",
    matches: /^(?:e: )?(?<path>\S+\.kts?):(?<line>\d+):\d+:? (?<error>.+ \[[A-Z]\w+\])$/, reproduce: "./gradlew detekt" },
  { tool: "Checkstyle", cues: ["heckstyle"], category: "lint", when: CHECKSTYLE_FAILED, error: "{error} [{rule}]",
    matches: /^(?:\[ant:checkstyle\] )?\[ERROR\] (?<path>\S+\.\w+):(?<line>\d+)(?::\d+)?: (?<error>.+) \[(?<rule>\w+)\]$/ },
  { tool: "Checkstyle", cues: ["heckstyle"], category: "lint", when: CHECKSTYLE_FAILED, unless: CHECKSTYLE_ERROR, error: "{error} [{rule}]",
    matches: /^(?:\[ant:checkstyle\] )?\[WARN\] (?<path>\S+\.\w+):(?<line>\d+)(?::\d+)?: (?<error>.+) \[(?<rule>\w+)\]$/ },
  { tool: "Checkstyle", cues: ["heckstyle"], category: "lint", when: CHECKSTYLE_FAILED, error: "{error} [{rule}]",
    matches: /^\[ERROR\] (?<path>\S+\.\w+):\[(?<line>\d+)(?:,\d+)?\] \(\w+\) (?<rule>\w+): (?<error>.+)/ },
  { tool: "Checkstyle", cues: ["heckstyle"], category: "lint", when: CHECKSTYLE_FAILED, unless: CHECKSTYLE_ERROR, error: "{error} [{rule}]",
    matches: /^\[WARN(?:ING)?\] (?<path>\S+\.\w+):\[(?<line>\d+)(?:,\d+)?\] \(\w+\) (?<rule>\w+): (?<error>.+)/ },
  { tool: "kotlinc", cues: [".gradle.kts:"], category: "configuration",
    matches: /^e: (?<path>\S.*?\.gradle\.kts):(?: \()?(?<line>\d+)(?::\d+|, \d+\))?:? (?<error>.+)/ },
  { tool: "kotlinc", cues: [".kt:", ".kts:"], category: "compile", precedence: "low",
    matches: /^(?:e:|\[ERROR\]) (?:\[ksp\] )?(?<path>\S.*?(?<!\.gradle)\.kts?):(?: \()?(?<line>\d+)(?::\d+|, \d+\))?:? (?<error>.+)/ },
  { tool: "kotlinc", cues: ["warnings found and -Werror"], category: "compile", precedence: "low",
    matches: /^w: (?:\[ksp\] )?(?<path>\S.*?\.kts?):(?: \()?(?<line>\d+)(?::\d+|, \d+\))?:? (?<error>.+)/ },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const otherMatchers = formatsOf("Other languages", [
  { tool: "Dart and Flutter", cues: [".dart"], category: "lint",
    matches: /^Changed (?<path>\S+\.dart)$/, error: "not formatted with dart format", mend: "dart format {path}" },
  { tool: "Swift and Xcode", cues: [".swift:"], category: "compile",
    matches: /^(?:❌ +)?(?<path>\S.*?\.swift):(?<line>\d+):\d+: error: (?<error>.+)/ },
  // XCTest prints `-[ShopTests.CartTests testAdds]` on Apple's systems, and `CartTests.testAdds` on others.
  { tool: "Swift and Xcode", cues: [".swift:"], category: "test", test: "assertion",
    matches: /^(?<path>.+?):(?<line>\d+): error: (?:-\[(?:\w+\.)?)?(?<suite>\w+)[ .](?<name>\w+)\]? : (?<error>.+)/,
    subject: "{suite}.{name}" },
  { tool: "Swift and Xcode", cues: [" recorded an issue"], category: "test", test: "assertion",
    matches: /^\S+ +Test (?<subject>.{1,300}?) recorded an issue(?: with .{1,300}?)? at (?<path>\S+\.swift):(?<line>\d+):\d+: (?<error>.+)/ },
  { tool: "Swift and Xcode", cues: ["xcodebuild: error", ".xcodeproj: error"], category: "configuration",
    matches: /^(?:xcodebuild|\S.*\.xcodeproj): error: (?<error>.+)/,
    until: (line, head) => outdented(line, head) || line.number > head.number + 1, error: "{error} {below}" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const containerMatchers = formatsOf("Containers and infrastructure", [
  { tool: "Docker Compose", cues: ["validating ", "error while interpolating", "env file "], category: "configuration",
    matches: /^(?<error>(?:validating \S+\.ya?ml: |error while interpolating |env file \S+ not found).*)/,
    reproduce: "docker compose config" },
  { tool: "Docker Compose", cues: ["dependency failed to start"], category: "unknown", weak: "logged",
    matches: /^dependency failed to start: (?<error>container \S+ .+)/,
    advice: "Read that container's own log, with `docker compose logs` in a step that runs on failure." },
  { tool: "Helm", cues: ["chart(s) failed"], category: "lint", when: HELM_LINT_FAILED,
    matches: /^\[ERROR\] (?:templates\/: )?(?<error>.+)/, until: outdented, error: "{error} {below}" },
  { tool: "Helm", cues: ["/templates/", "INSTALLATION FAILED", "UPGRADE FAILED"], category: "configuration", unless: HELM_LINT_FAILED,
    matches: /^Error: (?=(?:INSTALLATION|UPGRADE) FAILED: |.*\/templates\/\S{1,200}\.(?:ya?ml|tpl)\b)(?<error>.+)/, until: outdented,
    error: "{error} {below}" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const githubMatchers = formatsOf("GitHub", [
  { tool: "Dependency review", cues: ["Dependency review detected"], category: "dependency",
    matches: /^\S+ » (?<subject>\S+) – (?<error>.+ \(\w+ severity\))$/, until: outdented, error: "vulnerable: {error}",
    advice: "Move to a version without this advisory, or list it under the action's `allow-ghsas`." },
  { tool: "Dependency review", cues: ["detected incompatible licenses"], category: "dependency",
    matches: /^\S+ » (?<subject>\S+) – License: (?<error>.+)/, error: "incompatible license {error}",
    advice: "Use another package, or list this one under the action's `allow-dependencies-licenses`." },
  // GitHub Pages builds a site with it unless told otherwise.
  { tool: "Jekyll", cues: ["Liquid Exception: "], category: "compile", only: "first",
    matches: /^Liquid Exception: (?<error>.+)/, reproduce: "bundle exec jekyll build" },
  { tool: "Jekyll", cues: [" | Error: "], category: "configuration", only: "first", unless: /^Liquid Exception: /,
    matches: /^(?:YAML Exception:|(?:github-pages|jekyll) [\d.]+ \| Error:) +(?<error>\S.*)/, reproduce: "bundle exec jekyll build" },
]);
