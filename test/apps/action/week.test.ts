import { expect, it } from "vitest";
import { parse } from "yaml";
import { startRepository } from "../../support/ci.ts";
import { answer, calls } from "../../support/model.ts";
import { pytestJob, textOf, tscJob, unfolded } from "../../support/triage.ts";

const GREEN = { conclusion: "success" };
const [TOTAL, RATE] = [{ test_total: "assert 4 == 3" }, { test_rate: "KeyError: 'eur'" }];
const FLAKES = { test_clock: "assert 59 == 60", test_port: "assert 0 == 1" };
const red = (...tests) => ({ jobs: [pytestJob(Object.assign({}, ...tests))] });
const TYPES = {
  workflow: "Lint",
  jobs: [tscJob(["src/b.ts(1,46): error TS2339: Property 'x' does not exist on type 'Cart'."])],
};

/** Explains the first finding by the line that code chose for it. */
const explains = (request) => {
  const [error] = request.text.match(/By rule.*/)[0].match(/assert \d+ == \d+|KeyError|TS\d+/);
  return answer(`Explained: ${error}.`, { citing: error })(request);
};

it("lives through a week", { timeout: 300_000 }, async () => {
  const { github, model, finishRun, deliver, say } = await startRepository({
    steps: [explains],
    files: { "cart.py": "", CODEOWNERS: "* @maintainer" },
  });
  const push = (message, run) => {
    github.commit({ "cart.py": message }, { message });
    return finishRun(run);
  };
  const issue = (words) => github.issues.find(({ title }) => title.includes(words));
  const issues = () => github.issues.filter((one) => !one.pull_request).map(({ state, title }) => `${state}: ${title}`);
  const reportOn = (pull) => github.commentsOn(pull)[0];
  const heading = (pull) =>
    textOf(reportOn(pull))
      .match(/^\*\*(.*?)\*\* \*\*(.*?)\*\*/)
      .slice(1)
      .join(" ");

  // Monday: all is green, but for two tests that fail on a pull request and pass when they are run again.
  for (const workflow of ["CI", "Lint"]) github.addRun({ workflow, ...GREEN });
  const early = github.addPull({ branch: "early", sha: "e".repeat(40) });
  const { run } = await finishRun({ pull: early, ...red(FLAKES) });
  expect(heading(early)).toBe("Blocked: 2 new");
  await deliver(github.events.workflowRun(github.addAttempt(run, GREEN)));
  expect(textOf(reportOn(early))).toMatch(/^\*\*CI is green again.*flaky/);
  expect(issue("Flaky tests").body).toMatch(/2 flaky tests.*test_clock.*test_port/s);

  // Tuesday: main breaks.
  await push("Round down", red(TOTAL));
  expect(textOf(issue("test_total"))).toMatch(
    /^\*\*Culprit.*Round down.*@maintainer.*New failure.*Explained: assert 4 == 3/s,
  );
  github.addRun({ workflow: "Lint", ...GREEN });

  // Wednesday: a pull request is red in two workflows at once, and one failure of the four is its own.
  const pull = github.addPull({ sha: "a".repeat(40), files: [{ filename: "src/b.ts" }] });
  const asked = model.requests.length;
  await Promise.all([finishRun({ pull, ...red(TOTAL, FLAKES) }), finishRun({ pull, ...TYPES })]);
  expect(model.requests.length - asked).toBe(2);
  expect([github.commentsOn(pull).length, heading(pull)]).toEqual([1, "Blocked: 1 new, 1 broken on main, 2 flaky"]);
  expect(unfolded(reportOn(pull))).toMatch(/TS2339.*which this pull request changes/s);
  expect(unfolded(reportOn(pull))).not.toMatch(/test_total|test_clock/);
  expect(textOf(reportOn(pull))).toContain(issue("test_total").html_url);
  expect(github.checkRuns.at(-1)).toMatchObject({
    head_sha: pull.head.sha,
    output: { annotations: [{ path: "src/b.ts" }] },
  });

  // Thursday: main breaks again, and a maintainer knows better than the model.
  await push("Drop the euro", red(TOTAL, RATE));
  expect(textOf(issue("test_rate"))).toMatch(/^\*\*Culprit\*\*[^\n]*Drop the euro[^\n]*\n\n.*Explained: KeyError/s);
  await say(issue("test_rate"), "/agent correct The rates file lost a row.");
  expect(textOf(issue("test_rate"))).toMatch(/Corrected.*The rates file lost a row.*1 occurrence/s);
  expect(textOf(issue("test_rate"))).not.toContain("Explained");
  const { known } = parse(
    github
      .commentsOn(issue("test_rate"))
      .at(-1)
      .body.match(/```yaml\n(.*)\n```/s)[1],
  );
  expect(known).toEqual([{ matches: "KeyError: 'eur'", category: "test", summary: "The rates file lost a row." }]);

  // Friday: the first fault is repaired, which the blocked pull request hears. The second is explained anew.
  await push("Round half up", red(RATE));
  expect([issue("test_total").state, issue("test_rate").state]).toEqual(["closed", "open"]);
  expect(unfolded(reportOn(pull))).toMatch(/Fixed on main.*test_total.*Update this branch/);
  expect(model.requests.at(-1).text).toContain("corrected an earlier explanation of this: The rates file lost a row.");
  expect(textOf(issue("test_rate"))).toMatch(/Corrected.*lost a row.*2 occurrences/s);

  // Saturday: the pull request turns green, but meets the second fault in the merge queue.
  pull.head = { ...pull.head, sha: "b".repeat(40) };
  await finishRun({ pull, ...GREEN });
  expect(unfolded(reportOn(pull))).toMatch(/^\*\*CI is green again.*Lint failed at an earlier commit/s);
  await finishRun({ pull, workflow: "Lint", ...GREEN });
  const queue = { event: "merge_group", branch: `gh-readonly-queue/main/pr-${pull.number}-${github.headOf("main")}` };
  await finishRun({ ...queue, ...red(RATE) });
  expect(unfolded(reportOn(pull))).toMatch(
    /^\*\*Clear to merge:\*\* \*\*1 broken on main.*merge queue.*Corrected: The rates file lost a row/s,
  );

  // Sunday: main is whole again.
  await push("Restore the euro", GREEN);
  expect(unfolded(reportOn(pull))).toMatch(/Fixed on main.*test_rate/);
  expect(issues()).toEqual([
    "open: Flaky tests",
    "closed: CI fails on main: tests/test_cart.py::test_total: assert 4 == 3",
    "closed: CI fails on main: tests/test_cart.py::test_rate: KeyError: 'eur'",
    "closed: Corrections of CI reports",
  ]);
  expect(github.comments.map(({ thread }) => thread)).toEqual([
    early.number,
    pull.number,
    ...Array(2).fill(issue("test_rate").number),
  ]);
});

