import { buildReport, type RunContext } from "../../core/run/context.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forEachTarget } from "../../playbook/targets.ts";
import { isBad, resultsOf, whatWasSkipped } from "../../tools/checks/run.ts";
import { forReaders } from "../../tools/public-output.ts";
import { takeReadings } from "./patrol.ts";

/** A playbook's checks, for someone who asked. No incident is opened or closed. */
export async function checkOnce(context: RunContext, playbook: Playbook, { isPublic }: { isPublic: boolean }) {
  const runs = forEachTarget(playbook).map(async (one) => {
    const found = await takeReadings(context, one);
    return found.map((reading) => (one.target ? { ...reading, name: `${one.target.name}: ${reading.name}` } : reading));
  });
  const readings = (await Promise.all(runs)).flat();
  const outcome = readings.some(isBad) ? "evidence-only" : "healthy";
  const reason = outcome === "healthy" ? whatWasSkipped(readings) : undefined;
  const report = buildReport(context, { outcome, reason, title: playbook.name, checks: resultsOf(readings) });
  return forReaders(report, playbook, isPublic);
}
