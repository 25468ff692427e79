import { posix } from "node:path";
import picomatch from "picomatch";

export const isTestFile: (path: string) => boolean = picomatch(
  [
    "**/{test,tests,spec,specs,__tests__,__snapshots__,__mocks__,__fixtures__,testdata,e2e}/**",
    "**/*.{snap,golden,ambr,expected}",
    // What a test compares its result with is part of that test, wherever it is kept.
    "**/{,*[._-]}{expected,golden,approved}{,[._-]*}.{json,yml,yaml,txt,csv,xml,html,out}",
    "**/{expected,golden,goldens}/**",
    "**/*[._-]{test,spec}.*",
    "**/{test,tests}.*",
    "**/test[_-]*",
    "**/*{Test,Tests,Spec}.*",
  ],
  { dot: true },
);

const anywhere = (names: string[]) =>
  picomatch(
    names.map((name) => `**/${name}`),
    { dot: true, nocase: true },
  );

const isAutomation = anywhere([
  ".github/**",
  ".gitea/**",
  ".circleci/**",
  ".husky/**",
  ".gitlab-ci.yml",
  "action.{yml,yaml}",
  "CODEOWNERS",
]);

/** Files that tell a common tool what to check, or that stand in for the tool itself. */
const isToolSetting = anywhere([
  ".git{attributes,ignore,modules}",
  ".{editorconfig,pre-commit-config.yaml}",
  "{makefile,gnumakefile,justfile,rakefile,CMakeLists.txt,*.mk,taskfile.yml,taskfile.yaml}",
  "{package.json,deno.json,deno.jsonc,bunfig.toml,biome.json,biome.jsonc,turbo.json,nx.json,pnpm-workspace.yaml}",
  "{ts,js}config*.json",
  ".{npm,yarn,eslint,prettier,stylelint,mocha,babel,nyc,c8,swc,oxlint}rc*",
  ".{eslint,prettier,stylelint}ignore",
  "{eslint,prettier,stylelint,jest,vitest,vite,babel,playwright,cypress,ava,karma}.{config,conf,setup,workspace}.*",
  "setupTests.*",
  "{node_modules,.venv,site-packages}/**",
  "{pyproject.toml,setup.cfg,setup.py,tox.ini,noxfile.py,pyrightconfig.json,.flake8,.isort.cfg,.coveragerc,*.pth}",
  "{,.}{pytest.ini,pytest.toml,mypy.ini,ruff.toml,pylintrc}",
  "{conftest,sitecustomize,usercustomize,pytest,unittest}.py",
  "{pytest,unittest}/__{init,main}__.py",
  "{.golangci.*,staticcheck.conf,go.work}",
  "{Cargo.toml,.cargo/**,rust-toolchain*}",
  "{,.}{rustfmt,clippy}.toml",
  "{pom.xml,*.gradle,*.gradle.kts,gradlew,mvnw,.mvn/**}",
  "{.rspec,.rubocop*.yml,spec_helper.rb,phpunit.xml*,composer.json,.clang-format,.clang-tidy,.shellcheckrc}",
]);

/** For each kind of manifest: its names, and those of the lock files that its package managers write. */
const MANIFESTS = {
  npm: [/^package\.json$/, ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"]],
  pyproject: [/^pyproject\.toml$/, ["uv.lock", "poetry.lock", "pdm.lock"]],
  requirements: [/^(?:[\w.-]{0,255}requirements[\w.-]{0,255}|constraints)\.txt$/, []],
  go: [/^go\.mod$/, ["go.sum"]],
  cargo: [/^Cargo\.toml$/, ["Cargo.lock"]],
} satisfies Record<string, [RegExp, string[]]>;
export type ManifestKind = keyof typeof MANIFESTS;
const MANIFEST_KINDS = Object.keys(MANIFESTS) as ManifestKind[];

const isInstalled = anywhere(["{node_modules,.venv,site-packages}/**"]);

/** Undefined for any file whose dependencies a recipe could not let a patch edit. */
export function manifestKindOf(path: string): ManifestKind | undefined {
  if (isAutomation(path) || isInstalled(path)) return undefined;
  return MANIFEST_KINDS.find((kind) => MANIFESTS[kind][0].test(posix.basename(path)));
}

/** Without a `kind`, of any kind of manifest. */
export function isLockFile(path: string, kind?: ManifestKind): boolean {
  const names: string[] = (kind ? [kind] : MANIFEST_KINDS).flatMap((one) => MANIFESTS[one][1]);
  return names.includes(posix.basename(path));
}

const INTERPRETER = /^(?:node|tsx|bun|(?:ba|da|z)?sh|python[\d.]*|ruby|perl|php)$/;
/** After these, an interpreter's operands are what is checked, and not the check. */
const NAMES_SUBJECTS = /^(?:--test|--check|-[cmnl])$/;
const NAMES_SETTINGS = /^(?:--config|--config-file|--rcfile|--project|--require|--import|--ignore-path)$/;

/** Why no patch may touch `path`, whatever the recipe's `paths` say. */
export function whyProtected(path: string, checkFiles: string[]): string | undefined {
  if (isAutomation(path)) return "belongs to the repository's workflows and playbooks";
  if (isToolSetting(path) || checkFiles.includes(path)) return "defines the check";
  return undefined;
}

/**
 * The scripts and settings that `commands` run from the folder `cwd`. `wrappers` are the texts of a package's scripts
 * or a Makefile, which may name more. A test that is run by name is left to the rules for tests.
 */
export function filesOfCheck(commands: string[][], cwd: string, wrappers: string[]): string[] {
  const wrapped = [...wrappers, ...commands.flat().filter((word) => word.includes(" "))]
    .flatMap((text) => text.split(/[\n;&|]+/))
    .map((line) => line.match(/[^\s"'@]+/g) ?? []);
  const scripts = [...commands, ...wrapped].flatMap(filesRunBy).map((file) => posix.join(cwd, file));
  const isShellScript = (file: string) => ["", ".sh", ".bash"].includes(posix.extname(file));
  return scripts.filter((file) => !isTestFile(file) || isShellScript(file));
}

function filesRunBy(argv: string[]): string[] {
  const [first, option, folder = "."] = argv;
  if (first === "env" && option === "-C") return filesRunBy(argv.slice(3)).map((file) => posix.join(folder, file));
  if (first === "env") return filesRunBy(argv.slice(1));
  const words = argv.flatMap((word) => (word.startsWith("--") ? word.split("=") : [word]));
  const program = words.find((word) => !word.includes("="));
  const settings = words.filter((_, index) => NAMES_SETTINGS.test(words[index - 1] ?? ""));
  const start = words.findIndex((word) => INTERPRETER.test(posix.basename(word)));
  const script = words
    .slice(start + 1)
    .find((word) => NAMES_SUBJECTS.test(word) || !(word.startsWith("-") || settings.includes(word)));
  // Python looks in the working folder first, so a new `ruff.py` would be what `python -m ruff` runs.
  const module = script === "-m" ? words[words.indexOf("-m", start) + 1]?.replaceAll(".", "/") : undefined;
  const run =
    /^(?:uv|poetry|go)$/.test(program ?? "") && words[1] === "run"
      ? words.slice(2).find((word) => !word.startsWith("-"))
      : undefined;
  return [
    ...(module ? [`${module}.py`, `${module}/__main__.py`] : []),
    ...(run && /[./]/.test(run) ? [run, `${run}/main.go`] : []),
    ...(program?.includes("/") ? [program] : []),
    ...(start >= 0 && script && !script.startsWith("-") ? [script] : []),
    ...settings,
  ];
}
