import { blank, outdented } from "../../blocks.ts";
import { formatsOf } from "../../matcher.ts";

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const javascriptMatchers = formatsOf("JavaScript", [
  { tool: "Are The Types Wrong", cues: ["/docs/problems/"], category: "lint",
    matches: /^\S+ (?<error>.*) https:\S{0,99}arethetypeswrong\S{1,99}\/(?<problem>\w+)\.md$/, error: "{error} ({problem})" },
  { tool: "Changesets", cues: ["no changesets were found"], category: "lint",
    matches: /(?<error>Some packages have been changed but no changesets were found)/, mend: "npx changeset add" },
  { tool: "dprint", cues: ["Run dprint fmt"], category: "lint",
    matches: /^from (?<path>\S+):$/, until: /^--$/,
    error: "not formatted as dprint requires", mend: "npx dprint fmt {path}" },
  // Angular's and Wrangler's builds print the same.
  { tool: "esbuild", cues: ["✘ [ERROR] ", "X [ERROR] "], category: "compile",
    matches: /^[✘X] \[ERROR\] (?<error>.*)/, until: outdented, detail: /^(?<path>\S+):(?<line>\d+):\d+:$/ },
  { tool: "Jest", cues: ["Jest: "], category: "test",
    matches: /^Jest: (?<error>(?=.*[Cc]overage).*threshold.*|Coverage data for .* was not found\.$)/,
    reproduce: "npx jest --coverage" },
  { tool: "Jest", cues: ["No tests found, exiting"], category: "configuration",
    matches: /^(?<error>No tests found, exiting with code 1.*)/ },
  { tool: "Oxfmt", cues: ["Format issues found in above"], category: "lint",
    matches: /^(?<path>\S+\.\w+) \(\d+ms\)$/, error: "not formatted as Oxfmt requires", mend: "npx oxfmt {path}" },
  { tool: "pnpm", cues: ["No pnpm version is specified", "Multiple versions of pnpm"], category: "configuration",
    matches: /^Error: (?<error>No pnpm version is specified|Multiple versions of pnpm specified)/, only: "first" },
  { tool: "Prettier", cues: ["[error] "], category: "lint",
    matches: /^\[error\] (?<path>\S+): (?<error>\w*Error: .*) \((?<line>\d+):\d+\)$/, until: /^(?!\[error\] [ >])/ },
  { tool: "Stylelint", cues: ["  ✖  "], category: "lint",
    under: /^(?<path>[^\s:]+\.\w+)$/, matches: /^(?<line>\d+):\d+ +✖ +(?<error>\S.*\S) {2,}(?<rule>\S+)$/,
    error: "{error} ({rule})", reproduce: "npx stylelint {path}" },
  { tool: "svelte-check", cues: ["svelte-check found "], category: "compile",
    matches: /^(?<path>\S+):(?<line>\d+):\d+$/, until: blank, detail: /^Error: (?<error>.*)/ },
  // nyc and c8 use the same words.
  { tool: "Vitest", cues: ["ERROR: Coverage for "], category: "test",
    matches: /^ERROR: (?<error>Coverage for .* threshold.*)/ },
  { tool: "Vitest", cues: ["No test files found, exiting"], category: "configuration",
    matches: /^(?<error>No test files found, exiting with code 1.*)/ },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const pythonMatchers = formatsOf("Python", [
  { tool: "Bandit", cues: [">> Issue: [B"], category: "lint",
    matches: /^>> Issue: \[(?<code>B\d+):\w+\] (?<error>.*)/, until: /^-{20}/, detail: /^Location: (?<path>.+?):(?<line>\d+)/,
    error: "{code} {error}", reproduce: "bandit {path}" },
  { tool: "Black", cues: ["would reformat "], category: "lint",
    matches: /^would reformat (?<path>.+)/, error: "not formatted as Black requires", mend: "black {path}" },
  { tool: "Black", cues: ["error: cannot format ", "error: cannot parse: "], category: "lint",
    matches: /^error: cannot (?:parse:|format) (?<path>\S+?)(?:: Cannot parse[^:]*: |:)(?<line>\d+):\d+/,
    error: "Black cannot parse it" },
  // Tests that fail leave code unreached, so this is the reason only when none did.
  { tool: "Coverage.py", cues: ["Coverage failure: ", "FAIL Required test coverage"], category: "test", weak: "logged",
    matches: /^(?:ERROR: |FAIL )?(?<error>Coverage failure: total of .*|Required test coverage of .* not reached.*)/, only: "last" },
  { tool: "deptry", cues: [": DEP00"], category: "dependency",
    matches: /^(?<path>[^\s:]+)(?::(?<line>\d+):\d+)?: (?<error>DEP00\d .*)/ },
  { tool: "Flake8", cues: [".py:", ".pyi:"], category: "lint", precedence: "low",
    matches: /^(?<path>\S+\.pyi?):(?<line>\d+):\d+: (?<error>(?!DEP00)[A-Z]{1,3}\d{2,3} .*)/, reproduce: "flake8 {path}" },
  { tool: "isort", cues: ["Imports are incorrectly sorted"], category: "lint",
    matches: /^ERROR: (?<path>.+) Imports are incorrectly sorted/,
    error: "imports are not sorted as isort requires", mend: "isort {path}" },
  { tool: "Poetry", cues: ["since poetry.lock was last generated"], category: "dependency",
    matches: /^(?:Error: )?(?<error>pyproject\.toml changed significantly since poetry\.lock was last generated)/, mend: "poetry lock" },
  { tool: "Pylint", cues: ["************* Module "], category: "lint",
    matches: /^(?<path>\S+\.pyi?):(?<line>\d+):\d+: (?<error>[FEWRC]\d{4}: .*)/, reproduce: "pylint {path}" },
  { tool: "Pyrefly", cues: [" INFO "], category: "compile",
    matches: /^ERROR (?<error>.* \[[a-z-]+\])$/, until: /^(?:INFO|WARN) /,
    detail: /^--> (?<path>\S+\.(?:pyi?|ipynb))(?:#\d+)?:(?<line>\d+):\d+$/ },
  { tool: "tox", cues: ["evaluation failed :("], category: "unknown", weak: "wrapper",
    matches: /^(?<subject>\S+): exit (?<code>-?\d+) \([\d.]+ seconds\) [^>]*> (?<command>.*?)(?: pid=\d+)?$/,
    error: "{command} exited with {code}", reproduce: "tox -e {subject}" },
  { tool: "ty", cues: [" diagnostic"], category: "compile",
    matches: /^error\[(?<rule>[a-z-]+)\]: (?<error>.*)/, until: /^Found \d+ diagnostic|^warning\[/,
    detail: /^--> (?<path>\S+\.(?:pyi?|ipynb)):(?<line>\d+):\d+$/, error: "{error} ({rule})" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const phpMatchers = formatsOf("PHP", [
  { tool: "Composer", cues: ["in the lock file"], category: "dependency",
    matches: /^- (?<error>Required (?:\(in require-dev\) )?package "(?<name>[^"]*)" is .*in the lock file.*)/,
    mend: "composer update {name}" },
  { tool: "PHP", cues: ["Fatal error: "], category: "unknown", precedence: "low",
    matches: /^(?:PHP )?Fatal error: +(?<error>\S.*) in (?<path>\S+\.php)(?::| on line )(?<line>\d+)$/, subject: "" },
  { tool: "PHP", cues: ["Parse error: "], category: "compile", precedence: "low",
    matches: /^(?:PHP )?Parse error: +(?<error>\S.*) in (?<path>\S+\.php)(?::| on line )(?<line>\d+)$/, subject: "" },
  { tool: "PHP CS Fixer", cues: ["that can be fixed in", "Checked all files in"], category: "lint",
    matches: /^\d+\) (?<path>\S+\.php)(?: \(.*\))?$/, until: /^Found \d+ of |^Checked all files/,
    error: "not formatted as PHP CS Fixer requires", mend: "vendor/bin/php-cs-fixer fix --path-mode=intersection {path}" },
  { tool: "Pint", cues: [" style issue"], category: "lint",
    under: /^FAIL +\.+ \d+ files?, .*style issue/, matches: /^⨯ (?<path>\S+\.php)\b/,
    error: "not formatted as Pint requires", mend: "vendor/bin/pint {path}" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const documentationMatchers = formatsOf("Documentation", [
  { tool: "codespell", cues: [" ==> "], category: "lint",
    matches: /^(?<path>\S+):(?<line>\d+): (?<error>\S+ ==> [^,]*)$/,
    error: "misspelling: {error}", mend: "codespell --write-changes {path}" },
  // It leaves a word alone when it has more than one suggestion.
  { tool: "codespell", cues: [" ==> "], category: "lint",
    matches: /^(?<path>\S+):(?<line>\d+): (?<error>\S+ ==> [^,]*,.*)/,
    error: "misspelling: {error}", reproduce: "codespell --write-changes {path}" },
  { tool: "CSpell", cues: [" word ("], category: "lint",
    matches: /^(?<path>\S+):(?<line>\d+):\d+ +(?:- )?(?<error>(?:Unknown|Forbidden|Misspelled) word \(.*?\))/,
    reproduce: "npx cspell {path}" },
  { tool: "markdown-link-check", cues: [" → Status: "], category: "lint",
    under: /^FILE: (?<path>.+)/, matches: /^\[✖\] (?<url>\S+) → Status: (?<status>[1-9]\d*)/,
    error: "broken link {url}: {status}", reproduce: "npx markdown-link-check {path}" },
  { tool: "markdown-link-check", cues: [" → Status: 0"], category: "lint",
    under: /^FILE: (?<path>.+)/, matches: /^\[✖\] (?<url>\S+) → Status: 0/,
    error: "broken link {url}: no answer", reproduce: "npx markdown-link-check {path}" },
  { tool: "markdownlint", cues: [" MD0"], category: "lint",
    matches: /^(?<path>\S+?): ?(?<line>\d+)(?::\d+)?:? (?:error )?(?<error>MD\d{3}\b.*?)(?: \[Context: |$)/,
    reproduce: "npx markdownlint-cli2 {path}" },
  { tool: "VitePress", cues: ["Found dead link "], category: "lint",
    matches: /^\(!\) Found dead link (?<link>\S+) in file (?<path>\S+?)(?::(?<line>\d+))?$/, when: /\d dead link\(s\) found/,
    error: "dead link {link}" },
]);

// biome-ignore format: a table, with the tool, its patterns and what they mean on a line each
export const repositoryMatchers = formatsOf("Hooks and scripts", [
  { tool: "actionlint", cues: [".github/workflows/"], category: "lint",
    matches: /^(?=\S*\.github\/workflows\/)(?<path>\S+):(?<line>\d+):\d+: (?<error>.*?)(?:\. available .*)? \[(?<rule>[a-z-]+)\]$/,
    until: /^(?!\d* *\|)/, error: "{error} ({rule})", reproduce: "actionlint {path}" },
  { tool: "ShellCheck", cues: [" SC1", " SC2", " SC3"], category: "lint",
    under: /^In (?<path>.+) line (?<line>\d+):$/, matches: /^\^-*\^? (?<code>SC\d+)(?: \(\w+\))?: (?<error>.*)/,
    error: "{code}: {error}", reproduce: "shellcheck {path}" },
  { tool: "ShellCheck", cues: ["[SC"], category: "lint",
    matches: /^(?<path>\S+):(?<line>\d+):\d+: (?:error|warning|note): (?<error>.*) \[(?<code>SC\d+)\]$/,
    error: "{code}: {error}", reproduce: "shellcheck {path}" },
]);
