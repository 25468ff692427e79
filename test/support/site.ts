import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { stringify } from "yaml";
import { parseAlerts } from "../../src/flows/monitor/alerts/parse.ts";
import { loadPlaybook } from "../../src/playbook/load.ts";
import { patrolOnce } from "../../src/runner/patrol-once.ts";
import { startRunner } from "../../src/runner/runner.ts";
import { runContext } from "./context.ts";
import { startGitHub } from "./github/index.ts";
import { answer, startModel } from "./model.ts";
import { startReceiver } from "./receiver.ts";
import { scratch } from "./scratch.ts";

export const soon = (check) => vi.waitFor(check, { timeout: 40_000, interval: 20 });

export function moveClock(ms) {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
}

export const QUEUE_PLAYBOOK = {
  commands: { depth: { run: "cat depth" } },
  checks: { queue: { call: "depth", expect: { below: 100 } } },
  gather: { now: { call: "depth" } },
  actions: { flush: { run: ["sh", "-c", "echo 0 > depth; echo ran >> flushes"] } },
};

/** A machine with a queue whose depth is in a file, a playbook that watches it, and everything that it reports to. */
export async function startSite({
  playbook: extra,
  steps = [answer("The worker is stuck.")],
  chat: reply,
  ...rest
} = {}) {
  const github = await startGitHub({ settings: { private: true }, ...rest.github });
  const [model, chat] = [await startModel(...steps), await startReceiver(reply)];
  const notify = [{ github: { repo: github.repository } }, { webhook: { url: "${{ env.HOOK }}" } }];
  const cwd = scratch({ depth: "5\n", "web.yml": stringify({ ...QUEUE_PLAYBOOK, notify, ...extra }) });
  const playbook = await loadPlaybook("./web.yml", { cwd });
  const own = {
    PATH: process.env.PATH,
    HOOK: chat.url,
    AGENT_REACH_STATE_DIR: scratch(),
    AGENT_REACH_MACHINE: "web-1",
  };
  const env = { ...github.env, ...model.env, ...own, ...rest.env };
  return {
    ...{ github, model, chat, cwd, env, playbook },
    setDepth: (depth) => writeFileSync(join(cwd, "depth"), `${depth}\n`),
    events: () => chat.requests.map(({ body }) => body.event),
    patrol: (options) => patrolOnce(runContext({ env, cwd }), playbook, options),
    async start(options) {
      const problems = [];
      const onEvent = (event) => event.type === "problem" && problems.push(event.message);
      const runner = await startRunner({ playbooks: [playbook], env, cwd, sweepMs: 25, onEvent, ...options });
      onTestFinished(() => runner.drain(0));
      const idle = () =>
        soon(async () => expect((await runner.queueDepth()) + (await runner.history.unsent())).toBe(0));
      const send = (body) => runner.accept(parseAlerts(body, { redact: runner.redact }).batch);
      return { runner, problems, idle, send };
    },
  };
}
