// Plays a night of dependencies to the pure rules, with a map for a store.
import { noticeOf } from "../../../src/flows/incidents/notices.ts";
import { unreachableIn } from "../../../src/flows/incidents/outage/addresses.ts";
import { advanceAmong } from "../../../src/flows/incidents/outage/advance-among.ts";
import { outlineOf } from "../../../src/flows/incidents/outage/outline.ts";
import { unopened } from "../../../src/flows/incidents/state/advance.ts";
import { isFailure, pageKeyOf } from "../../../src/notify/notice.ts";
import { pagerduty } from "../../../src/notify/sinks/pagerduty.ts";
import { dependencyNight, judgeOutages, pagerLog, SITES } from "./dependencies.ts";
import { during, MINUTE } from "./world.ts";

const START = Date.parse("2026-03-01T22:00:00Z");
const RULES = { open_after: 1, close_after: 1, repeat_after: 60 * MINUTE };

/** `distort` may change what one incident is shown of another, to show that the judge notices. */
function play(night, distort = (outline) => outline) {
  const [records, outlines] = [new Map(), new Map()];
  const { log, take } = pagerLog();
  function keep(record) {
    records.set(record.key, record);
    if (record.id) outlines.set(record.id, outlineOf(record));
  }

  for (const { minute, seen } of night.rounds) {
    for (const [index, { name, dependsOn, severity, team, maintenance, error }] of seen.entries()) {
      const now = START + minute * MINUTE + index;
      const failed = error ? [{ name: "", state: "failing", reason: error }] : [];
      const check = {
        name: "up",
        severity,
        checked: name,
        state: error ? "failing" : "healthy",
        failed,
        others: "passed",
      };
      const alike = SITES.includes(name) && {
        likeness: error,
        alikeInRound: seen.filter((one) => one.error === error).length,
      };
      const signs = { dependsOn, names: [name], errors: [unreachableIn(error ?? "")], audience: [team], ...alike };
      const {
        record,
        news,
        adoptions = [],
      } = advanceAmong(
        records.get(name) ?? unopened({ key: name, kind: "patrol", playbook: name, title: name }, now),
        { kind: "checks", at: now, checks: [check] },
        { now, runId: "run", rules: RULES, isMuted: during(maintenance, minute), capacity: 10 },
        { signs: () => signs, around: (self) => [...outlines.values()].map((other) => distort(other, self)) },
      );
      keep(record);
      for (const { key, change } of adoptions) keep(change(records.get(key)));
      if (!news) continue;
      const notice = noticeOf(news.about, news.event, {});
      if (isFailure(notice)) log.named.push({ name, team, minute });
      const action = isFailure(notice) ? "trigger" : "resolve";
      if (pagerduty.takes(notice)) take({ team, key: pageKeyOf(notice), action, subject: name }, minute);
    }
  }
  return log;
}

/** The broken promises of `count` nights, of which one in five is calm. SEED picks other nights. */
export function outageFaultsIn(count, distort?) {
  const first = Number(process.env.SEED ?? 1) * 10_000;
  const nights = Array.from({ length: count }, (_, index) =>
    dependencyNight(first + index, { isCalm: index % 5 === 0 }),
  );
  return nights.flatMap((night) => judgeOutages(night, play(night, distort)));
}