it("explains several findings in one call, and reruns every red workflow for one label", async () => {
  const several = (request) => {
    const part = (summary, citing) => JSON.parse(answer(summary, { citing })(request));
    return JSON.stringify({
      ...part("One short.", "assert 4"),
      others: [{ finding: 2, ...part("No euro.", "KeyError") }],
    });
  };
  const { github, model, finishRun, deliver, say } = await startRepository({ steps: [several, explains] });
  const pull = github.addPull();
  const { report, run } = await finishRun({ pull, ...red(TOTAL, RATE) });
  expect(model.requests).toHaveLength(1);
  expect(report.findings).toMatchObject([
    { summary: "One short.", evidence: [{ text: expect.stringContaining("assert 4") }] },
    { summary: "No euro.", evidence: [{ text: expect.stringContaining("KeyError") }] },
  ]);
  const { run: lint } = await finishRun({ pull, ...TYPES });
  await say(pull, "/agent rerun");
  expect([github.reruns, github.commentsOn(pull).at(-1).body]).toEqual([[], expect.stringContaining("`agent:rerun`")]);
  await deliver(github.events.labeled(pull, "agent:rerun"));
  expect(github.reruns.toSorted()).toEqual([run.id, lint.id]);
});

it("answers a question from the thread's failed log and a search of its commit", async () => {
  const steps = [calls(["search_files", { text: "EUR" }]), answer("It is spelt in capitals.", { citing: "EUR = 1" })];
  const { github, model, say } = await startRepository({ steps, files: { "a.py": "" } });
  github.commit({ "shop/rates.py": "EUR = 1\n", "key.pem": "EUR secret\n" }, { branch: "feature" });
  const pull = github.addPull();
  github.addRun({ pull, ...red(RATE) });
  pull.files = [];
  const { report } = await say(pull, "/agent why is the euro missing?");
  expect(model.requests[0].text).toContain("KeyError: 'eur'");
  expect(model.requests[1].text).not.toContain("EUR secret");
  expect(report.findings[0].evidence).toMatchObject([{ source: "shop/rates.py", text: "EUR = 1" }]);
});

it("gives a correction to the test that it names, and shows a question the report without its folds", async () => {
  const { github, model, finishRun, say } = await startRepository({ steps: [answer("No idea.")] });
  github.addRun(red(TOTAL));
  const pull = github.addPull();
  await finishRun({ pull, ...red(TOTAL, RATE, { test_rate_limit: "assert 1 == 2" }) });
  await say(pull, "/agent correct test_rate_limit counts twice.");
  expect(textOf(github.commentsOn(pull).at(-1))).toMatch(/^\*\*Noted\*\* for \S+test_rate_limit: /);
  await say(pull, "/agent what now?");
  const [thread] = model.requests.at(-1).text.match(/name="thread">.*?<\/source>/s);
  expect(thread).toMatch(/2 new, 1 broken on main.*counts twice/s);
  expect(thread).not.toMatch(/Pre-existing failure|https:/);
});
