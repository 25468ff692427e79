import * as z from "zod";
import { CATEGORIES } from "../core/report/report.ts";
import type { Role } from "../core/run/events.ts";

/** How an answer is asked for: in words, and as a schema for the servers that enforce one. */
export interface Form {
  text: string;
  schema(replyTokens: number): Record<string, unknown>;
}

/** What a key holds, and its type. The lengths stop a small model that would repeat itself for ever. */
type Field = [meaning: string, type: z.ZodType];

/** A reply limit this low is how a small model is set up. Any other gets room, since a server cuts text at the length. */
const SMALL_REPLY_TOKENS = 1000;
/** llama.cpp bounds the repetitions in a grammar. */
const MAX_LENGTH = 1999;

const LineNumber = z.int().min(1).max(99_999_999);
const Pointer = z.strictObject({ source: z.string().max(10), line: LineNumber, endLine: LineNumber });

const reasoning: Field = ["what the lines show, briefly", z.string().max(300)];
const evidence: Field = [
  'a list of the lines that show it, each an object with "source" (an id such as "s1"), "line" and "endLine"',
  z.array(Pointer).max(3),
];
const cause: Field = [
  "the cause in one or two sentences, with the names and values from those lines",
  z.string().max(800),
];
const Steps = z.array(z.string().max(200)).max(2);

const oneOf = (choices: readonly string[]): Field => [`one of ${choices.join(", ")}`, z.enum(choices)];

const TRIAGE: Record<string, Field> = {
  reasoning,
  evidence,
  summary: cause,
  category: oneOf(CATEGORIES),
  nextSteps: ["a list that starts with the most useful thing to do", Steps],
};

const SEVERAL_FINDINGS = formOf({
  ...TRIAGE,
  others: [
    'a list with an object for each further finding: its number as "finding", and its own "evidence", "summary" and "nextSteps"',
    z
      .array(
        z.strictObject({ finding: z.int().min(2).max(9), evidence: evidence[1], summary: cause[1], nextSteps: Steps }),
      )
      .max(4),
  ],
  echoes: [
    "a list of the numbers of findings that are no failure of their own, being harmless or only a result of another; usually empty",
    z.array(z.int().min(1).max(9)).max(4),
  ],
});

export function formFor({ role, findings = 1 }: { role: Role; findings?: number }): Form {
  return findings > 1 ? SEVERAL_FINDINGS : FORMS[role];
}

const FORMS: Record<Role, Form> = {
  triage: formOf(TRIAGE),
  incident: formOf({
    reasoning,
    evidence,
    summary: cause,
    category: oneOf(CATEGORIES.filter((category) => !["test", "compile", "lint"].includes(category))),
    nextSteps: ["a list that starts with what would restore the service, or else confirm the cause", Steps],
  }),
  question: formOf({
    reasoning,
    evidence,
    summary: ["the whole answer, with the names and values from those lines", z.string().max(2000)],
    nextSteps: ["a list of what to do, which is empty if nothing needs doing", Steps],
  }),
  expert: formOf({
    reasoning,
    evidence,
    summary: ["the answer, with every name and value that the one who asked will need", z.string().max(1500)],
  }),
  fix: formOf({
    evidence,
    summary: ["the cause in one to three sentences, with its file and the names involved", z.string().max(800)],
    change: ["what the whole patch does, earlier rounds included, for its reviewer; or empty", z.string().max(800)],
    noticed: ["another fault that you saw and left alone, with its file; usually empty", z.string().max(400)],
    status: [
      '"fixed" if your edits are made, or "cannot_fix" if no edit that you may make would remove the cause',
      z.enum(["fixed", "cannot_fix"]),
    ],
    nextSteps: ['with "cannot_fix", a list of what a person should do; otherwise empty', Steps],
  }),
};

/** It has no blanks to fill in, which a small model copies into its answer. */
function formOf(fields: Record<string, Field>): Form {
  const entries = Object.entries(fields);
  const keys = entries.map(([key, [meaning]]) => `- "${key}": ${meaning}`);
  return {
    text: ["Answer with one JSON object, on one line, that has these keys:", ...keys].join("\n"),
    schema: (replyTokens) =>
      z.toJSONSchema(z.strictObject(Object.fromEntries(entries.map(([key, [, type]]) => [key, type]))), {
        override({ jsonSchema }) {
          if (replyTokens <= SMALL_REPLY_TOKENS) return;
          const { maxLength, maxItems } = jsonSchema;
          if (maxLength) jsonSchema.maxLength = Math.max(maxLength, Math.min(4 * maxLength, MAX_LENGTH));
          if (maxItems) jsonSchema.maxItems = 2 * maxItems;
        },
      }),
  };
}
