import { expect, onTestFinished } from "vitest";
import { serveGitHub } from "./server.ts";

export { jobLog } from "./runs.ts";
export { BOT } from "./state.ts";

/**
 * A stand-in for one GitHub repository, on loopback, that ends with the test. README.md in this folder is its manual.
 *
 *   const github = await startGitHub();
 *   const pull = github.addPull({ fork: "stranger", branch: "main" });
 *   const run = github.addRun({ pull, jobs: [{ name: "test", log: "Error: boom" }] });
 *   await runAction({ github, ...github.events.workflowRun(run) });
 *   expect(github.commentsOn(pull)).toHaveLength(1);
 */
export async function startGitHub(options = {}) {
  const github = await serveGitHub(options);
  onTestFinished(() => {
    github.close();
    expect(github.violations, "requests that GitHub or its stand-in does not know").toEqual([]);
  });
  return github;
}
