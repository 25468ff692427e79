import { UsageError } from "../../core/errors.ts";
import { textPromptSource } from "../../core/evidence/prompt-source.ts";
import { planAction } from "../../core/plan.ts";
import type { Report } from "../../core/report/report.ts";
import type { RunContext } from "../../core/run/context.ts";
import { ask } from "../../flows/ask/ask.ts";
import { offer, recordAnswer } from "../../flows/incidents/handling.ts";
import { withinDailyLimit } from "../../flows/monitor/examine.ts";
import { targetOf } from "../../flows/monitor/patrol-identity.ts";
import { minuteOf } from "../../notify/facts.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { withRunbooks } from "../../playbook/runbooks.ts";
import type { Store } from "../database/store.ts";
import { annotateIncident, handleIncident } from "../handle-incident.ts";
import { executorOf } from "../monitor-deps.ts";
import { detailOf, type IncidentDetail } from "./details.ts";
import { incidentMarkdown } from "./markdown.ts";
import { entryLine } from "./wording.ts";

const INCIDENT_CHARS = 12_000;
const MAX_EARLIER = 3;
const EARLIER_CHARS = 2000;

export interface IncidentQuestion {
  /** The id of an opening. */
  id: string;
  request: string;
  by: string;
  runId: string;
}

/** Answers with the incident, its history and its playbook's commands at hand. The timeline and the sinks get the answer. */
export async function askAboutIncident(
  context: RunContext,
  store: Store,
  { playbook, experts }: { playbook: Playbook; experts: Playbook[] },
  { id, request, by, runId }: IncidentQuestion,
): Promise<Report> {
  const [opening, detail] = await Promise.all([store.incidents.opening(id), detailOf(store, id)]);
  if (!opening || !detail) throw new UsageError("Its incident is gone.");
  const limited = await withinDailyLimit(targetOf(playbook, opening) ?? playbook, store.tokens.today);
  if (typeof limited === "string") throw new UsageError(`No answer: ${limited}.`);
  const text = `The time is ${minuteOf(Date.now())}.\n${incidentMarkdown(detail, { isPlain: true, zone: "UTC" })}`;
  const earlier = await Promise.all(detail.earlier.slice(0, MAX_EARLIER).map((one) => detailOf(store, one.id)));
  const sources = [
    textPromptSource("the incident", text, { maxChars: INCIDENT_CHARS }),
    ...earlier.flatMap((one) => (one ? accountOf(one) : [])),
  ];
  const isFailing = (check: string) => Object.values(opening.members).some(({ source }) => source === check);
  const informed = withRunbooks(limited, isFailing, context.redact);
  const report = await ask(context, { request, playbook: informed, playbooks: experts, sources });

  await annotateIncident(store, opening, (current) => recordAnswer(current, report, { by, runId }));
  const proposal = report.proposals.find((one) => one.playbook === opening.playbook);
  const plan = proposal && planAction({ ...proposal, reason: "See the answer above." }, await executorOf(store));
  if (plan) await handleIncident(store, opening, (current) => offer(current, plan, { by: "The model" }));
  return report;
}

/** What it was, and what people wrote and did about it. */
function accountOf({ since, title, summary, timeline }: IncidentDetail) {
  const entries = timeline.filter(({ type }) => type !== "message");
  const lines = entries.map((entry) => `${minuteOf(entry.at)}, ${entryLine(entry)}`);
  const text = [title, summary, ...lines].filter(Boolean).join("\n");
  return textPromptSource(`its occurrence of ${minuteOf(since)}`, text, { maxChars: EARLIER_CHARS });
}
