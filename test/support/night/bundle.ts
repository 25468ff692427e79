// Plays a night to the bundle, as a server, from cron or as the Action. Its clock is read from a file that we move on.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startRepository } from "../ci.ts";
import { cli } from "../cli.ts";
import { startReceiver } from "../receiver.ts";
import { scratch } from "../scratch.ts";
import { eventually, startServe } from "../serve.ts";
import { during, MINUTE, undeliverable } from "./world.ts";

/** A running server lets time pass for its incidents every four seconds. */
const REVIEW_MS = 4500;
/** In minutes of the night. */
const REVIEW_EVERY = 30;

export const CLOCK = `import { readFileSync } from "node:fs";
const Real = Date, now = () => Real.now() + Number(readFileSync(process.env.CLOCK_SHIFT_FILE, "utf8"));
globalThis.Date = new Proxy(Real, {
  get: (target, key) => (key === "now" ? now : target[key]),
  construct: (target, values, kind) => Reflect.construct(target, values.length ? values : [now()], kind),
});`;

async function setStage(night, start) {
  const stage = { minute: 0, messages: [] };
  const sink = await startReceiver(({ body }) => {
    if (during(night.sinkDown, stage.minute)) return { status: 503 };
    if (!stage.messages.some(({ id }) => id === body.id)) stage.messages.push({ ...body, minute: stage.minute });
    return {};
  });
  const watching = night.hasWatchdog
    ? { on: { alert: { alertname: "*" } } }
    : {
        commands: { list: { run: "cat failing" } },
        checks: { pods: { call: "list", expect: { not_matches: ".+" }, severity: "critical" } },
      };
  const playbook = JSON.stringify({ ...watching, incidents: night.rules, notify: [{ webhook: { url: sink.url } }] });
  const cwd = scratch({ "night.yml": playbook, "clock.mjs": CLOCK, shift: "0" });
  const env = {
    NODE_OPTIONS: `--import=${join(cwd, "clock.mjs")}`,
    CLOCK_SHIFT_FILE: join(cwd, "shift"),
    AGENT_REACH_STATE_DIR: scratch(),
    AGENT_REACH_TOKEN: "the-token-of-this-night",
  };
  function moveTo(minute) {
    stage.minute = minute;
    writeFileSync(join(cwd, "next"), String(start + minute * MINUTE - Date.now()));
    renameSync(join(cwd, "next"), env.CLOCK_SHIFT_FILE);
    return night.events.filter((event) => event.minute === minute);
  }
  /** The check cannot look while its file is gone. */
  function show({ failing }) {
    writeFileSync(join(cwd, "failing"), (failing ?? []).join("\n"));
    if (!failing) renameSync(join(cwd, "failing"), join(cwd, "gone"));
  }
  return { playbook, cwd, env, moveTo, show, messages: stage.messages };
}

export async function playFromCron(night, start) {
  const { cwd, env, moveTo, show, messages } = await setStage(night, start);
  for (const event of night.events) {
    moveTo(event.minute);
    show(event);
    const patrol = () => cli(["patrol", "night.yml"], { cwd, env });
    await Promise.all([patrol(), event.isRepeated && patrol()]);
  }
  return messages;
}

export async function playInAction(night, start) {
  const { playbook, cwd, env, moveTo, show, messages } = await setStage(night, start);
  const files = { ".github/agent-reach/night.yml": playbook };
  const { github, deliver } = await startRepository({ settings: { private: true }, files });
  const schedule = () => deliver(github.events.schedule(), { cwd, env, inputs: { playbook: "night" } });
  const dispatch = ({ body }) => deliver(github.events.repositoryDispatch("alert", { body }), { cwd, env });
  for (let minute = 0; minute <= night.end; minute++) {
    const events = moveTo(minute);
    if (night.hasWatchdog) await Promise.all([...events, ...events.filter((one) => one.isRepeated)].map(dispatch));
    else if (events[0]) show(events[0]);
    const isDue = night.hasWatchdog ? minute % 10 === 0 : events.length > 0;
    if (isDue) await schedule();
  }
  return messages;
}

export async function playToServer(night, start) {
  const { cwd, env, moveTo, show, messages } = await setStage(night, start);
  let server: Awaited<ReturnType<typeof startServe>> | undefined;
  const isIdle = async (gauges) => {
    const metrics = await server.get("/metrics");
    return gauges.every((gauge) => metrics.includes(`\nagent_reach_${gauge} 0\n`));
  };
  for (let minute = 0; minute <= night.end; minute++) {
    const events = moveTo(minute);
    if (during(night.stopped, minute)) {
      await server?.stop("SIGKILL");
      server = undefined;
      continue;
    }
    server ??= await startServe(["night.yml"], { cwd, env });
    if (events[0] && !events[0].body) show(events[0]);
    const send = ({ body }) => server.post(body ? "/alerts/alertmanager" : "/api/runs", body ?? { playbook: "night" });
    await Promise.all([...events, ...events.filter((one) => one.isRepeated)].map(send));
    if (night.hasWatchdog && (minute % REVIEW_EVERY === 0 || minute === night.end)) await sleep(REVIEW_MS);
    await eventually(() =>
      isIdle(during(undeliverable(night), minute) ? ["queue_depth"] : ["queue_depth", "unsent_messages"]),
    );
  }
  return messages;
}
