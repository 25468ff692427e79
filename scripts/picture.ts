// Writes docs/report.png: the comment that the Action leaves for examples/logs/pytest.log, with no model.
// Usage: tsx scripts/picture.ts. Needs Chromium, and a current dist/.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import MarkdownIt from "markdown-it";
import { chromium } from "playwright-core";
import { DIST, temporaryFolder, time } from "../bench/timing.ts";
import { stepEnvironment } from "../test/support/action.ts";
import { jobLog } from "../test/support/github/runs.ts";
import { serveGitHub } from "../test/support/github/server.ts";

const STYLE = `body { font: 15px/1.5 system-ui, sans-serif; color: #1f2328; margin: 0 }
main { border: 1px solid #d1d9e0; border-radius: 6px; padding: 4px 18px } a { color: #0969da; text-decoration: none }
pre { background: #f6f8fa; border-radius: 6px; padding: 14px; font-size: 13px } sub { color: #59636e }`;

const [github, folder] = [await serveGitHub(), temporaryFolder()];
github.addRun({ conclusion: "success" });
const pull = github.addPull();
const log = jobLog(readFileSync("examples/logs/pytest.log", "utf8"), { command: "pytest" });
const event = github.events.workflowRun(github.addRun({ pull, jobs: [{ log }] }));
await time([process.execPath, join(DIST, "action.js")], {
  env: stepEnvironment({ github, ...event, workspace: folder, temp: folder }),
});
github.close();

const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
const page = await browser.newPage({ viewport: { width: 880, height: 600 } });
const comment = new MarkdownIt({ html: true }).render(github.commentsOn(pull)[0].body);
await page.setContent(`<style>${STYLE}</style><main>${comment}</main>`);
await page.locator("main").screenshot({ path: "docs/report.png" });
await browser.close();
