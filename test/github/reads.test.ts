import { text } from "node:stream/consumers";
import { describe, expect, it } from "vitest";
import { connectGitHub } from "../../src/github/client.ts";
import { downloadLog, listJobNotices, listJobs } from "../../src/github/jobs.ts";
import { findPulls, listPullFiles } from "../../src/github/pulls.ts";
import { compare, getBranchHead, getContent } from "../../src/github/repository.ts";
import { getRun, isBranchRun, listRuns } from "../../src/github/runs.ts";
import { startGitHub } from "../support/github/index.ts";

async function start(options = {}) {
  const github = await startGitHub(options);
  return { github, client: connectGitHub(github.connection) };
}

describe("runs", () => {
  it("lists every job of the attempt asked for", async () => {
    const { github, client } = await start();
    const { id } = github.addRun({ jobs: Array.from({ length: 120 }, () => ({ annotations: ["Timed out"] })) });
    github.addAttempt({ id }, { conclusion: "success" });
    const jobs = await listJobs(client, await getRun(client, id, 1));
    expect(jobs).toHaveLength(120);
    expect(await listJobNotices(client, jobs[119])).toEqual(["Timed out"]);
    expect(await listJobs(client, await getRun(client, id))).toMatchObject([{ conclusion: "success" }]);
  });

  it.each([
    { query: { branch: "main" }, count: 2 },
    { query: { workflowId: undefined, status: "failure" }, count: 3 },
  ])("lists those that match $query", async ({ query, count }) => {
    const { github, client } = await start();
    const { workflow_id } = github.addRun();
    for (const run of [{ conclusion: "success" }, { branch: "other" }, { workflow: "Lint" }]) github.addRun(run);
    expect(await listRuns(client, { workflowId: workflow_id, ...query })).toHaveLength(count);
  });
});

describe("a log", () => {
  it("is fetched from storage without the token", async () => {
    const { github, client } = await start();
    const [job] = github.addRun({ jobs: [{ log: "Fehler: größer\n" }] }).jobs;
    expect(await text(await downloadLog(client, job))).toBe("Fehler: größer\n");
    expect(github.sent("/storage")).toMatchObject([{ token: undefined }]);
  });

  it("that is missing for a moment is waited for", async () => {
    const { github, client } = await start();
    const [job] = github.addRun({ jobs: [{ log: "here" }] }).jobs;
    github.fail(404, { on: "/storage" });
    expect(await text(await downloadLog(client, job, { patient: true }))).toBe("here");
  });

  it.each(["cut", "html"])("is not taken for whole when the reply is %s", async (fault) => {
    const { github, client } = await start();
    const [job] = github.addRun().jobs;
    github.fail(fault, { on: "/storage", times: 3 });
    await expect(downloadLog(client, job).then(text)).rejects.toThrow();
  });
});

describe("the pull request of a run", () => {
  it("is found for a fork whose branch is called main, among others of that name", async () => {
    const { github, client } = await start();
    const [, pull] = ["first", "second", "third"].map((fork) => github.addPull({ fork, branch: "main" }));
    const run = await getRun(client, github.addRun({ pull }).id);
    expect(await findPulls(client, run)).toMatchObject([{ number: pull.number }]);
    expect(isBranchRun(client, run)).toBe(false);
  });

  it("is found by its commit when the fork is gone", async () => {
    const { github, client } = await start();
    const pull = github.addPull({ fork: "stranger" });
    const run = await getRun(client, github.addRun({ pull, head_repository: null }).id);
    pull.head.repo = null;
    expect(await findPulls(client, run)).toMatchObject([{ number: pull.number }]);
  });

  it("is not a fork's for a push to our own main", async () => {
    const { github, client } = await start();
    github.addPull({ fork: "stranger", branch: "main" });
    expect(await findPulls(client, await getRun(client, github.addRun().id))).toEqual([]);
  });
});

it("reads files, folders and changes from a real repository", async () => {
  const { github, client } = await start({ files: { "docs/a #1?.md": "größe\n", big: "x".repeat(1_100_000) } });
  const base = github.headOf("main");
  const head = github.commit({ "docs/b.md": "new\n" }, { branch: "topic/one", message: "Add b" });

  expect(await getContent(client, "docs/a #1?.md")).toEqual({ kind: "file", text: "größe\n" });
  expect((await getContent(client, "docs", head)).entries.map(({ name }) => name)).toEqual(["a #1?.md", "b.md"]);
  expect((await getContent(client, "")).entries).toHaveLength(2);
  for (const path of ["docs/b.md", "../issues"]) expect(await getContent(client, path)).toBeUndefined();
  await expect(getContent(client, "big")).rejects.toThrow("larger than 1 MB");

  expect(await getBranchHead(client, "topic/one")).toBe(head);
  const files = [{ path: "docs/b.md", status: "added", patch: "@@ -0,0 +1 @@\n+new" }];
  expect(await compare(client, base, head)).toMatchObject({ commits: [{ message: "Add b" }], files });
  expect(await listPullFiles(client, github.addPull({ branch: "topic/one" }))).toEqual(files);
});
