import * as z from "zod";
import { checkoutRepositories, openRepository } from "../../flows/triage/on-demand/repository.ts";
import { listFlakyTests } from "../../flows/triage/publish/flaky-list.ts";
import type { McpTool } from "./tool.ts";

const MAX_LISTED = 30;

const Input = z.strictObject({
  repository: z
    .string()
    .regex(/^[\w.-]+\/[\w.-]+$/)
    .optional()
    .describe("owner/name. Default: that of this checkout"),
  text: z.string().max(500).optional().describe("List only the tests whose name contains this"),
});

const Output = z.object({
  tests: z.array(
    z.object({
      test: z.string(),
      error: z.string().describe("Only this error is known to be flaky"),
      workflow: z.string(),
      count: z.number(),
      rate: z.number().describe("Percent of the workflow's recent runs"),
      lastSeen: z.string(),
    }),
  ),
  total: z.number(),
  note: z.string().optional(),
});

export const flakyTestsTool: McpTool<z.infer<typeof Input>> = {
  name: "flaky_tests",
  description: "List the tests that have failed and then passed with no change to the code, the worst first.",
  input: Input,
  output: Output,
  async run(context, { repository, text = "" }): Promise<z.infer<typeof Output>> {
    const name = repository ?? (await checkoutRepositories(context)).base;
    const all = await listFlakyTests((await openRepository(context, name, { readOnly: true })).github);
    const found = all.filter(({ test }) => test.toLowerCase().includes(text.toLowerCase()));
    return {
      tests: found.slice(0, MAX_LISTED).map(({ test, error, workflow, count, rate, lastSeenAt }) => ({
        test,
        error,
        workflow,
        count,
        rate,
        lastSeen: new Date(lastSeenAt).toISOString(),
      })),
      total: found.length,
      note: all.length > 0 ? undefined : `Agent-Reach's Action has recorded none in ${name}, or does not run there.`,
    };
  },
};
