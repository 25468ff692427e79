import * as z from "zod";
import { VERDICTS } from "../../../core/report/report.ts";
import { Remembered, ShownRun } from "./remembered.ts";

/** A marker is a third longer than this, and the text is about as long again. */
const MAX_STATE_BYTES = 22_000;
const MAX_SECTIONS = 15;

const Result = z.object({
  status: z.enum(["failing", "green"]),
  /** Of the newest run that the comment has heard of. */
  order: z.number(),
  /** The last one that failed. */
  run: ShownRun,
  causes: z.array(Remembered),
});

/** What the comment says of one workflow. */
const Section = Result.extend({
  /** The pull request's head at the time. A merge queue's run has a commit of its own. */
  head: z.string(),
  base: z.string().default("the base"),
  /** Of all its failures, by verdict. `causes` may hold fewer. */
  tally: z.partialRecord(z.enum(VERDICTS), z.number()),
  /** The answer for this run, and what would settle it. Absent in comments of earlier releases. */
  merge: z.object({ answer: z.enum(["clear", "blocked", "unsure"]), doubts: z.array(z.string()) }).optional(),
  /** Markdown: what was not checked, and the cost. */
  ending: z.string().default(""),
  /** What the pull request changes in lock files and workflows, as sentences. */
  changed: z.array(z.string()).optional(),
  /** `skipped` names a job that had failed, and did not run then. */
  passed: z.object({ sha: z.string(), text: z.string(), url: z.string(), skipped: z.string().optional() }).optional(),
  /** The issues that tracked its inherited failures and have closed, by fingerprint. */
  repaired: z.record(z.string(), z.object({ number: z.number(), url: z.string() })).optional(),
});
export type Section = z.infer<typeof Section>;

const Current = z.object({
  version: z.literal(2),
  head: z.string(),
  sections: z.array(Section),
  /** The head's other workflows that have not passed. Absent where they could not be listed. */
  awaited: z.object({ running: z.array(z.string()), unjudged: z.array(z.string()) }).optional(),
  /** The labels that this repository's workflow answers. */
  labels: z.array(z.enum(["rerun", "fix"])).optional(),
});
export type PullState = z.infer<typeof Current>;

/** 0d5064e kept a comment for each workflow and playbook. */
export const PullState: z.ZodType<PullState> = z.union([
  Current,
  Result.transform((result): PullState => {
    const head = result.run.sha;
    const section = { ...result, head, base: "the base", tally: { unknown: result.causes.length }, ending: "" };
    return { version: 2, head, sections: [section] };
  }),
]);

/** A workflow can run for a push and for the pull request, and one may pass while the other fails. */
export function isOf({ run }: Section, other: Pick<ShownRun, "workflowId" | "event">): boolean {
  return run.workflowId === other.workflowId && (run.event ?? other.event) === (other.event ?? run.event);
}

/** The newest section for each workflow. */
export function merged(states: PullState[]): PullState | undefined {
  const all = states.flatMap(({ sections }) => sections).sort((a, b) => b.order - a.order);
  const sections = all.filter((section, at) => !all.slice(0, at).some((newer) => isOf(newer, section.run)));
  const head = states.length === 1 ? states[0]?.head : sections[0]?.head;
  return head === undefined ? undefined : { ...states[0], version: 2, head, sections };
}

/** Every run that fails at the pull request's head. One workflow may have two, with different answers. */
export function failingAtHead({ head, sections }: PullState): Section[] {
  return sections.filter((section) => section.status === "failing" && section.head === head);
}

/** Those that fail at the pull request's head, newest first, and each workflow once. */
export function failingIn(state: PullState): Section[] {
  const failing = failingAtHead(state);
  const keyOf = ({ run }: Section) => `${run.workflowId} ${run.event === "merge_group"}`;
  return failing
    .toSorted((a, b) => b.order - a.order)
    .filter((section, at, sorted) => sorted.findIndex((other) => keyOf(other) === keyOf(section)) === at);
}

/** The causes of several workflows in the order in which they are shown. */
export function entriesOf<Part extends Pick<Section, "run" | "causes">>(sections: Part[]) {
  const rank = ({ shown }: Remembered) => VERDICTS.indexOf(shown?.verdict ?? "unknown");
  return sections
    .toSorted((a, b) => a.run.workflowId - b.run.workflowId)
    .flatMap((section) => section.causes.map((cause) => ({ cause, section })))
    .sort((a, b) => rank(a.cause) - rank(b.cause));
}

/** Drops what a reader needs least until it fits a marker: old sections' causes, then quotes, then later causes. */
export function fitted(given: PullState): PullState {
  const state = structuredClone({
    ...given,
    sections: given.sections.toSorted((a, b) => b.order - a.order).slice(0, MAX_SECTIONS),
  });
  const current = failingIn(state);
  const old = state.sections.filter((section) => !current.includes(section));
  const later = [4, 3, 2, 1, 0].flatMap((at) => current.toReversed().map((section) => ({ section, at })));
  const cuts = [
    ...old.toReversed().map((section) => () => section.causes.splice(0)),
    ...later.map(({ section, at }) => () => {
      const cause = section.causes[at];
      if (cause?.shown)
        cause.shown = { ...cause.shown, facts: [], evidence: at > 0 ? [] : cause.shown.evidence.slice(0, 1) };
    }),
    ...current.map((section) => () => Object.assign(section, { ending: "", changed: [] })),
    ...state.sections.toReversed().map((section) => () => section.merge?.doubts.splice(1)),
    ...later.slice(0, -1).map(
      ({ section, at }) =>
        () =>
          section.causes.splice(at),
    ),
  ];
  for (const cut of cuts) if (Buffer.byteLength(JSON.stringify(state)) > MAX_STATE_BYTES) cut();
  return state;
}
