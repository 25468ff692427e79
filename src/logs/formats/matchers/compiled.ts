import { blank, outdented } from "../../blocks.ts";
import { formatsOf } from "../../matcher.ts";
import { endsDiagnostic } from "../c/gcc.ts";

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
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const githubMatchers = formatsOf("GitHub", [
  { tool: "Dependency review", cues: ["Dependency review detected"], category: "dependency",
    matches: /^\S+ » (?<subject>\S+) – (?<error>.+ \(\w+ severity\))$/, until: outdented, error: "vulnerable: {error}",
    advice: "Move to a version without this advisory, or list it under the action's `allow-ghsas`." },
  { tool: "Dependency review", cues: ["detected incompatible licenses"], category: "dependency",
    matches: /^\S+ » (?<subject>\S+) – License: (?<error>.+)/, error: "incompatible license {error}",
    advice: "Use another package, or list this one under the action's `allow-dependencies-licenses`." },
]);
