import { someOf } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { buildReport, type Conclusion, type RunContext } from "../../core/run/context.ts";
import { lengthOf } from "../../notify/facts.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { quoteOf } from "../../tools/checks/evidence.ts";
import { isBad, type Reading, resultsOf, whatWasSkipped } from "../../tools/checks/run.ts";
import { isChanging, whyQuiet } from "../incidents/conclusions.ts";
import { isUntold } from "../incidents/member.ts";
import { detailsOf } from "../incidents/notices.ts";
import { observe, type Update } from "../incidents/observe.ts";
import { digestOf, firingIn, type IncidentRecord, membersOf } from "../incidents/record.ts";
import type { CheckSeen, ChecksRun } from "../incidents/state/observation.ts";
import { recoveredTitle } from "../incidents/timeline.ts";
import type { MonitorDeps, PatrolMemory } from "./deps.ts";
import { type Checked, findingOf, gatherEvidence } from "./patrol-evidence.ts";
import type { Identity } from "./patrol-identity.ts";
import { dependenciesOf, likenessOf, patrolSigns } from "./signs.ts";

interface Round extends Checked {
  identity: Identity;
  /** When the checks began. */
  order: number;
  memory: PatrolMemory;
  /** How many of the round's targets fail in this way. It waits a little for those that are still being checked. */
  countAlike(likeness: string): Promise<number>;
}

/** Brings one target's incident up to date with its readings, and explains what is new. */
export async function track(context: RunContext, deps: MonitorDeps, playbook: Playbook, round: Round): Promise<Report> {
  const { title, readings, identity } = round;
  const checks = resultsOf(readings);
  const { key, ...about } = identity;
  const bad = readings.filter(isBad);
  // Most targets have never failed, and a read spares each of them a write that waits for the disk.
  const stored = await deps.incidents.get(key);
  if (bad.length === 0 && !stored)
    return buildReport(context, { outcome: "healthy", title, checks, reason: whatWasSkipped(checks) });
  const seenAt = Date.now();
  const mayOpen = bad.length > 0 && (stored?.incident.status ?? "closed") === "closed";
  const alikeInRound = mayOpen ? await lookAround(deps, playbook, round) : undefined;
  const { record, unexplained, window } = await observe(deps, playbook, {
    key,
    kind: "patrol",
    title,
    identity: about,
    signs: (advanced) => patrolSigns(context, playbook, advanced.record, { readings, site: deps.site, alikeInRound }),
    observation: () => observationOf(round),
    shown: (_, before) => ({
      links: bad.length > 0 ? linksOf(bad) : before.links,
      values: bad.length > 0 || before.incident.status === "open" ? round.memory.values : before.values,
    }),
    evidence(incident) {
      const sources = new Set(membersOf(incident).map(({ source }) => source));
      return [...new Set([...bad, ...readings])].filter(({ name }) => sources.has(name)).flatMap(quoteOf);
    },
    report: (incident, news) => buildReport(context, conclusionOf(incident, news, round)),
  });
  if (unexplained) {
    const { respond } = await import("./respond.ts");
    const { details, report } = unexplained.notice;
    return respond(context, deps, playbook, { ...unexplained, heldAt: seenAt }, () =>
      gatherEvidence(context, playbook, { ...round, title: report.title, details }),
    );
  }
  if (!record || bad.length === 0)
    return buildReport(context, { outcome: "healthy", title, checks, reason: whatWasSkipped(checks) });
  const bare: Conclusion = {
    outcome: "evidence-only",
    title,
    checks,
    findings: [findingOf(round)],
    reason: whyQuiet(record, window),
  };
  return buildReport(context, recalled(bare, record));
}

/** Lets the rest of an outage show itself before this failure pages. Gives how many targets fail alike. */
async function lookAround({ outages }: MonitorDeps, playbook: Playbook, { readings, order, countAlike }: Round) {
  if (!outages) return undefined;
  const [likeness, dependencies] = [likenessOf(playbook, readings), dependenciesOf(playbook)];
  const [alike] = await Promise.all([
    likeness === undefined ? undefined : countAlike(likeness),
    dependencies.length > 0 && outages.awaitCause(dependencies, order),
  ]);
  return alike;
}

function observationOf({ readings, order, memory }: Round): ChecksRun {
  const healthyValues = new Map(Object.entries(memory.healthyValues ?? {}));
  const checks = readings.map(
    (reading): CheckSeen => ({
      name: reading.name,
      severity: reading.severity,
      checked: digestOf(reading.checked),
      state: reading.state,
      failed: reading.members,
      leftOut: reading.leftOut,
      setAside: reading.setAside,
      others: reading.isComplete ? "passed" : "not seen",
      before: healthyValues.get(reading.name),
    }),
  );
  return { kind: "checks", at: order, checks };
}

function linksOf(readings: Reading[]) {
  const links = readings.flatMap(
    ({ runbook, dashboard }) =>
      [
        [runbook, "Runbook"],
        [dashboard, "Dashboard"],
      ] as const,
  );
  return [...new Map(links)].flatMap(([url, text]) => (url ? [{ text, url }] : [])).slice(0, 4);
}

function conclusionOf(record: IncidentRecord, news: Parameters<Update["report"]>[1], round: Round): Conclusion {
  const { title, incident, since = incident.openedAt } = record;
  const checks = resultsOf(round.readings);
  if (news?.event === "recovered") {
    // Only checks are named, since a public issue shows this and members come from the host.
    const failed = someOf([...new Set(membersOf(record).map(({ source }) => source))], 5);
    const reason = `${whatWasSkipped(checks) ?? "Every check is healthy."} ${failed} failed for ${lengthOf(news.recovery.seen.at - since)}.`;
    return { outcome: "healthy", title: recoveredTitle(record), checks, reason };
  }
  if (news?.event === "closed") {
    const reason =
      "It is no longer watched: its check has been changed, removed or skipped, or has set it aside as old. It may still be failing.";
    return { outcome: "skipped", title, reason };
  }
  const finding = findingOf({ ...round, title, details: detailsOf(record, news?.members) });
  const isFlapping = !round.readings.some(isBad) || news?.event === "flapping";
  const summary = isFlapping
    ? "It keeps failing and passing. The next message comes when it has settled."
    : finding.summary;
  return { outcome: "evidence-only", title, checks, findings: [{ ...finding, summary }] };
}

/** Today's evidence under the explanation that the same failure has had already. */
function recalled(bare: Conclusion, record: IncidentRecord): Conclusion {
  const { status, told } = record.incident;
  const [earlier] = record.report?.findings ?? [];
  const isTold = status === "open" && told?.status === "open" && !firingIn(record).some(isUntold);
  const isSame = isTold && !isChanging(record) && record.report?.title === record.title;
  if (!earlier || earlier.explainedBy === "evidence" || !isSame) return bare;
  const { summary, category, nextSteps, unsupported } = earlier;
  const explanation = { summary, category, nextSteps, unsupported, explainedBy: "earlier" } as const;
  return { ...bare, outcome: "diagnosed", findings: bare.findings?.map((now) => ({ ...now, ...explanation })) };
}
