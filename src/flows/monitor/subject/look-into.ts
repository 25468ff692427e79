import type { Alert } from "../../../core/alert.ts";
import type { RunContext } from "../../../core/run/context.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { type Clue, type Inquiry, inquire, type Taken } from "./clues.ts";
import { namesIn, subjectOf } from "./subject.ts";
import { viewsOf } from "./views.ts";

/** What was found for one alert. */
export interface Look {
  clues: Clue[];
  /** Of the things that it is about, the most exact first. */
  names: string[];
  own: Inquiry;
  /** Those that had something to run. */
  consulted: Inquiry[];
}

/** Asks the alert's playbook, and each that it consults. */
export async function lookInto(context: RunContext, playbook: Playbook, alert: Alert, taken: Taken): Promise<Look> {
  const subject = subjectOf(alert);
  const views = viewsOf(playbook, alert, subject, context.env);
  const [own, ...others] = (await Promise.all(
    views.map((view) => inquire(context, view, { alert, subject, taken })),
  )) as [Inquiry, ...Inquiry[]];
  if (playbook.targets.length > 0 && !own.playbook.target && entriesIn(own.playbook) < entriesIn(playbook)) {
    const why = `no label of the alert names one of ${playbook.name}'s targets`;
    const what = entriesIn(own.playbook) > 0 ? "Nothing was gathered from a target" : "Nothing was gathered";
    // Its targets may be there for the playbooks that it consults, and most alerts are not about a host.
    if (playbook.consulted.length === 0) context.warnings.add(`${what}, since ${why}.`);
  }
  const consulted = others.filter((other) => entriesIn(other.playbook) > 0);
  const names = [subject.object?.name, subject.mount, subject.unit, ...namesIn(alert.labels)];
  return {
    clues: [...consulted, own].flatMap(({ clues }) => clues),
    names: names.filter((name) => name !== undefined),
    own,
    consulted,
  };
}

/** The playbook that explains the alerts. It has the rules of those that were consulted, and the first alert's commands. */
export function playbookFor(whole: Playbook, looks: Look[]): Playbook {
  const [first] = looks;
  // A playbook of many targets leaves the model free to look at any of them.
  if (!first || (whole.targets.length > 0 && whole.consulted.length === 0)) return whole;
  const { playbook: own } = first.own;
  const consulted = new Map(looks.flatMap((look) => look.consulted).map(({ playbook }) => [playbook.file, playbook]));
  // Only the playbook that took the alert may propose an action.
  const rules = [...consulted.values()].flatMap(({ known }) => known.map(({ propose: _, ...rule }) => rule));
  const helpers = first.consulted.map(({ playbook }) => playbook);
  return {
    ...own,
    known: [...own.known, ...rules],
    commands: Object.assign({}, ...helpers.map(({ commands }) => commands), own.commands),
    instructions: [own, ...helpers].map(({ instructions }) => instructions).join(""),
  };
}

function entriesIn({ checks, gather }: Playbook): number {
  return Object.keys(checks).length + Object.keys(gather).length;
}
