import { UsageError } from "../../core/errors.ts";
import { textSource } from "../../core/evidence/source.ts";
import { renderMarkdown } from "../../core/report/markdown.ts";
import { commandLine } from "../../core/report/phrases.ts";
import type { Report } from "../../core/report/report.ts";
import { createRunContext, type RunContext, separateContext } from "../../core/run/context.ts";
import { kindOf, secretsIn, sinksFor } from "../../notify/destinations.ts";
import { composeMessage, plainText } from "../../notify/message.ts";
import type { Notice } from "../../notify/notice.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { suggest } from "../../playbook/problem.ts";
import { forEachTarget, targetNamedBy } from "../../playbook/targets.ts";
import { labelOf, placeholdersIn } from "../../playbook/template.ts";
import type { TestEntry } from "../../playbook/tests.ts";
import { parseAlerts } from "./alerts/parse.ts";
import { route } from "./alerts/route.ts";
import { dryDeps, type MonitorDeps } from "./deps.ts";
import { explainAlerts, takeAlerts } from "./handle-alerts.ts";
import { patrol, takeReadings } from "./patrol.ts";
import { subjectOf } from "./subject/subject.ts";
import { keep } from "./subject/views.ts";

export interface Rehearsal {
  name: string;
  /** The expectations that were not met, and the mistakes of the playbook that came to light. */
  failures: string[];
  /** What people would have been told. */
  messages: { sinks: string[]; text: string }[];
  report?: Report;
}

/** Puts one of a playbook's `tests` through the code of a real patrol or alert. No command runs, and nothing is sent. */
export async function rehearse(
  whole: Playbook,
  name: string,
  place: Pick<RunContext, "env" | "cwd">,
): Promise<Rehearsal> {
  const test = whole.tests[name] as TestEntry;
  // The samples are of the alert's host, wherever the test is run.
  const machine = (test.alert && subjectOf(test.alert).host) ?? "this-host";
  const env = { ...place.env, AGENT_REACH_MACHINE: machine, ...test.env };
  const models = { absent: "a test asks no model" };
  const context = {
    ...createRunContext({ ...place, env, models, secrets: secretsIn([whole], env) }),
    samples: test.outputs,
  };
  const playbook = forSamples(whole, test);
  const target =
    playbook.targets.find((each) => each.target?.name === test.target) ??
    targetNamedBy(playbook, test.alert?.labels) ??
    (forEachTarget(playbook)[0] as Playbook);

  const notices: Notice[] = [];
  const tell = async (notice: Notice) => void notices.push(notice);
  const deps: MonitorDeps = {
    ...dryDeps({ github: () => Promise.reject(new UsageError("A test does not reach GitHub.")) }),
    outbox: { post: tell, release: (notice) => tell(notice).then(() => true), flush: async () => [] },
  };
  if (test.log !== undefined) return { name, ...(await rehearseLog(context, whole, test.log, test.expect)) };
  const report = test.alert
    ? await rehearseAlert(context, deps, playbook, test.alert)
    : await rehearsePatrol(context, deps, target, whole);
  if (typeof report === "string") return { name, failures: [report], messages: [] };

  const readings = await takeReadings(separateContext(context), target);
  const states = new Map(readings.map((reading) => [reading.name, reading]));
  const refused = report.commands.filter(({ status }) => status === "refused");
  const failures = [
    ...Object.entries(test.expect.checks).flatMap(([check, wanted]) => {
      const { state, reason } = states.get(check) ?? { state: "skipped", reason: "its command has no sample output" };
      return state === wanted ? [] : `${check} should be ${wanted}, but is ${state}${reason ? `: ${reason}` : "."}`;
    }),
    ...unmet(test.expect, report, notices[0]),
    ...refused.map((call) => `${call.name} would be refused. ${call.reason}`),
    ...(test.alert ? strayLabels(whole) : []),
  ];
  const messages = notices.map((notice) => ({
    sinks: sinksFor(whole, notice).map(kindOf),
    text: plainText(composeMessage([notice])),
  }));
  return { name, failures: [...new Set(failures)], messages, report };
}

