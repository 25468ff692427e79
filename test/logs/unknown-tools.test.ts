// Steps in which no format finds the reason: a repository's own scripts, other people's actions, and Actions itself.
import { describe, expect, it } from "vitest";
import { textSource } from "../../src/core/evidence/source.ts";
import { analyseLog } from "../../src/logs/analyse.ts";
import { groupFailures } from "../../src/logs/group.ts";

const exit = (code = 1) => `##[error]Process completed with exit code ${code}.`;
const script = (run, ...output) =>
  [`##[group]Run ${run.split("\n")[0]}`, run, "shell: /usr/bin/bash -e {0}", "##[endgroup]", ...output].join("\n");
const action = (name, ...output) =>
  [`##[group]Run ${name}@v1`, "with:", "  a: b", "##[endgroup]", ...output].join("\n");

async function first(...steps) {
  const [group] = groupFailures((await analyseLog(textSource("log", steps.join("\n")))).failures);
  return group && { ...group.failures[0], headline: group.headline };
}

describe("a job that gathers others' results", () => {
  it.each([
    script("jq . <<< $NEEDS", '{\n"lint": {\n"result": "success"\n},\n"test": {\n"result": "failure"\n}\n}', exit()),
    script(
      "./gate",
      "📝 lint → ⬜ cancelled [required to succeed]",
      "📝 test → ❌ failure [required to succeed]",
      exit(),
    ),
    script("./gate", "lint: success", "test: failure", exit()),
    `##[group]Run ./gate\n./gate\nshell: bash\nenv:\n  LINT_RESULT: success\n  TEST_RESULT: failure\n##[endgroup]\n${exit()}`,
  ])("names the job that failed, and is no cause itself: %j", async (log) => {
    expect(await first(log)).toMatchObject({ headline: expect.stringMatching(/: test \(failure\)$/), isGuess: true });
  });

  it.each([
    script("./sync", "upload: failure", exit()),
    script("./install", "Some dependencies failed to install", exit()),
    script("make", "lint: success", "link: failure", "make: *** [all] Error 1", exit()),
  ])("is not %j", async (log) => {
    expect((await first(log)).headline).not.toMatch(/Another job/);
  });
});

it.each([
  [script("make -j8", "[ 40%] Building a.o", exit(137)), /^`make -j8` was killed .* out of memory/],
  [script("timeout 60 ./wait", "Polling the server", exit(124)), /timed out.*Polling the server$/],
  [script("echo Version\ngrep -q 1.2 a.txt", "Version", exit()), /^`grep -q 1.2 a.txt` was false/],
  [script("./check", "+ count=3", "+ '[' 3 -eq 0 ']'", exit()), /3 -eq 0/],
  [script("make docs\ngit diff --quiet", "Generated the docs", exit()), /uncommitted changes/],
  [
    script(
      'if ! ./ping; then\n  echo "No answer on port $PORT"\n  cat server.log\n  exit 1\nfi',
      "No answer on port 80",
      "Error: no favicon",
      ..."abcde",
      "workers: 4",
      exit(),
    ),
    /^No answer on port 80/,
  ],
  [
    script("./e2e", "FAIL: web has no replicas", "E0901 10:00:00.1 1 a.go:1] failed to list pods", exit()),
    /no replicas/,
  ],
  [
    script("./ci", "probe.c:3:1: error: no type", ...Array(400).fill("a case passes"), "FAIL: totals", exit()),
    /totals/,
  ],
  [script("./smoke", "Error: port 80 is taken", "##[error]Unable to start the packaged app", exit()), /port 80/],
  [
    script(
      "./ci",
      "+ echo 'The checkout has changed'",
      "The checkout has changed",
      "+ echo Files:",
      "Files:",
      "+ exit 1",
      "Cache errors 2",
      exit(),
    ),
    /^The checkout has changed/,
  ],
  [script("exit 1", exit()), /^The step only runs `exit 1`/],
  [
    script("make e2e", 'ERROR: relation "users" does not exist', "case 1", "##[error]The operation was canceled."),
    /^The operation was canceled after this line: case 1$/,
  ],
  [
    action("acme/fetch", "[command]/usr/bin/git fetch topic", "##[error]The process 'git' failed with exit code 1"),
    /^`git fetch topic` ended with exit code 1/,
  ],
  [
    script("tar xzf a.tgz", "gzip: stdin: not in gzip format", "tar: Child returned status 1", exit(2)),
    /not in gzip format$/,
  ],
  [script("./run", '{"level":"error","msg":"migration failed","error":"no table"}', exit()), /^migration failed: no/],
  [
    script(
      "./unused",
      "Unused crates:",
      "serde",
      "",
      "If you believe that one was",
      "detected wrongly, list it.",
      exit(),
    ),
    /^Unused crates: serde$/,
  ],
  ['$ if a; then\nTables differ\n\nThe command "if a; then\n  run all\ndone\n" exited with 1.', /^Tables differ$/],
])("the headline of log %# names its cause", async (log, headline) => {
  expect((await first(log)).headline).toMatch(headline);
});

