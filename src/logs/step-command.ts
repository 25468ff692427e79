// A command is offered only when it is known to check or build. Anything else might publish or deploy.
import { commandsWithFolders } from "./folder.ts";
import type { Found } from "./read-formats.ts";

const MAX_COMMANDS = 4;
const MAX_CHARS = 300;

/** Lines that prepare or report, and repeat nothing. */
const IDLE =
  /^(?:#|$|set [-+]|echo\b|printf\b|shopt |trap |exit\b|ls\b|(?:pwd|:|true|false)$|cat [^|>]*$)|\$GITHUB_(?:OUTPUT|ENV|PATH|STEP_SUMMARY)/;
/** What one line cannot hold, and what the log has hidden. */
const UNSUITABLE = /^(?:if|for|while|until|case|function|foreach|try)\b|<<|[{(]$|\*\*\*|\[redacted\]|…/;
/** What runs the program or the task that follows it. */
const LAUNCHER =
  /^(?:[A-Z_][A-Z\d_]*=\S* |(?:env|time|xvfb-run(?: -a)?|timeout \S+|npx|bunx|uvx|(?:uv|poetry|pdm|pipenv|pipx|hatch|pixi) run|(?:bundle|pnpm|npm) exec|coverage run|python[\d.]*|node|tsx|ruby|perl|php|pwsh|(?:ba|z)?sh|go run|deno run)(?: -[\w=.-]+){0,6} ){0,6}/;
/** Programs that only check or build, whatever they are given. */
const CHECKER =
  /^(?:py\.?test|unittest|doctest|coverage|svelte-check|jest|vitest|mocha|qunit|ava|jasmine|karma|rspec|phpunit|pest|ctest|bats|prove|gotestsum|ginkgo|tsc|vue-tsc|mypy|(?:based)?pyright|pyrefly|ty|ruff|flake8|black|isort|bandit|deptry|prettier|biome|knip|tsd|attw|rubocop|phpstan|psalm|phpcs|pint|gofmt|goimports|staticcheck|govulncheck|shellcheck|shfmt|codespell|typos|cspell|vale|lychee|zizmor|pre-commit|prek|semgrep|gitleaks|trivy|size-limit|typedoc|sphinx-build|webpack|rollup|rolldown|msbuild|esbuild|tsup|tsdown|gcc|g\+\+|cc|c\+\+|clang[\w+-]*|javac|kotlinc|rustc|gfortran|protoc|cmake|configure|valgrind|diff|cmp|grep|\w*lint[\w-]*)$/;
/** Each of their arguments is a task. With none, they build or test. */
const BUILDER = /^(?:g?make|ninja|tox|nox|rake|xcodebuild|gradlew?|mvnw?|sbt|ant|just|task|mage)$/;
/** Their first argument says what they do. */
const TOOLBOX =
  /^(?:npm|pnpm|yarn|bun|deno|turbo|nx|lerna|vite|vitepress|docusaurus|next|nuxt|astro|ng|playwright|cypress|go|cargo|cross|dotnet|swift|zig|bazel(?:isk)?|meson|mix|rebar3|stack|cabal|dune|lein|dart|flutter|composer|rails|artisan|manage\.py|hatch|poe|uv|poetry|twine|mkdocs|mdbook|jekyll|docker|terraform|tofu|helm|buf|git)$/;
/** A word in the name of a script, a task or a subcommand. */
const CHECKS =
  /(?<![a-z])(?:(?:unit|doc|run|smoke|next)?tests?|specs?|unit|miri|integration|size|py\d*|e2e|smoke|(?:type|spell|link)?checks?|lint\w*|style|verify|validate|audit|vet|clippy|fmt|format|analy[sz]e|types|tsc|cover(?:age)?|bench\w*|build|compile|assemble|package|docs?|javadoc|gen|generate|codegen|diff|tidy|deny|detekt|spotless|checkstyle)(?![a-z])/;
/** Installing what the repository declares, as a developer does. */
const INSTALLS =
  /^(?:(?:npm|pnpm|yarn|bun|pip3?|uv|uv pip|poetry|pdm|bundle|composer|dotnet|go mod|mvnw?)(?: -\S+| clean){0,6} (?:ci|install|sync|lock|restore|download)\b|yarn(?: --\S+)*$|meson setup|terraform init)/;
/** Commands that prepare for a check, or take its output. */
const NEUTRAL =
  /^(?:cd|pushd|popd|export|source|\.|mkdir|false|tee|tail|head|echo|cat|sort|true|exit|test|\[|git status)(?: |$)/;
const CHANGES =
  /(?<![a-z])(?:publish|release|deploy|push|upload|apply|destroy|delete|promote|rollout|migrate|prod(?:uction)?|ship|ssh|scp|rsync)(?![a-z])/;
/** Those that run the project's own tasks, which may do anything. */
const TASK_RUNNERS = ["Gradle", "tox", "Nox", "Nx", "Turborepo", "git diff"];

/**
 * A step's script as one line to paste, if all of it checks or builds. Else its last command that does. `echoed` are the
 * commands that it was seen to run.
 */
export function commandOf(script: string[] = [], echoed: string[] = []): string | undefined {
  const lines = script
    .join("\n")
    .replace(/\\\n|(?<=&&|\|) *\n/g, " ")
    .split("\n")
    .map((line) => line.trim().replace(/ {2,}/g, " "))
    .filter((line) => !IDLE.test(line))
    .map(withoutComment);
  const whole = lines.join(" && ");
  // A task with a harmless name may turn out to publish.
  if (echoed.some((command) => !script.some((line) => line.includes(command)) && changesOutside(command)))
    return undefined;
  const isWhole = lines.every(isSuitable) && lines.length <= MAX_COMMANDS && whole.length <= MAX_CHARS;
  return isWhole && isCheck(whole) ? whole : lastCheck(lines);
}

/** Whether a format's own command may be shown. */
export function mayOffer({ tool = "", test }: Found, args: string[]): boolean {
  return Boolean(test) || !TASK_RUNNERS.includes(tool) || isCheck(args.join(" "));
}

export function changesOutside(command: string): boolean {
  // An option such as --release chooses how to build.
  const words = command.replace(/(?:--|(?:--config\w*|-c|--profile|--mode) |=)(?:release|prod(?:uction)?)\b/gi, "");
  return CHANGES.test(spaced(words.replace(/\S*(?:tests?|specs?)\/\S*/g, ""))) && !/--dry-run|--snapshot/.test(command);
}

function isCheck(line: string): boolean {
  const commands = line
    .replace(/'[^']*'/g, "''")
    .split(/&&|\|\|?|;/)
    .map((command) => command.trim().replace(/^\(|\)$/g, ""));
  const working = commands.filter((command) => !NEUTRAL.test(command));
  return working.length > 0 && working.every(checks);
}

function checks(command: string): boolean {
  const [path = "", ...args] = command.replace(LAUNCHER, "").split(" ");
  const program = path.replace(/^.*[/\\]/, "").replace(/@.*/, "");
  if (changesOutside(command)) return false;
  if (CHECKER.test(program) || INSTALLS.test([program, ...args].join(" "))) return true;
  const isCheckName = (name = "") => CHECKS.test(spaced(name)) || CHECKER.test(name);
  // What follows an option may be its value, and what follows `--` is for the task.
  const isValue = (at: number) =>
    /^(?:-[CDFPfpw]|-pl|--(?:filter|prefix|dir|cwd|workspace|scheme|tests))$/.test(args[at - 1] ?? "");
  const tasks = args.filter(
    (arg, at) => /^[a-zA-Z:@][^=]*$/.test(arg) && !isValue(at) && !/^(?:run|run-many|exec|buildx|clean|all)$/.test(arg),
  );
  if (BUILDER.test(program)) return tasks.every(isCheckName);
  if (TOOLBOX.test(program)) return isCheckName(tasks[0] ?? (/^(?:playwright|cypress)$/.test(program) ? "test" : ""));
  const isScript = /[./]/.test(path);
  const isToldToCheck = args.some((arg) => /^--(?:check|test|verify|validate|dry-run)$/.test(arg));
  return (
    isToldToCheck || (isScript && (isCheckName(program) || /^(?:\.\/)?tests?\//.test(path) || isCheckName(tasks[0])))
  );
}

/** `publishToMaven` holds the word "publish". */
function spaced(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
}

/** One that needs a variable of the script cannot be pasted, and one before an unknown command may have passed. */
function lastCheck(lines: string[]): string | undefined {
  const commands = commandsWithFolders(lines.join("\n")).map(({ command, folder }) => ({
    command: command.replace(/^if (?:! )?| (?:\|\|? |2?>).*/g, ""),
    folder,
  }));
  const at = commands.findLastIndex(({ command }) => isCheck(command) && !/^[A-Z_]+=\S*$|^[-"']/.test(command));
  const { command, folder } = commands[at] ?? {};
  if (!command || !folder || !isSuitable(command) || /[$`]/.test(command) || command.length > MAX_CHARS)
    return undefined;
  if (commands.slice(at + 1).some((later) => changesOutside(later.command) || /^\.?\/|^(?:ba)?sh /.test(later.command)))
    return undefined;
  // An install only prepares for the command after it, which is more likely the one that failed.
  if (INSTALLS.test(command) && commands.slice(at + 1).some((later) => !NEUTRAL.test(later.command))) return undefined;
  return folder === "." ? command : `cd ${folder} && ${command}`;
}

function isSuitable(line: string): boolean {
  return !UNSUITABLE.test(line) && line.replace(/[^"]/g, "").length % 2 === 0;
}

function withoutComment(line: string): string {
  return line.replace(/ #[^'"]*$|;$/, "");
}
