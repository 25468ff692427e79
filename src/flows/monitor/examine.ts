import { commandTools, proposalTool } from "../../agent/command-tools.ts";
import type { Explained } from "../../agent/explain.ts";
import { explainFinding } from "../../agent/explain-finding.ts";
import type { PromptSource } from "../../core/evidence/prompt-source.ts";
import type { Line } from "../../core/evidence/source.ts";
import type { Finding, Quote } from "../../core/report/report.ts";
import type { RunContext } from "../../core/run/context.ts";
import { minuteOf } from "../../notify/facts.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { withRunbooks } from "../../playbook/runbooks.ts";
import type { IncidentRecord } from "../incidents/record.ts";
import type { MonitorDeps } from "./deps.ts";

/** What code has found out, before any model sees it. */
export interface GatheredEvidence {
  finding: Finding;
  task: string;
  sources: PromptSource[];
  /** The lines that bear only on an older or another failure. A rule that matched one would give its excuse to this one. */
  isOld?(source: string, line: Line): boolean;
  /** Series to draw on the incident's page. */
  values?: IncidentRecord["values"];
  /** Of the alert, for slots that are pinned to one. */
  labels?: Record<string, string>;
  /** The checks that fail, whose runbooks the model is given. */
  failing: string[];
  /** For an alert: the playbook with the commands and rules that concern it, those of consulted playbooks among them. */
  playbook?: Playbook;
  /** Lines on the other incidents that are open. They are read only if a model is asked. */
  around?(): Promise<string[]>;
  /** Completes a rule's summary, which was matched in `source`, with what the rule cannot know. */
  complete?(summary: string, source: string): string;
}

/** Explains a failure by one of the playbook's `known` rules, or else by the model, within today's tokens. */
export async function examine(
  context: RunContext,
  deps: MonitorDeps,
  own: Playbook,
  found: GatheredEvidence,
): Promise<Explained> {
  const { finding, sources, labels, isOld, failing, playbook = own, complete = (summary) => summary } = found;
  const facts = finding.facts?.flatMap(({ text, links }) => (links ? [] : text)) ?? [];
  const explained = await explainFinding(context, finding, {
    playbooks: [playbook],
    async *evidence() {
      for (const { source } of sources) {
        for await (const lines of source.read())
          yield { source, lines: lines.filter((line) => !isOld?.(source.name, line)) };
      }
    },
    async onRule({ propose, summary }) {
      const action = propose && playbook.actions[propose.action];
      if (!action) return;
      const before = context.proposals.length;
      const { note } = await proposalTool(context, playbook, action, labels).run({ ...propose.with, _reason: summary });
      if (context.proposals.length === before) context.warnings.add(`${action.name} was not proposed. ${note}`);
    },
    async brief() {
      const informed = withRunbooks(playbook, (check) => failing.includes(check), context.redact);
      const limited = await withinDailyLimit(informed, deps.tokensToday);
      if (typeof limited === "string") return limited;
      const around = (await found.around?.()) ?? [];
      const task = [`The time is ${minuteOf(Date.now())}.`, ...facts, ...around, found.task].join("\n");
      const tools = await commandTools(context, playbook, { labels });
      return { role: "incident", playbook: limited, subject: finding.subject, task, sources, tools };
    },
  });
  const [matched] = explained.finding.evidence;
  if (explained.finding.explainedBy !== "known" || !matched) return explained;
  const summary = complete(explained.finding.summary, matched.source);
  return { finding: { ...explained.finding, summary, evidence: withMatch(finding.evidence, matched) } };
}

/** A rule quotes the line that it matched, which seldom names the culprit, so what was gathered stays. */
function withMatch(gathered: Quote[], matched: Quote): Quote[] {
  const around = gathered.slice(0, 2).find(({ text }) => text.includes(matched.text));
  if (!around)
    return [{ ...matched, matchedLine: matched.line }, ...gathered.filter(({ text }) => text !== matched.text)];
  const matchedLine = around.line + around.text.slice(0, around.text.indexOf(matched.text)).split("\n").length - 1;
  return gathered.map((quote) => (quote === around ? { ...quote, matchedLine } : quote));
}

/** The playbook with no more tokens than today has left, or the words that complete "No explanation: …". */
export async function withinDailyLimit(
  playbook: Playbook,
  spent: MonitorDeps["tokensToday"],
): Promise<Playbook | string> {
  const { limits } = playbook;
  if (limits.daily_tokens === undefined) return playbook;
  const left = limits.daily_tokens - (await spent(playbook.name));
  if (left <= 0) return `the daily limit of ${limits.daily_tokens.toLocaleString("en-US")} tokens is used up`;
  return { ...playbook, limits: { ...limits, tokens: Math.min(limits.tokens, left) } };
}
