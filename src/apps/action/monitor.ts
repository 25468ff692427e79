import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { createRedactor } from "../../core/evidence/redact.ts";
import { gravest } from "../../core/report/gravest.ts";
import type { Report } from "../../core/report/report.ts";
import { type RunContext, separateContext } from "../../core/run/context.ts";
import { afterDelivery } from "../../flows/incidents/conclusions.ts";
import { endUnwatched } from "../../flows/incidents/handling.ts";
import { type IncidentRecord, isSettled } from "../../flows/incidents/record.ts";
import { parseAlerts } from "../../flows/monitor/alerts/parse.ts";
import { route } from "../../flows/monitor/alerts/route.ts";
import { isWatchdog } from "../../flows/monitor/alerts/watchdog.ts";
import type { MonitorDeps } from "../../flows/monitor/deps.ts";
import { dryDeps } from "../../flows/monitor/deps.ts";
import { explainAlerts, reviewAlerts, takeAlerts, unmatched } from "../../flows/monitor/handle-alerts.ts";
import { issueDeps } from "../../flows/monitor/issue-deps.ts";
import { patrol, withHeartbeat } from "../../flows/monitor/patrol.ts";
import { targetOf } from "../../flows/monitor/patrol-identity.ts";
import { signIn } from "../../github/credentials.ts";
import { destinationsOf, secretsIn } from "../../notify/destinations.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forReaders, mayShowOutput } from "../../tools/public-output.ts";
import { ended, type Invocation, type Result } from "./invocation.ts";

/** Runs the checks of the playbook that the input names. Time also passes for the incidents of its alerts. */
export async function onPatrol(invocation: Invocation): Promise<Result> {
  const [playbook] = (await invocation.playbooks()) as [Playbook];
  const isOnlyForAlerts = playbook.on.alert && Object.keys(playbook.checks).length === 0;
  return withIssues(invocation, playbook, async (context, deps, records) => {
    const own = records.filter((one) => one.playbook === playbook.name && !isSettled(one));
    for (const { key } of own.filter((record) => !targetOf(playbook, record))) {
      await deps.incidents.revise(key, (now) => (now ? endUnwatched(now, "the playbook's targets have changed") : {}));
    }
    const reports = await reviewAll(context, deps, playbook, records);
    if (!isOnlyForAlerts) return patrol(context, deps, playbook);
    const quiet = ended(invocation, "skipped", "No alert's incident is open.").report;
    const report = await afterDelivery(context, deps.outbox, gravest(reports, ({ outcome }) => outcome) ?? quiet);
    return withHeartbeat(context, deps, playbook, report);
  });
}

/** Takes the body that a webhook would have, from `client_payload`. */
export async function onAlert(invocation: Invocation): Promise<Result> {
  const { context } = invocation;
  const { client_payload: body } = invocation.payload(z.object({ client_payload: z.unknown() }));
  // GitHub allows ten keys at the top of a payload, and Alertmanager's body has more.
  const parsed = parseAlerts(z.object({ body: z.looseObject({}) }).safeParse(body).data?.body ?? body, context);
  if (parsed.kind === "invalid") throw new UsageError(`client_payload: ${parsed.reason}`);
  if (parsed.kind === "ignored") return ended(invocation, "skipped", parsed.reason);

  const playbooks = await invocation.playbooks("alert");
  const results: Result[] = [];
  for (const group of route(parsed.batch, playbooks, () => undefined)) {
    const playbook = playbooks.find(({ name }) => name === group.playbook);
    const arrival = { ...group, receivedAt: Date.now() };
    results.push(
      playbook
        ? await withIssues(invocation, playbook, async (own, deps, records) => {
            const report = await explainAlerts(own, deps, playbook, await takeAlerts(own, deps, playbook, arrival));
            // A Watchdog decides what becomes of the resolutions that wait for it.
            const others = records.filter(({ key }) => key !== group.key);
            if (group.batch.alerts.some(isWatchdog)) await reviewAll(own, deps, playbook, others);
            return afterDelivery(own, deps.outbox, report);
          })
        : { report: unmatched(context, group) },
    );
  }
  return gravest(results, ({ report }) => report.outcome) as Result;
}

/** Lets time pass for a playbook's alerts. Watchdogs come first, since the others depend on them. */
async function reviewAll(context: RunContext, deps: MonitorDeps, playbook: Playbook, records: IncidentRecord[]) {
  const own = records.filter((record) => record.playbook === playbook.name && record.kind === "alert");
  const reports: Report[] = [];
  for (const record of [
    ...own.filter((one) => one.expected),
    ...own.filter((one) => !one.expected && !isSettled(one)),
  ]) {
    const apart = separateContext(context);
    reports.push(await explainAlerts(apart, deps, playbook, await reviewAlerts(apart, deps, playbook, record)));
  }
  return reports;
}

async function withIssues(
  invocation: Invocation,
  playbook: Playbook,
  flow: (context: RunContext, deps: MonitorDeps, records: IncidentRecord[]) => Promise<Report>,
): Promise<Result> {
  const { env } = invocation.context;
  const context = { ...separateContext(invocation.context), redact: createRedactor(env, secretsIn([playbook], env)) };
  if (playbook.limits.daily_tokens !== undefined) {
    context.warnings.add(
      "limits.daily_tokens has no effect in the Action. It needs the runner: agent-reach serve or patrol.",
    );
  }
  if (Object.keys(playbook.pings).length > 0)
    context.warnings.add("pings have no effect in the Action. They need the server: agent-reach serve.");
  const isPublic = !(await invocation.repository()).isPrivate;
  if (!Object.keys(playbook.commands).every((name) => mayShowOutput(playbook, name, isPublic)))
    invocation.withholdRecord();

  const own = invocation.github;
  const connect = async (name = own.fullName) => (name === own.fullName ? own : signIn(env, name));
  const [repository] = destinationsOf(playbook).flatMap((sink) => (sink.kind === "github" ? [sink.repo] : []));
  const issues = invocation.dryRun
    ? undefined
    : await issueDeps(context, playbook, { issues: await connect(repository), github: connect });
  const deps = issues ?? dryDeps({ github: connect });
  const report = await flow(context, deps, [...(issues?.records.values() ?? [])]);
  return { report: forReaders(report, playbook, isPublic), url: issues?.urls[0] };
}
