import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { parseAlerts } from "../../src/flows/monitor/alerts/parse.ts";
import { loadPlaybooks } from "../../src/playbook/load.ts";
import { patrolOnce } from "../../src/runner/patrol-once.ts";
import { startRunner } from "../../src/runner/runner.ts";
import { runContext } from "./context.ts";
import { startReceiver } from "./receiver.ts";
import { scratch } from "./scratch.ts";
import { soon } from "./site.ts";

/** A check that fails with whatever the file of that name holds. */
export const watching = (file, severity = "critical") => ({
  commands: { state: { run: ["sh", "-c", 'test ! -s "$0" || { cat "$0"; exit 1; }', file] } },
  checks: { up: { call: "state", severity } },
});

/** As PagerDuty keeps them: a trigger for a key that is not open is a page, and any other wakes nobody. */
export async function startPager() {
  const pages = [];
  const { url } = await startReceiver(({ body: { dedup_key: key, event_action: action, payload } }) => {
    const open = pages.find((page) => page.key === key && page.isOpen);
    if (action === "resolve" && open) open.isOpen = false;
    if (action !== "trigger") return {};
    const said = { summary: payload.summary, text: payload.custom_details.message };
    if (open) Object.assign(open, said);
    else pages.push({ key, isOpen: true, ...said });
    return {};
  });
  const subjectOf = ({ summary }) => summary.split(/[:.(]/)[0].trim();
  return {
    sink: { pagerduty: { key: "integration-key", url } },
    pages,
    paged: () => pages.map(subjectOf),
    stillOpen: () => pages.filter(({ isOpen }) => isOpen).map(subjectOf),
  };
}

/** Several playbooks that share a state folder, a pager and a webhook. */
export async function startEstate(written, { env: extra, notify: others = [] } = {}) {
  const [pager, hook] = [await startPager(), await startReceiver()];
  const notify = [pager.sink, { webhook: { url: hook.url } }, ...others];
  const files = Object.entries(written).map(([name, one]) => [`${name}.yml`, JSON.stringify({ notify, ...one })]);
  const cwd = scratch(Object.fromEntries(files));
  const playbooks = await loadPlaybooks(["./"], { cwd });
  const env = { PATH: process.env.PATH, AGENT_REACH_STATE_DIR: scratch(), AGENT_REACH_MACHINE: "box", ...extra };
  const bodies = () => hook.requests.map(({ body }) => body);
  return {
    ...{ ...pager, cwd, env, bodies },
    events: () => bodies().map(({ event, playbook }) => `${event} ${playbook}`),
    fail: (file, error = "It is broken.") => writeFileSync(join(cwd, file), error),
    mend: (...names) => names.map((file) => writeFileSync(join(cwd, file), "")),
    /** One after another, as lines of a crontab. Gives the last report. */
    async patrol(...names) {
      let report: unknown;
      for (const name of names) {
        const playbook = playbooks.find((one) => one.name === name);
        report = await patrolOnce(runContext({ env, cwd }), playbook);
      }
      return report;
    },
    async start(options) {
      const problems = [];
      const onEvent = (event) => event.type === "problem" && problems.push(event.message);
      const runner = await startRunner({ playbooks, env, cwd, sweepMs: 25, onEvent, ...options });
      onTestFinished(() => runner.drain(0));
      const idle = () =>
        soon(async () => expect((await runner.queueDepth()) + (await runner.history.unsent())).toBe(0));
      const send = (body) => runner.accept(parseAlerts(body, { redact: runner.redact }).batch).then(idle);
      return { runner, problems, idle, send };
    },
  };
}
