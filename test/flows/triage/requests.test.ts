// What one event may ask of GitHub, and what is said of the rest.
import { expect, it } from "vitest";
import { connectGitHub } from "../../../src/github/client.ts";
import { jobSaying, startRepository } from "../../support/ci.ts";
import { startGitHub } from "../../support/github/index.ts";
import { pytestJob, startTriage } from "../../support/triage.ts";

const many = (count, job) => Array.from({ length: count }, (_, at) => ({ ...job, name: `package-${at}` }));
const TIMEOUT = { conclusion: "cancelled", annotations: ["The job has exceeded the maximum execution time of 30m0s"] };

it.each([
  ["time out, as on main", many(50, TIMEOUT), "pre-existing"],
  ["find the disk full", many(50, jobSaying("Error: No space left on device")), "infrastructure"],
])("stays within 70 requests when 50 jobs %s, and excuses none that it did not read", async (_, jobs, excuse) => {
  const { github, finishRun } = await startRepository();
  github.addRun({ jobs });
  const pull = github.addPull();
  const { report } = await finishRun({ pull, jobs });
  const sent = github.requests.filter(({ path }) => !path.startsWith("/storage/"));
  expect(sent.length).toBeLessThanOrEqual(70);

  const [unread, ...others] = report.findings;
  expect(unread).toMatchObject({ verdict: "unknown", headline: expect.stringContaining("Not read") });
  expect(others.at(-1).verdict).toBe(excuse);
  const logs = sent.filter(({ path }) => path.endsWith("/logs")).map(({ path }) => Number(path.split("/").at(-2)));
  const unasked = github.jobs.slice(-50).filter(({ id }) => !logs.includes(id));
  expect(unread.count).toBe(unasked.length);
  expect(github.commentsOn(pull)[0].body).toContain("Not read");
});

it("opens no issue for the jobs that it did not read", async () => {
  const { github, finish } = await startTriage();
  const { findings } = await finish({ jobs: many(50, pytestJob({ test_total: "assert 4 == 3" })) });
  expect(findings.filter(({ headline }) => headline.startsWith("Not read"))).toHaveLength(1);
  expect(github.openIssues().map(({ title }) => title)).toEqual([expect.stringContaining("test_total")]);
});

it("counts retries and parallel requests against a limit, and lifts it afterwards", async () => {
  const server = await startGitHub();
  const github = connectGitHub(server.connection);
  const ask = () => github.request("GET /repos/{owner}/{repo}");
  server.fail(500, { times: 1 });
  await github.within(3, () => github.within(10, () => Promise.allSettled([ask(), ask(), ask(), ask()])));
  expect(server.requests).toHaveLength(3);
  await ask();
  expect(server.requests).toHaveLength(4);
});

it.each([
  ["closes when the workflow renames its job", "jobs:\n  unit:\n", 0],
  ["stays open when another job runs in its place", "jobs:\n  test:\n    timeout-minutes: 5\n", 1],
])("an issue %s", async (_, workflow, open) => {
  const path = ".github/workflows/ci.yml";
  const { github, finish } = await startTriage({ files: { [path]: "jobs:\n  test:\n" } });
  await finish({ jobs: [pytestJob({ test_total: "assert 4 == 3" })] });
  github.commit({ [path]: workflow });
  await finish({ conclusion: "success", jobs: [{ name: "unit" }] });
  expect([github.issues.length, github.openIssues().length]).toEqual([1, open]);
});
