import { parse } from "yaml";
import * as z from "zod";
import { type PlaybookFiles, yamlFilesIn } from "../../../playbook/files.ts";

const FOLDER = ".github/workflows";

const Text = z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => String(value ?? ""));
const Texts = z
  .record(z.string(), Text)
  .nullish()
  .transform((values) => values ?? {});
const List = z.union([Text.transform((one) => [one]), z.array(Text)]).optional();
const RunSettings = z.object({ shell: z.string().optional(), "working-directory": z.string().optional() });
const Defaults = z.object({ run: RunSettings.optional() }).optional();

export const Step = RunSettings.extend({
  run: Text.optional(),
  uses: z.string().optional(),
  with: Texts,
  env: Texts,
  if: Text.optional(),
  "continue-on-error": Text.optional(),
});
export type Step = z.infer<typeof Step>;

const Job = z.object({
  name: Text.optional(),
  if: Text.optional(),
  uses: z.string().optional(),
  "runs-on": z.unknown().optional(),
  container: z.unknown().optional(),
  services: z.unknown().optional(),
  environment: z.unknown().optional(),
  strategy: z.object({ matrix: z.unknown().optional() }).optional(),
  env: Texts,
  defaults: Defaults,
  steps: z.array(Step).default([]),
});
export type Job = z.infer<typeof Job>;

const Filters = z
  .object({
    types: List,
    branches: List,
    "branches-ignore": List,
    tags: List,
    "tags-ignore": List,
    paths: List,
    "paths-ignore": List,
  })
  .catch({});
export type Filters = z.infer<typeof Filters>;

const WorkflowFile = z.object({
  name: Text.optional(),
  on: z.preprocess(
    (on) =>
      typeof on === "string" || Array.isArray(on) ? Object.fromEntries([on].flat().map((event) => [event, {}])) : on,
    z.record(z.string(), Filters),
  ),
  env: Texts,
  defaults: Defaults,
  jobs: z.record(z.string(), Job),
});

/** A workflow with no name of its own is known by its path. */
export type Workflow = z.infer<typeof WorkflowFile> & { name: string; path: string };

export async function readWorkflows(files: PlaybookFiles): Promise<{ workflows: Workflow[]; unreadable: string[] }> {
  const workflows: Workflow[] = [];
  const unreadable: string[] = [];
  for (const path of await yamlFilesIn(files, FOLDER)) {
    const workflow = parseAs(WorkflowFile, await files.read(path));
    if (workflow) workflows.push({ ...workflow, path, name: workflow.name ?? path });
    else unreadable.push(path);
  }
  return { workflows, unreadable };
}

/** Undefined for a file that is missing, is no YAML or has another form. */
export function parseAs<T>(schema: z.ZodType<T>, text: string | undefined): T | undefined {
  try {
    return schema.parse(parse(text ?? "", { logLevel: "error" }));
  } catch {
    return undefined;
  }
}
