import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { cli } from "../support/cli.ts";
import { answer, calls, startModel } from "../support/model.ts";
import { scratch } from "../support/scratch.ts";
import { startServe } from "../support/serve.ts";

const TOKEN = "the-server-token";
const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const LOG = `09:14:02 INFO  worker started, 4 threads
09:14:09 WARN  job 812 has an odd name: ${MARKUP}
09:15:31 ERROR cannot write /var/spool/out/813.pdf: No space left on device
09:15:36 WARN  job 813 goes back to the queue
`;
const PLAYBOOK = `
commands:
  queue_depth: { run: cat depth }
  read_log: { run: "cat -- \${{ file }}", params: { file: { type: path, within: [logs] } } }
checks:
  queue: { call: queue_depth, expect: { below: 1000 } }
`;

let browser;
beforeAll(async () => {
  browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
});
afterAll(() => browser.close());

/** A patrol that is healthy six times and then fails, and the run that explains it. */
async function startFailing() {
  const model = await startModel(
    calls(["read_log", { file: "logs/worker.log" }], ["read_log", { file: "depth" }]),
    answer("The worker cannot write its output because the spool disk is full, so jobs pile up.", {
      citing: "No space left",
      nextSteps: ["Free space in /var/spool/out."],
    }),
  );
  const cwd = scratch({ "print-queue.yml": PLAYBOOK, "logs/worker.log": LOG });
  const server = await startServe(["print-queue.yml"], { cwd, env: { ...model.env, AGENT_REACH_TOKEN: TOKEN } });
  const runs = [];
  for (const depth of [3, 8, 5, 2, 9, 4, 4210]) {
    writeFileSync(join(cwd, "depth"), `${depth}\n`);
    runs.push(await server.finished((await server.post("/api/runs", { playbook: "print-queue" })).body.id));
  }
  return { cwd, server, run: runs.at(-1) };
}

async function open(url, options) {
  const context = await browser.newContext({ httpCredentials: { username: "me", password: TOKEN }, ...options });
  onTestFinished(() => context.close());
  const page = await context.newPage();
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  await page.goto(url);
  return { page, complaints };
}

/** Set SCREENSHOTS to a folder to keep what the browser saw. */
async function look(page, name) {
  const { SCREENSHOTS } = process.env;
  if (SCREENSHOTS) await page.screenshot({ path: join(SCREENSHOTS, `${name}.png`), fullPage: true });
  return page.evaluate(() => ({
    background: getComputedStyle(document.body).backgroundColor,
    scrollsSideways: document.documentElement.scrollWidth > innerWidth,
  }));
}

it.each([
  { colorScheme: "light", width: 820, background: "rgb(255, 255, 255)" },
  { colorScheme: "dark", width: 360, background: "rgb(13, 17, 23)" },
])(
  "leads from the overview to a run, $width pixels wide and $colorScheme",
  async ({ colorScheme, width, background }) => {
    const { server } = await startFailing();
    const { page, complaints } = await open(server.url, { colorScheme, viewport: { width, height: 700 } });
    expect(await page.textContent("h1")).toBe("1 open incident");
    expect(await page.getByRole("link", { name: /^healthy, / }).count()).toBe(6);
    expect(await page.getByRole("table", { name: "Tokens by day" }).textContent()).toContain("2,100");
    expect(await look(page, `overview-${colorScheme}`)).toEqual({ background, scrollsSideways: false });

    await page.getByRole("link", { name: /^failing, / }).click();
    expect(await page.getByText(MARKUP).isVisible()).toBe(true);
    expect(await page.locator("main :is(img, script)").count()).toBe(0);
    expect(await page.locator(".timeline mark").allTextContents()).toEqual([LOG.split("\n")[2]]);
    expect(await page.locator(".timeline .badge").allTextContents()).toContain("refused");
    expect(await look(page, `run-${colorScheme}`)).toEqual({ background, scrollsSideways: false });
    expect(complaints).toEqual([]);
  },
);

it("writes the same page as one file", async () => {
  const { server, cwd, run } = await startFailing();
  const { stdout } = await cli(["runs", run.id, "--html"], { env: { AGENT_REACH_STATE_DIR: join(cwd, "state") } });
  writeFileSync(join(cwd, "run.html"), stdout);
  const file = await open(`file://${cwd}/run.html`, { offline: true });
  const served = await open(`${server.url}/runs/${run.id}`, { javaScriptEnabled: false });
  expect(await file.page.innerHTML("main")).toBe(await served.page.innerHTML("main"));
  expect(file.complaints).toEqual([]);
});

it("lets a page on another origin link to us, and nothing more", async () => {
  const server = await startServe([], { cwd: scratch(), env: { AGENT_REACH_TOKEN: TOKEN } });
  const other = createServer((_, response) => response.end(`<!doctype html><a href="${server.url}/runs">Runs</a>`));
  await new Promise((resolve) => other.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => other.close().closeAllConnections());
  const { page } = await open(`http://127.0.0.1:${other.address().port}`);

  const socket = await page.evaluate(async (url) => {
    await fetch(`${url}/alerts/generic`, { method: "POST", mode: "no-cors", body: '{"title":"Down"}' }).catch(() => {});
    await fetch(`${url}/api/runs`, { mode: "no-cors" }).catch(() => {});
    const attempt = new WebSocket(`${url.replace("http", "ws")}/api/ws`);
    return new Promise((resolve) => {
      attempt.onopen = attempt.onerror = ({ type }) => resolve(type);
    });
  }, server.url);
  expect(socket).toBe("error");
  expect(await server.get("/metrics")).toContain('agent_reach_http_refusals_total{code="403"} 3');

  await page.click("a");
  expect(await page.textContent("main")).toContain("No run matches.");
});
