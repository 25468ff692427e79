// Simulated months, scored against the model's truth. Usage: tsx bench/month.ts memory|dist [MONTHS] [FIRST_SEED] [STEPS]
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { stepEnvironment } from "../test/support/action.ts";
import { serveGitHub } from "../test/support/github/server.ts";
import { inMemorySite, jobOf } from "../test/support/month/in-memory.ts";
import { liveMonth, scoreOf } from "../test/support/month/month.ts";
import { DIST, temporaryFolder, time } from "./timing.ts";

const [mode, count = mode === "dist" ? 1 : 2000, first = 1, steps] = process.argv.slice(2);
const months = [];
for (let seed = Number(first); months.length < Number(count); seed++) {
  const site = mode === "dist" ? await actionSite() : inMemorySite();
  months.push(await liveMonth(seed, site, { steps: steps && Number(steps) }));
  site.close?.();
}
console.log(scoreOf(months));

/** Real commits in the GitHub stand-in, and the bundled Action for the end of each run. */
async function actionSite() {
  const github = await serveGitHub();
  const folder = temporaryFolder();
  const [pulls, failedRunRequests] = [[], []];
  let last = { id: 0 };
  const closedIssues = () => github.issues.filter(({ state, pull_request }) => state === "closed" && !pull_request);
  return {
    commit: ({ parent, files, branch }) =>
      github.commit(Object.fromEntries(files.map((path) => [path, `${github.nextId()}\n`])), { branch, from: parent }),
    openPull({ branch, base }) {
      pulls.push(github.addPull({ branch, base }));
      return pulls.at(-1).number;
    },
    notePull(sha, { number }) {
      const merged = { merge_commit_sha: sha, merged_at: new Date().toISOString() };
      Object.assign(
        pulls.find((pull) => pull.number === number),
        merged,
      );
    },
    async finish({ pull: ours, builtOn, attempt, event, branch, sha, conclusion, ...fields }) {
      const pull = event === "pull_request" ? pulls.find(({ number }) => number === ours.number) : undefined;
      if (pull) Object.assign(pull, { head: { ...pull.head, sha }, base: { ...pull.base, sha: builtOn } });
      // A path filter skips its jobs as the run starts.
      const early = { started_at: "2020-01-01T00:00:00Z", completed_at: "2020-01-01T00:00:00Z" };
      const jobs = fields.jobs.map((job) => ({ ...jobOf(job), ...(job.conclusion === "skipped" && early) }));
      last =
        attempt > 1
          ? github.addAttempt(last, { conclusion, jobs })
          : github.addRun({ pull, event, branch, sha, conclusion, jobs });

      const [sent, closedBefore] = [github.sent("/repos/").length, closedIssues()];
      const env = stepEnvironment({ github, ...github.events.workflowRun(last), workspace: folder, temp: folder });
      await time([process.execPath, join(DIST, "action.js")], { env });
      const { findings, merge } = JSON.parse(readFileSync(env.GITHUB_OUTPUT, "utf8").match(/^report<<.*\n(.*)/m)[1]);
      const requests = github.sent("/repos/").length - sent;
      if (findings.length > 0) failedRunRequests.push(requests);
      const isAbout = (text, test, error) =>
        text.includes(error.replace(/\.$/, "")) && text.includes(test.unit ? `${test.unit}_test.go` : test.name);
      function find(job, test, error) {
        const ofJob = findings.filter((finding) => finding.jobs.includes(job));
        const namesIt = (finding) => isAbout(JSON.stringify(finding), test, error);
        return (
          ofJob.find((finding) => !test || namesIt(finding)) ??
          ofJob.find(({ count, headline }) => count > 1 && headline.includes(error))
        );
      }
      return {
        requests,
        merge,
        firstSuspectOf(...which) {
          const first = find(...which)?.facts.find(({ text }) => /^(?:Culprit|Suspect) /.test(text));
          return { named: first?.links[0].url.split("/").at(-1), isConfirmed: first?.text.startsWith("Culprit") };
        },
        closed: closedIssues()
          .filter((issue) => !closedBefore.includes(issue))
          .map(
            ({ body }) =>
              ({ test, error }) =>
                body.includes(test.job.name) && isAbout(body.replaceAll("\\", ""), test, error),
          ),
        verdictOf(job, test, error) {
          const found = find(job, test, error);
          return { verdict: found?.verdict ?? "missing", basis: found?.basis?.text };
        },
      };
    },
    close() {
      github.close();
      const sorted = failedRunRequests.sort((a, b) => a - b);
      console.log(`Requests for a failed run: median ${sorted[sorted.length >> 1]}, at most ${sorted.at(-1)}`);
    },
  };
}
