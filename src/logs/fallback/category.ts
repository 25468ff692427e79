import type { Category } from "../../core/report/report.ts";
import type { FailedStep } from "../steps.ts";

/** What a step's command or action is for. */
const COMMANDS: [Category, RegExp][] = [
  [
    "dependency",
    /dependency-review|\b(?:trivy|grype|snyk|osv-scanner|govulncheck|machete|udeps)\b|[ -]audit\b|cargo[ -]deny/,
  ],
  [
    "lint",
    /lint|prettier|fmt\b|format(?![= ]\w)|clippy|rubocop|flake8|\bruff\b|\bblack\b|pre-commit|shellcheck|style|spell|typos|\bvet\b|git diff|\btidy\b|semver-checks|changelog|gitleaks|semgrep|autofix|\bvale\b|reviewdog|\bdanger\b|buf breaking/i,
  ],
  [
    "dependency",
    /\b(?:npm|yarn|pnpm|pip3?|poetry|uv|bundle|composer|apt|apt-get|brew|conda|go mod|choco|vcpkg|conan|apk|dnf)\b.* (?:install|ci|sync|update|download|add)\b/,
  ],
  ["compile", /\btsc\b|type-?check|\bmypy\b|\bcompile\b/],
  [
    "test",
    /\b(?:pytest|jest|vitest|mocha|rspec|phpunit|ctest|e2e|nextest)\b|(?<!^|[;&|!] |if )(?:\b|_|run)tests?(?:\b|_)(?! -)|\b(?:go|cargo|npm|dotnet|bazel) test\b/m,
  ],
  ["compile", /\b(?:npm run|pnpm(?: run)?|yarn|go|cargo|dotnet|swift|zig|bazel|cmake --) ?build\b/],
  ["test", /\b(?:mvnw?|gradlew?) .*\b(?:check|verify)\b|\b(?:make|ninja) (?:.* )?check(?: |$)/m],
  ["lint", /(?<![a-z]|--)(?:check|validate|verify|diff)(?![a-z])/],
];

/** Actions that fail by how they are set up, having no code of the repository's to judge. */
const SETS_UP =
  /setup|login|auth|credentials|token|checkout|deploy|publish|release|pages|upload|download|labeler|slack|comment/i;
const BUILDS = /(?<![\w-])(?:build\.\w+|make (?:-j ?\S* )?(?:all|build)|ninja|xcodebuild|msbuild)(?: |$)/m;

/** A rule for a pull request's title, labels, description or commits. */
export const ABOUT_PULL_REQUEST =
  /\b(?:PR|pull request)(?:'s)? (?:title|body|description|template|must|needs|requires|is (?:missing|labell?ed|a draft|too))|\b(?:PR|pull request)\b.{0,80}\b(?:label(?:s|l?ed)?|milestone|linked issue|approvals?)\b|\b(?:missing|required?|requires|needs|add|remove)\b.{0,50}\blabels?\b(?!:)|\blabels?\b.{0,40}\b(?:required|missing|blocks?)\b|conventional commit|signed-off-by|\b(?:CLA|DCO)\b|\bchange ?log\b.{0,40}\b(?:entry|missing|updated|required)|\b(?:no|missing|add|update)\b.{0,40}\b(?:change ?log|changeset|news (?:entry|fragment)|release notes?)\b|do[ -]not[ -]merge/i;

/** What an error's own words say, in any tool. */
// biome-ignore format: a table reads best with one row on each line
const WORDS: [Category, RegExp][] = [
  ["timeout", /\btimed out\b|\btime-?out (?:of|after|exceeded|reached|waiting|while)|deadline exceeded|^Waiting for |never became /i],
  ["lint", ABOUT_PULL_REQUEST],
  ["lint", /\bre-?generate|not (?:\w+ )?formatted|formatting|\blint|out[ -]of[ -](?:date|sync)|not up[ -]to[ -]date|uncommitted|\bdirty\b|misspel|broken links?|links? (?:is|are) broken|(?:licen[cs]e|copyright) header|changelog|trailing whitespace/i],
  ["dependency", /vulnerab|\bCVE-\d|lock ?file|ImportError|shared (?:object|librar)|(?:hash|checksum) mismatch|checksums? did not match|unused dependenc|no such package|unable to select packages|(?:failed|unable) to (?:download|install)|unavailable for download|(?:returned error:|wget: ERROR) 404|\b(?:package|dependenc(?:y|ies)|module|version)\b.* (?:not found|not installed|conflict|requires)/i],
  ["configuration", /credential|\bsecrets?\b|(?:\b|_)token\b.*\b(?:not|invalid|missing|required|expired)|(?:missing|no|invalid) .*(?:\b|_)(?:token|key)\b|unauthori[sz]ed|not authori[sz]ed|forbidden|\b40[13]\b|permission|denied|authenticat|environment variable|is not set|\bis required|No such file|does not exist|(?:invalid|unknown) (?:config|input|value)|^fatal: |HttpError/i],
  ["configuration", /\.(?:json|ya?ml|toml|ini|conf)\b.*\b(?:pars(?:e|ing)|invalid|syntax)\b/i],
  ["compile", /\b(?:syntax|parse|compil(?:e|ation)) (?:error|failed)/i],
  ["test", /\btests?\b.*\bfail|\bfail\w*\b.*\btests?\b|\btest_\w+.*\bfail|\bassert|\bcoverage\b|\b(?:performance|benchmark)\b.*\bregress/i],
  ["configuration", /\binputs?\b(?! string)|\bmust (?:be|have)\b|\bnot (?:allowed|supported|enabled|configured)\b|\bdeprecated\b|already exists|\bbilling\b|balance is too low|(?:status|HTTP|error|answered)\W{1,3}4\d\d\b|duplicate column/i],
  ["lint", /\b(?:exceeds?|over|above) the (?:size )?(?:limit|budget)/i],
];

export function categoryOfCommand(command: string): Category | undefined {
  return COMMANDS.find(([, pattern]) => pattern.test(command))?.[0];
}

/** When the error's words do not tell: what the step, or else its job, is for. */
export function categoryOfStep({ script, name = "", action = "", jobName = "" }: FailedStep): Category {
  const command = script?.join("\n") ?? name;
  if (SETS_UP.test(action)) return "configuration";
  return (
    categoryOfCommand(command) ??
    (BUILDS.test(command) ? "compile" : categoryOfCommand(`job ${jobName.toLowerCase()}`)) ??
    "unknown"
  );
}

export function categoryOfWords(error: string): Category | undefined {
  return WORDS.find(([, pattern]) => pattern.test(error))?.[0];
}
