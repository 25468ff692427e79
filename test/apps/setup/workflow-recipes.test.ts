import { expect, it } from "vitest";
import { stringify } from "yaml";
import { checkJobs } from "../../../src/apps/setup/check-jobs.ts";
import { starterPlaybook } from "../../../src/apps/setup/playbook.ts";
import { recipesForJob, recipesOf } from "../../../src/flows/fix/recipe.ts";
import { loadPlaybook } from "../../../src/playbook/load.ts";
import { scratch } from "../../support/scratch.ts";

const run = (...scripts) => scripts.map((script) => (typeof script === "string" ? { run: script } : script));
const job = (steps, fields = {}) => ({ "runs-on": "ubuntu-latest", steps: run(...steps), ...fields });
const manifest = (scripts, more?) => JSON.stringify({ scripts, ...more });
const load = (text) => loadPlaybook("project.yml", { cwd: scratch({ "project.yml": text }) });
const VENV = "sh -c python3 -m venv --system-site-packages ~/.local";

async function derive(jobs, files = {}) {
  const workflow = `\ufeff${stringify({ name: "CI", on: ["pull_request"], jobs }).replaceAll("\n", "\r\n")}`;
  const root = scratch({ ".github/workflows/ci.yml": workflow, ...files });
  const { text, untranslated } = await starterPlaybook(root);
  const playbook = await load(text);
  const recipeFor = (name) => {
    const recipe = recipesForJob(recipesOf([playbook]), "CI", name)[0]?.recipe;
    const lines = (key) => recipe[key].map((argv) => argv.join(" "));
    return recipe && { ...recipe, setup: lines("setup"), fixers: lines("fixers"), verify: lines("verify") };
  };
  return { root, playbook, recipeFor, untranslated };
}

it.each(["tox", "pre-commit run --all-files", "./gradlew build check", "scripts/test", "zig build test"])(
  "a job that runs %s has a recipe that runs that, and no patch gets the network",
  async (command) => {
    const { recipeFor } = await derive({ test: job([{ uses: "actions/checkout@v4" }, command]) });
    expect(recipeFor("test")).toMatchObject({ setup: [], verify: [command], prefetch: true, network: false });
  },
);

it.each([
  {
    name: "uv.lock, and Ruff but not Black",
    job: job(
      [{ uses: "astral-sh/setup-uv@v6", with: { version: "0.8.1" } }, "uv sync --locked", "uv run ruff check ."],
      {
        defaults: { run: { "working-directory": "./api" } },
      },
    ),
    files: { "api/uv.lock": "", "api/pyproject.toml": "[tool.black]" },
    recipe: {
      cwd: "api",
      setup: [`${VENV}`, "env -C .. pip install uv==0.8.1", "uv sync --locked"],
      fixers: ["uv run ruff check --fix ."],
      verify: ["uv run ruff check ."],
    },
  },
  {
    name: "a script, which stays in one piece",
    job: job(['cd svc\nout=$(gofmt -s -l .)\ntest -z "$out"', { run: "go test | tee log", shell: "bash" }]),
    recipe: {
      fixers: ["env -C svc gofmt -s -w ."],
      verify: ['bash -ec cd svc\nout=$(gofmt -s -l .)\ntest -z "$out"', "bash -eo pipefail -c go test | tee log"],
    },
  },
  {
    name: "versions in inputs and in files",
    job: job([
      { uses: "actions/setup-node@v4", with: { "node-version-file": ".nvmrc" } },
      { uses: "actions/setup-go@v5", with: { "go-version-file": "go.mod", token: "${{ secrets.TOKEN }}" } },
      { uses: "actions/setup-python@v5", with: { "python-version": "3.10" } },
      "make check",
    ]),
    files: { ".nvmrc": "v22.3.0\r\n", "go.mod": "module a\n\ngo 1.22\n", Makefile: "check:\n\t@ruff check src\n" },
    recipe: { toolchains: { node: "22.3.0", go: "1.22", python: "3.10" }, fixers: ["ruff check --fix src"] },
  },
  {
    name: "a pnpm workspace, which needs no network once it is installed",
    job: job([{ uses: "pnpm/action-setup@v4" }, "pnpm install --frozen-lockfile", "pnpm -r lint"]),
    files: {
      "package.json": manifest({}, { packageManager: "pnpm@9.1.0+sha512.ab" }),
      "packages/a/package.json": manifest({ lint: "eslint src/**/*.ts && tsc" }),
    },
    recipe: {
      prefetch: false,
      setup: ["npm install --global pnpm@9.1.0", "pnpm install --frozen-lockfile"],
      fixers: ["env -C packages/a npx --no -- eslint --fix src/**/*.ts"],
    },
  },
  {
    name: "variables, conditions and steps that only report",
    job: job(
      [
        { run: "npm ci", if: "steps.cache.outputs.cache-hit != 'true'" },
        { run: "npm test -- ${{ env.SUITE }}", env: { TZ: "UTC" } },
        { run: "docker logs db", if: "failure()" },
        { run: "choco install a", if: "${{ runner.os == 'Windows' }}" },
        { uses: "codecov/codecov-action@v5", with: { token: "${{ secrets.CODECOV }}" } },
        { run: "npm audit", "continue-on-error": true },
      ],
      { env: { SUITE: "unit" } },
    ),
    recipe: { env: { SUITE: "unit" }, setup: ["npm ci"], verify: ["env TZ=UTC npm test -- unit"] },
  },
  {
    name: "an action of the repository's own",
    job: job([{ uses: "./.github/actions/setup", with: { node: 22 } }, "npm test"]),
    files: {
      ".github/actions/setup/action.yml": stringify({
        inputs: { node: { default: 20 } },
        runs: {
          using: "composite",
          steps: run(
            { uses: "actions/setup-node@v4", with: { "node-version": "${{ inputs.node }}" } },
            { run: "npm ci", shell: "bash" },
          ),
        },
      }),
    },
    recipe: { toolchains: { node: "22" }, setup: ["npm ci"], verify: ["npm test"] },
  },
])("repeats a job with $name", async ({ job, files, recipe }) => {
  const { recipeFor, untranslated } = await derive({ check: { name: "Check it", ...job } }, files);
  expect(recipeFor("Check it")).toMatchObject(recipe);
  expect(untranslated).toEqual([]);
});

