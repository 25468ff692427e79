import { posix } from "node:path";
import * as z from "zod";
import { oneLine } from "../../../core/report/inert.ts";
import { type Contexts, fill, fillAll, holds } from "../../../flows/fix/workflows/expressions.ts";
import { parseAs, Step } from "../../../flows/fix/workflows/workflow.ts";
import { type Effect, effectOf, hasNoEffect, Obstacle } from "./actions.ts";
import type { Checkout } from "./checkout.ts";

/** A `run:` step with its expressions filled in, or what stands for an action. */
export interface CarriedStep extends Effect {
  isOfAction?: boolean;
  shell?: string;
  /** The step's own. An action's `env` is for all steps. */
  ownEnv?: Record<string, string>;
}

interface Scope {
  checkout: Checkout;
  contexts: Contexts & { env: Record<string, string> };
  defaults?: Pick<Step, "shell" | "working-directory">;
  /** How many composite actions this lies within. */
  depth?: number;
}

const MAX_DEPTH = 3;
const CompositeAction = z.object({
  inputs: z.record(z.string(), z.object({ default: z.coerce.string().optional() })).default({}),
  runs: z.object({ using: z.literal("composite"), steps: z.array(Step) }),
});

/** What a script may do that the sandbox cannot, or must not. */
const OBSTACLES: [RegExp, string][] = [
  [/(?:^|[\s;&|(])(?:docker|docker-compose|podman)\s/, "needs Docker"],
  [/(?:^|[\s;&|(])(?:sudo|apt|apt-get|brew|rustup)\s|\buv pip .{0,500}--system\b/, "changes the machine"],
  [/\$\{?(?:GITHUB|RUNNER)_/, "needs the runner's variables"],
  [
    /(?:^|[\s;&|(])(?:gh|git push|twine upload)\s|[\s:/](?:publish|deploy|semantic-release)\b(?![\w.-])/,
    "may publish something",
  ],
];

/** Every step that would run, in order. Throws an Obstacle or an UnknownValue at the first that cannot be carried over. */
export function carrySteps(steps: Step[], scope: Scope): CarriedStep[] {
  const { contexts } = scope;
  const running = steps.filter((step) => !hasNoEffect(step.uses ?? "") && holds(step.if ?? "true", contexts));
  const mayFail = (step: Step) => holds(step["continue-on-error"] ?? "false", contexts);
  // Steps that may fail and that nothing follows have no part in the job's result.
  const counting = running.slice(0, running.findLastIndex((step) => !mayFail(step)) + 1);
  return counting.flatMap((step) => {
    if (mayFail(step)) throw new Obstacle("goes on after a step that may fail");
    return step.uses ? carryAction(step.uses, step, scope) : [carryScript(step, scope)];
  });
}

function carryScript(step: Step, { contexts: outer, defaults }: Scope): CarriedStep {
  const ownEnv = fillAll(step.env, outer);
  const contexts = { ...outer, env: { ...outer.env, ...ownEnv } };
  const { shell, "working-directory": folder = "." } = { ...defaults, ...step };
  const script = fill(step.run ?? "", contexts).trim();
  if (shell && !/^(?:ba)?sh$/.test(shell)) throw new Obstacle(`has a step that runs in ${shell}`);
  for (const line of script.split("\n").filter((text) => !/^\s*#/.test(text))) {
    const [, why] = OBSTACLES.find(([pattern]) => pattern.test(line)) ?? [];
    if (why) throw new Obstacle(`${why} (\`${oneLine(line, 60)}\`)`);
  }
  const inside = posix.join(fill(folder.replace(/^\$\{\{\s*github\.workspace\s*\}\}/, "."), contexts), ".");
  if (/^(?:\.\.|\/)/.test(inside)) throw new Obstacle(`works outside the repository, in ${inside}`);
  return { script, shell, ownEnv, folder: inside };
}

function carryAction(uses: string, step: Step, scope: Scope): CarriedStep[] {
  const { checkout, contexts, depth = 0 } = scope;
  if (!uses.startsWith("./")) {
    // A token only lifts a rate limit here, and a pull request's head is the commit that a fix starts from.
    const given = Object.entries(step.with).filter(
      ([name, value]) =>
        !/token$/.test(name) &&
        !/^\$\{\{\s*github\.(?:head_ref|sha|event\.pull_request\.head\.\w+)\s*\}\}$/.test(value),
    );
    return [{ ...effectOf(uses, () => fillAll(Object.fromEntries(given), contexts), checkout), isOfAction: true }];
  }
  const text = checkout.text(posix.join(uses, "action.yml")) || checkout.text(posix.join(uses, "action.yaml"));
  const action = depth < MAX_DEPTH ? parseAs(CompositeAction, text) : undefined;
  if (!action) throw new Obstacle(`uses the action ${uses}, which is more than a list of steps`);
  const usual = Object.fromEntries(Object.entries(action.inputs).map(([name, input]) => [name, input.default ?? ""]));
  const inputs = fillAll({ ...usual, ...step.with }, contexts);
  const env = fillAll(step.env, contexts);
  const inner = { checkout, contexts: { ...contexts, inputs, env: { ...contexts.env, ...env } }, depth: depth + 1 };
  return carrySteps(action.runs.steps, inner).map((one) => ({ ...one, ownEnv: { ...env, ...one.ownEnv } }));
}