/** A check with no sample is left out, and what needs it goes ahead. A first failure is news at any hour. */
function forSamples(playbook: Playbook, test: TestEntry): Playbook {
  const sampled = keep(playbook.checks, ({ call }) => Object.hasOwn(test.outputs, call));
  const checks = Object.entries(sampled).map(([name, check]) => [
    name,
    { ...check, needs: check.needs.filter((need) => Object.hasOwn(sampled, need)) },
  ]);
  return {
    ...playbook,
    checks: Object.fromEntries(checks),
    incidents: { ...playbook.incidents, open_after: 1, maintenance: [] },
    targets: playbook.targets.map((target) => forSamples(target, test)),
    consulted: playbook.consulted.map((other) => forSamples(other, test)),
  };
}

/** No history is looked up, so it gives no verdict. */
async function rehearseLog(context: RunContext, playbook: Playbook, log: string, expect: TestEntry["expect"]) {
  const { triageLog } = await import("../triage/triage-log.ts");
  const report = await triageLog(context, { source: textSource("log", context.redact(log)), tests: [], playbook });
  const messages = [{ sinks: ["github"], text: renderMarkdown(report) }];
  return { failures: unmet(expect, report), messages, report };
}

async function rehearsePatrol(
  context: RunContext,
  deps: MonitorDeps,
  sampled: Playbook,
  whole: Playbook,
): Promise<Report | string> {
  if (Object.keys(sampled.checks).length > 0) return patrol(context, deps, sampled);
  const called = [...new Set(Object.values(whole.checks).map(({ call }) => call))];
  if (called.length === 0)
    return "There is nothing to rehearse, as the playbook has no checks. Give it an alert or a log.";
  return `There is nothing to rehearse. Give it an alert, a log, or outputs for a command that its checks call: ${called.join(", ")}.`;
}

async function rehearseAlert(
  context: RunContext,
  deps: MonitorDeps,
  playbook: Playbook,
  alert: NonNullable<TestEntry["alert"]>,
): Promise<Report | string> {
  const body = { ...alert, startsAt: new Date().toISOString() };
  const parsed = parseAlerts(body, { source: "generic", redact: context.redact });
  if (parsed.kind !== "alerts") return `Its alert needs an alertname. ${parsed.reason}`;
  const [routed] = route(parsed.batch, [playbook], () => undefined);
  if (!routed?.playbook) return 'The playbook does not take this alert. Compare its labels with "on: alert:".';
  const taken = await takeAlerts(context, deps, playbook, { ...routed, receivedAt: Date.now() });
  return explainAlerts(context, deps, playbook, taken);
}

function unmet({ summary, severity, proposes }: TestEntry["expect"], report: Report, notice?: Notice): string[] {
  const said = report.findings[0]?.summary ?? "";
  const proposed = report.proposals.map(({ action }) => action);
  const listed = (actions: string[]) => actions.toSorted().join(", ") || "nothing";
  const shown = report.proposals.map(({ argv }) => ` (${commandLine(argv)})`).join("");
  return [
    summary !== undefined &&
      !said.includes(summary) &&
      `The summary should contain "${summary}", but ${said ? `is: ${said}` : "nothing is reported."}`,
    severity !== undefined &&
      severity !== notice?.severity &&
      `The severity should be ${severity}, but ${notice ? `is ${notice.severity}` : "nobody is told"}.`,
    proposes !== undefined &&
      listed(proposes) !== listed(proposed) &&
      `It should propose ${listed(proposes)}, but proposes ${listed(proposed)}${shown}.`,
  ].filter((failure) => failure !== false);
}

/** One alert may lack a label that another has. A label that none of the sample alerts has is most likely misspelt. */
function strayLabels({ tests, gather, checks, commands, actions }: Playbook): string[] {
  const given = [...new Set(Object.values(tests).flatMap(({ alert }) => Object.keys(alert?.labels ?? {})))];
  return Object.entries({ gather, checks, commands, actions }).flatMap(([section, entries]) =>
    Object.entries(entries).flatMap(([name, entry]) =>
      placeholdersIn(JSON.stringify(entry))
        .flatMap((placeholder) => labelOf(placeholder) ?? [])
        .filter((label) => !given.includes(label))
        .map(
          (label) =>
            `${section}.${name} uses alert.labels.${label}, which no test's alert has. ${suggest(label, given)}`,
        ),
    ),
  );
}