it.each([
  ["uses the action acme/set-up", job([{ uses: "acme/set-up@v1", with: { key: "${{ secrets.KEY }}" } }, "npm test"])],
  ["needs Docker", job(["npm test", "docker compose run e2e"])],
  ["has services", job(["pytest"], { services: { db: { image: "postgres:16" } } })],
  ["runs in a container", job(["pytest"], { container: "python:3" })],
  ["runs on macos-14", job(["npm test"], { "runs-on": "macos-14" })],
  ["a runner of your own", job(["npm test"], { "runs-on": ["self-hosted", "gpu"] })],
  ["changes the machine", job(["sudo apt-get install -y jq", "npm test"])],
  ["needs `secrets.TOKEN`", job(["npm test"], { env: { TOKEN: "${{ secrets.TOKEN }}" } })],
  ["needs `github.ref == 'main'`", job(["npm test", { run: "npm run e2e", if: "github.ref == 'main'" }])],
  ["needs the runner's variables", job(['echo "A=1" >> "$GITHUB_ENV"', "npm test"])],
  ["may publish", job(["npm test", "npm publish"])],
  ["may fail", job([{ run: "make fetch", "continue-on-error": true }, "make test"])],
  ["runs in pwsh", job([{ run: "./test.ps1", shell: "pwsh" }])],
  ["`submodules`", job([{ uses: "actions/checkout@v4", with: { submodules: true } }, "make"])],
  ["python pypy3.10", job([{ uses: "actions/setup-python@v5", with: { "python-version": "pypy3.10" } }, "tox"])],
  ["only a run can work out", job(["make"], { strategy: { matrix: "${{ fromJSON(needs.plan.outputs.matrix) }}" } })],
  ["calls the workflow", { uses: "acme/ci/.github/workflows/test.yml@v1" }],
  ["checks anything", job(["npm ci"])],
])("a job gets no recipe of its leftovers when it says: %s", async (why, test) => {
  const { playbook, untranslated } = await derive({ test }, { "package.json": manifest({ test: "jest" }) });
  expect(playbook.fix).toEqual({});
  expect(untranslated).toEqual([expect.stringContaining(why)]);
});

it("gives each leg of a matrix its own steps and versions, and none to a leg for another system", async () => {
  const matrix = {
    os: ["ubuntu-latest", "windows-latest"],
    node: [20, 22],
    exclude: [{ os: "windows-latest", node: 20 }],
    include: [
      { node: 22, lint: true },
      { os: "ubuntu-22.04", node: 18 },
    ],
  };
  const steps = [
    { uses: "actions/setup-node@v4", with: { "node-version": "${{ matrix.node }}" } },
    { run: "npm run lint", if: "matrix.lint" },
    "npm test",
  ];
  const { recipeFor, untranslated } = await derive({
    test: job(steps, { "runs-on": "${{ matrix.os }}", strategy: { matrix } }),
  });
  expect(recipeFor("test (ubuntu-latest, 20)")).toMatchObject({
    name: "test",
    toolchains: { node: "20" },
    verify: ["npm test"],
  });
  expect(recipeFor("test (ubuntu-latest, 22)").verify).toEqual(["npm run lint", "npm test"]);
  expect(recipeFor("test (ubuntu-22.04, 18)").toolchains).toEqual({ node: "18" });
  expect(recipeFor("test (windows-latest, 22)")).toBeUndefined();
  expect(untranslated).toEqual(["CI / test (windows-latest, 22), since it runs on windows-latest."]);
});

it("guesses nothing from a manifest, and names a workflow that it cannot read", async () => {
  const root = scratch({ "package.json": manifest({ test: "jest" }), ".github/workflows/broken.yml": "jobs: [" });
  expect(await starterPlaybook(root)).toMatchObject({
    recipes: [],
    untranslated: [expect.stringContaining("broken.yml")],
  });
});

it("doctor says of each job how a fix would be judged, and of a recipe that is not its job", async () => {
  const { root, playbook } = await derive({ unit: job(["npm ci", "npm test"]), image: job(["docker build ."]) });
  expect(await checkJobs(root, [playbook])).toMatchObject([
    { name: "job CI / unit", state: "healthy", detail: expect.stringContaining("sandbox by the recipe unit") },
    { name: "job CI / image", state: "healthy", detail: expect.stringMatching(/Your CI judges.*needs Docker/) },
  ]);
  const guessed = await load("fix: { test: { verify: [{ run: npm run build }], paths: [src] } }");
  expect(await checkJobs(root, [guessed])).toMatchObject([
    { state: "warning", detail: expect.stringContaining("lacks the job's step `npm test`") },
    { state: "warning", detail: expect.stringContaining("cannot be the whole job") },
  ]);
});