it.each([
  [script("./check", "Please add an entry to CHANGELOG.md", exit()), "lint", /says: Please add an entry/],
  [action("acme/labels", "##[error]PR must have one of the labels bug, docs"), "lint", /pull request/],
  [script("./deploy", "Error: DEPLOY_TOKEN is not set", exit()), "configuration", /secret/],
  [script("./deploy", "ci@example.com: Permission denied (publickey).", exit(255)), "configuration", /access/],
  [action("acme/boot", "##[error]Timeout waiting for the emulator"), "timeout", /waiting for/],
])("%j is of the kind %s, and is not to be repeated locally", async (log, category, advice) => {
  expect(await first(log)).toMatchObject({ category, advice: expect.stringMatching(advice) });
});

it.each(["Running 5 checks\nNo errors found\nNo changes required", "Found 12 files\nLicense detected: MIT"])(
  "finds no failure in %j, which no CI system says has failed",
  async (log) => expect(await first(log)).toBeUndefined(),
);

it("keeps each job's failure, with its own step, in a log that joins several", async () => {
  const jobs = [script("make", "a.c:1:1: error: no type", exit()), script("./notes", "Three notes are left", exit())];
  const log = jobs.map((job) => `Current runner version: '2.328.0'\n${job}`).join("\n");
  const { failures } = await analyseLog(textSource("log", log));
  expect(failures.filter(({ isGuess }) => !isGuess).map(({ step }) => step)).toEqual(["make", "./notes"]);
});

it.each([
  [`Complete job name: Lint (docs)\n${script("./ci/run", "Error: a.md has tabs", exit())}`, "lint"],
  [script("./build.sh", "Error: stage two stopped", exit()), "compile"],
  [action("acme/deploy", "##[error]The project is paused"), "configuration"],
  [script("./ci/run", "Error: stage two stopped", exit()), "unknown"],
])("takes the kind of %j from what its step or job is for", async (log, category) => {
  expect((await first(log)).category).toBe(category);
});

describe("the step to blame", () => {
  it("is not an upload that found nothing after it", async () => {
    const upload = action("actions/upload-artifact", "##[error]No files were found with the provided path: dist");
    expect((await first(script("./pack", "The manifest is stale", exit()), upload)).headline).toMatch(/stale/);
  });

  it("is the last action that did some work, where the runner marks no failure", async () => {
    const checkout = action("actions/checkout", "fatal: no submodule mapping found", "a", "b");
    const check = action("acme/check", "Reading", "Checking", "Error: a.txt has tabs");
    expect((await first(checkout, check, "Post job cleanup.")).headline).toBe("Error: a.txt has tabs");
  });

  it("is not an action after whose error the tests still ran", async () => {
    const download = action("actions/download-artifact", "##[error]Artifact not found for name: timings");
    const tests = script("go test", "--- FAIL: TestTotal (0.00s)", "    a_test.go:3: got 4", exit());
    expect((await first(download, tests)).headline).toBe("TestTotal: got 4");
  });

  it("offers no command that publishes", async () => {
    const failure = await first(script("./build && docker push shop", "Error: stage two stopped", exit()));
    expect(failure).toMatchObject({ reproduce: undefined, advice: expect.stringContaining("rerun the job") });
  });

  it("offers no command that is an action's own", async () => {
    const failure = await first(
      action("acme/upload"),
      script("$GITHUB_ACTION_PATH/run.sh", "Error: no report", exit()),
    );
    expect(failure).toMatchObject({ reproduce: undefined, advice: expect.stringContaining("`acme/upload`") });
  });
});
