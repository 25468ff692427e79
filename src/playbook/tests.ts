import * as z from "zod";
import { Severity } from "../core/severity.ts";

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const Texts = z.record(z.string(), Text);

const Sample = z.strictObject({
  with: Texts.default({}).describe("It answers only calls that have these values"),
  stdout: Text.default(""),
  stderr: Text.default(""),
  exit_code: z.int().min(0).max(255).default(0),
});

const Samples = z.union([
  Text.transform((stdout) => [Sample.parse({ stdout })]),
  Sample.transform((sample) => [sample]),
  z.array(Sample),
]);

export const TestEntry = z.strictObject({
  outputs: z.record(z.string(), Samples).default({}).describe("What each command prints. Nothing is run"),
  alert: z
    .union([
      z.strictObject({ labels: Texts, annotations: Texts.default({}) }),
      Texts.transform((labels) => ({ labels, annotations: {} })),
    ])
    .optional()
    .describe("Its labels, or `labels` and `annotations`. With neither it nor `log`, a patrol is rehearsed"),
  log: z.string().optional().describe("A failed job's log. With it, triage is rehearsed"),
  target: z.string().optional().describe("Of a patrol. Default: the first"),
  env: Texts.default({}).describe("Variables that the playbook uses"),
  expect: z
    .strictObject({
      checks: z.record(z.string(), z.enum(["healthy", "failing", "unknown", "skipped"])).default({}),
      summary: z.string().optional().describe("Words that the summary must contain"),
      severity: Severity.optional(),
      proposes: z
        .union([z.string().transform((action) => [action]), z.array(z.string())])
        .optional()
        .describe("The actions that are proposed; [] for none"),
    })
    .prefault({}),
});
export type TestEntry = z.infer<typeof TestEntry>;
