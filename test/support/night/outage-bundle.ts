// Plays a night of dependencies to the bundle, as a server.
import { renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { watching } from "../outage.ts";
import { startReceiver } from "../receiver.ts";
import { scratch } from "../scratch.ts";
import { eventually, startServe } from "../serve.ts";
import { CLOCK } from "./bundle.ts";
import { pagerLog, SITES } from "./dependencies.ts";
import { MINUTE } from "./world.ts";

export async function playDependencies({ things, rounds }, start) {
  const { log, take } = pagerLog();
  let minute = 0;
  const nameIn = (title) => title.replace("sites for ", "").match(/[\w-]+/)[0];
  const { url } = await startReceiver(({ query: { team }, body }) => {
    if (body.dedup_key)
      take(
        { team, key: body.dedup_key, action: body.event_action, subject: body.payload && nameIn(body.payload.summary) },
        minute,
      );
    else if (/opened|changed|joined|flapping/.test(body.event))
      log.named.push({ team, name: nameIn(body.report.title), minute });
    return {};
  });
  const notifying = (team) => [
    { pagerduty: { key: "integration-key", url: `${url}?team=${team}` } },
    { webhook: { url: `${url}?team=${team}` } },
  ];
  const playbooks = Object.fromEntries(
    things
      .filter(({ name }) => !SITES.includes(name))
      .map(({ name, severity, team, dependsOn }) => [
        name,
        { ...watching(name, severity), depends_on: dependsOn, notify: notifying(team) },
      ]),
  );
  playbooks.sites = {
    ...watching("${{ target.name }}"),
    targets: SITES.map((name) => ({ name })),
    notify: notifying("ours"),
  };
  const files = Object.fromEntries(
    Object.entries(playbooks).map(([name, one]) => [`${name}.yml`, JSON.stringify(one)]),
  );
  const cwd = scratch({ ...files, "clock.mjs": CLOCK, shift: "0" });
  const env = {
    NODE_OPTIONS: `--import=${join(cwd, "clock.mjs")}`,
    CLOCK_SHIFT_FILE: join(cwd, "shift"),
    AGENT_REACH_STATE_DIR: scratch(),
  };
  const server = await startServe([...Object.keys(files), "--concurrency", "16"], { cwd, env });

  for (const round of rounds) {
    minute = round.minute;
    writeFileSync(join(cwd, "next"), String(start + minute * MINUTE - Date.now()));
    renameSync(join(cwd, "next"), env.CLOCK_SHIFT_FILE);
    for (const { name, error = "" } of round.seen) writeFileSync(join(cwd, name), error);
    await Promise.all(Object.keys(playbooks).map((playbook) => server.post("/api/runs", { playbook })));
    await eventually(
      async () => (await server.get("/metrics")).match(/^agent_reach_(queue_depth|unsent_messages) 0$/gm)?.length === 2,
    );
  }
  return log;
}
