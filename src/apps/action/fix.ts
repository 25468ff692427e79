import * as z from "zod";
import { messageOf, UsageError } from "../../core/errors.ts";
import type { PlanOf } from "../../core/plan.ts";
import { footerOf } from "../../core/report/phrases.ts";
import { buildReport } from "../../core/run/context.ts";
import { authorise } from "../../flows/approval/authorise.ts";
import { findFix } from "../../flows/fix/find-fix.ts";
import { packProveOutput, unpackProveOutput } from "../../flows/fix/prove-output.ts";
import { publishFix } from "../../flows/fix/publish.ts";
import { concludeFix } from "../../flows/fix/report.ts";
import { type FixResult, noFix } from "../../flows/fix/result.ts";
import { networkSettings } from "../../flows/fix/workspace/environment.ts";
import type { Origin } from "../../flows/fix/workspace/snapshot.ts";
import { defaultBranchFiles } from "../../github/playbook-files.ts";
import { loadCatalog } from "../../playbook/catalog.ts";
import type { Invocation, Result } from "./invocation.ts";

const GrantInput = z.object({ thread: z.int().positive(), key: z.string() });

/** The second job of a fix. It runs the repository's code, and writes nothing but its outputs. */
export async function onProve(invocation: Invocation): Promise<Result> {
  const { context, github } = invocation;
  const { thread, key } = grantOf(invocation);
  const decision = await authorise<"fix">(undefined, { via: "claim", for: "fix", github, thread, key });
  const plan = decision.kind === "granted" ? decision.plan : undefined;
  const result =
    decision.kind === "granted"
      ? await prove(invocation, decision.plan, thread).catch((error) =>
          noFix("failed", context.redact(messageOf(error))),
        )
      : noFix("refused", decision.reason);
  const report = buildReport(context, concludeFix(result));
  const proof = packProveOutput(result, { key, commit: plan?.sha ?? "", footer: footerOf(report) });
  return { report, outputs: { next: "publish", grant: invocation.input("grant"), proof } };
}

/** The third job. It has the token that writes, so it runs no code and asks no model. */
export async function onPublish(invocation: Invocation): Promise<Result> {
  const { context, github, dryRun } = invocation;
  const workflowToken = invocation.input("workflow-token");
  const report = await publishFix(context, {
    ...grantOf(invocation),
    github,
    dryRun,
    hasOtherToken: workflowToken !== "" && workflowToken !== context.env.GITHUB_TOKEN,
    proveOutput: unpackProveOutput(invocation.input("proof")),
    catalog: await loadCatalog(defaultBranchFiles(github)),
  });
  return { report, url: report.url };
}

function prove(invocation: Invocation, plan: PlanOf<"fix">, thread: number): Promise<FixResult> {
  const { context, github } = invocation;
  // The runner keeps the event, the outputs and any checkout's credentials in these.
  const hidden = [context.cwd, context.env.RUNNER_TEMP].filter((path) => path !== undefined);
  return findFix(context, { github, plan, thread, origin: originOf(invocation), hidden });
}

/** The token goes to git in variables, so that it is in no file and no argument list. */
function originOf({ context: { env }, github, payload }: Invocation): Origin {
  const { repository } = payload(z.object({ repository: z.object({ clone_url: z.url().optional() }).optional() }));
  const credential = Buffer.from(`x-access-token:${env.GITHUB_TOKEN}`).toString("base64");
  return {
    url: repository?.clone_url ?? `${env.GITHUB_SERVER_URL ?? "https://github.com"}/${github.fullName}.git`,
    env: {
      ...networkSettings(env),
      GIT_CONFIG_COUNT: "1",
      GIT_CONFIG_KEY_0: "http.extraHeader",
      GIT_CONFIG_VALUE_0: `Authorization: Basic ${credential}`,
    },
  };
}

function grantOf({ input }: Invocation): z.infer<typeof GrantInput> {
  try {
    return GrantInput.parse(JSON.parse(input("grant")));
  } catch {
    throw new UsageError("The grant input is missing or damaged. Set it to ${{ needs.respond.outputs.grant }}.");
  }
}
