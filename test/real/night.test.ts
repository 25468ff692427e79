import { expect, it } from "vitest";
import { alertNight } from "../support/night/alertmanager.ts";
import { playFromCron, playInAction, playToServer } from "../support/night/bundle.ts";
import { faultsIn } from "../support/night/core.ts";
import { dependencyNight, judgeOutages } from "../support/night/dependencies.ts";
import { judge } from "../support/night/judge.ts";
import { playDependencies } from "../support/night/outage-bundle.ts";
import { outageFaultsIn } from "../support/night/outage-core.ts";
import { patrolNight } from "../support/night/world.ts";

it.each([
  ["patrols", 3000],
  ["alerts", 2000],
])("the pure core keeps its promises through nights of %s", (kind, count) => {
  expect(faultsIn(kind, count)).toEqual([]);
});

/** Short nights, since each event costs a process. */
const SHORT = { dark: 80, peace: 85, without: ["snooze", "maintenance"], repeatEvery: 240 };

/** The first night from SEED on in which the sink dies, and monitoring does while something fails. */
function hardNight(make, start) {
  for (let seed = Number(process.env.SEED ?? 1) * 10_000; ; seed++) {
    const night = make(seed, { ...SHORT, start });
    const [blind] = night.blind;
    const isCaught = ({ shownAt, to }) => shownAt < blind.from - 5 && to > blind.from + 15;
    if (blind && night.outages.some(isCaught) && night.sinkDown.length > 0 && night.stopped.length > 0) return night;
  }
}

it.each([
  ["alerts on the server", alertNight, playToServer],
  ["patrols on the server", patrolNight, playToServer],
  ["patrols from cron", patrolNight, playFromCron],
  ["alerts in the Action", alertNight, playInAction],
  ["patrols in the Action", patrolNight, playInAction],
])("the bundle keeps its promises through a night of %s", async (_, make, play) => {
  const start = Date.now();
  const night = hardNight(make, start);
  expect(judge(night, await play(night, start))).toEqual([]);
});

it("the pure core swallows no outage that stands by itself", () => {
  expect(outageFaultsIn(3000)).toEqual([]);
});

it("the bundle swallows none either, with every patrol of a round at once", async () => {
  const night = dependencyNight(Number(process.env.SEED ?? 1), { dark: 75, canMute: false });
  const log = await playDependencies(night, Date.now());
  expect(log.named.length).toBeGreaterThan(log.woken.length);
  expect(judgeOutages(night, log)).toEqual([]);
});
