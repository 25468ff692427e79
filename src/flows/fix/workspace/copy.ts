import { existsSync, realpathSync } from "node:fs";
import { delimiter, join } from "node:path";
import { UsageError } from "../../../core/errors.ts";
import { isInside } from "../../../core/places.ts";
import { announce, noteCommand, type RunContext } from "../../../core/run/context.ts";
import type { Playbook, Recipe } from "../../../playbook/playbook.ts";
import { GIT_LIMITS, type Git, outputOf } from "../../../tools/git.ts";
import { notFound, type ProcessOptions, type ProcessResult, runProcess } from "../../../tools/process.ts";
import { searchPath } from "../../../tools/programs.ts";
import { sandboxed } from "../../../tools/sandbox/sandbox.ts";
import { stepEnvironment } from "./environment.ts";
import { launcherOf, SERVICE_FAILED } from "./services.ts";

type Stage = "setup" | "prefetch" | "lock" | "fixers" | "verify";

export interface StepResult extends ProcessResult {
  stage: Stage;
  argv: string[];
}

/** A throwaway checkout with a home of its own. All that runs in it runs in the sandbox. */
export interface Copy {
  /** Gives the steps that it ran, which are none in a copy that came set up. */
  setUp(): Promise<StepResult[]>;
  /** Runs a stage's steps, or `steps` in their place, up to the first that fails; with `keepGoing`, all of them. */
  run(stage: Exclude<Stage, "setup">, options?: RunOptions): Promise<StepResult[]>;
  /** What a command of our own prints in the recipe's folder, however it ends. */
  read(argv: string[]): Promise<string>;
  /** Also sandboxed: a step may have written settings under .git that make git run a program. */
  git: Git;
  /** How to read what the repository's own tools print. */
  matchers?: Playbook["matchers"];
}

export interface RunOptions {
  steps?: string[][];
  keepGoing?: boolean;
}

interface Folders {
  root: string;
  home: string;
  hidden: string[];
}

const MAX_OUTPUT_BYTES = 8 * 1024 * 1024;
/** Where installers put programs, from the home. */
const PROGRAM_FOLDERS = [".local/bin", "go/bin", ".cargo/bin"];
const NOBODY = 65534;

export function openCopy(context: RunContext, recipe: Recipe, { root, home, hidden }: Folders): Copy {
  const limits = { timeoutMs: recipe.timeout, maxBytes: MAX_OUTPUT_BYTES, redact: context.redact };

  async function start(argv: string[], stage: Stage | "git" | "read", options: Omit<ProcessOptions, "env">) {
    const network =
      ["setup", "prefetch", "lock"].includes(stage) || (recipe.network && (stage === "verify" || stage === "fixers"));
    const services = launcherOf(stage === "verify" ? recipe.services : [], context.env);
    const { env, reads } = stepEnvironment(context, recipe, { network, home });
    const installed = stage === "git" ? [] : PROGRAM_FOLDERS.map((folder) => join(home, folder));
    const PATH = [...installed, ...searchPath(env)].join(delimiter);
    const command = sandboxed(argv, {
      cwd: options.cwd,
      reads: [...reads, ...services.reads],
      writes: [root],
      hidden,
      home,
      network,
      env: context.env,
      launcher: services.argv,
      // Databases refuse to run as root.
      uid: recipe.services.length > 0 && process.getuid?.() === 0 ? NOBODY : undefined,
    });
    const { signal } = context;
    const result = await runProcess(command, { ...options, cwd: "/", env: { ...services.env, ...env, PATH }, signal });
    signal.throwIfAborted();
    return { ...result, ...whatWasMissing(argv, result) };
  }

  async function run(
    stage: Stage,
    { steps = recipe[stage === "prefetch" ? "verify" : stage], keepGoing }: RunOptions = {},
  ) {
    const results: StepResult[] = [];
    if (steps.length > 0) announce(context, `Running ${stage}`);
    for (const argv of steps) {
      const result = await start(argv, stage, { ...limits, cwd: workingFolder(root, recipe) });
      noteCommand(context, { name: stage, argv, ...result });
      // Paths read as the repository's own, and the same in every copy.
      const [stdout = "", stderr = ""] = [result.stdout, result.stderr].map((text) =>
        text.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, "").replaceAll(`${home}/`, "~/"),
      );
      results.push({ ...result, stdout, stderr, stage, argv });
      if (result.status !== "ok" && !keepGoing) break;
    }
    return results;
  }

  return {
    setUp: () => run("setup"),
    run,
    read: async (argv) => (await start(argv, "read", { ...limits, cwd: workingFolder(root, recipe) })).stdout,
    git: async (args, input) =>
      outputOf(args, await start(["git", ...args], "git", { ...GIT_LIMITS, cwd: root, input, isVerbatim: true })),
  };
}

/** A step whose program or service is not there has said nothing of the code. */
function whatWasMissing([program = ""]: string[], { exitCode, stderr }: ProcessResult): Partial<ProcessResult> {
  const isLaunchersComplaint =
    exitCode === 127 && stderr.startsWith("sh: ") && stderr.includes(` ${program}: not found`);
  if (stderr.startsWith("bwrap: execvp") || isLaunchersComplaint) return notFound(program);
  const service = exitCode === 125 && SERVICE_FAILED.exec(stderr)?.[1];
  return service ? { status: "not_found", reason: `The service ${service} did not start.` } : {};
}

/** Judged before each step: the sandbox shows its working folder, and a step could make that a link to anywhere. */
function workingFolder(root: string, { name, cwd }: Recipe): string {
  const folder = join(root, cwd);
  if (existsSync(folder) && isInside(realpathSync(folder), root)) return folder;
  throw new UsageError(`The cwd of recipe "${name}", ${cwd}, is not a folder of the repository.`);
}
