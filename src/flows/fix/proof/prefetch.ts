import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import * as z from "zod";
import type { Failure } from "../../../logs/failure.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { type CheckRun, hasFailed, readSteps } from "./check.ts";

/** What the system says in the sandbox, and what npm, pnpm, pip, uv and Cargo say when they are told that they are offline. */
const NO_NETWORK =
  /Could not resolve host|failure in name resolution|UnknownHost|Unknown host|EAI_AGAIN|network is unreachable|dial tcp: lookup|ENOTCACHED|ERR_PNPM_NO_OFFLINE|\(from versions: none\)|network (?:was|connectivity is) disabled|--offline was specified/i;

const Pyproject = z.object({ "build-system": z.object({ requires: z.array(z.string()) }) });

/**
 * Lets a check that fetches as it runs, as tox and Go do, fetch once. Only the commit's own code has the network for
 * that, and every run with a patch works from what it downloaded. Gives that run, if there was one.
 */
export async function prefetch(workspace: Workspace): Promise<CheckRun | undefined> {
  const { recipe } = workspace;
  if (!recipe.prefetch || recipe.network) return undefined;
  const backends = await buildBackendsOf(workspace);
  return workspace.keepingHome(async (copy) => {
    if ((await copy.setUp()).some(hasFailed)) return undefined;
    const steps = await copy.run("prefetch", { keepGoing: true });
    // Pip fetches these anew each time that it builds the project.
    const download = ["sh", "-c", 'python3 -m pip download --quiet --dest "$HOME" -- "$@"', "sh", ...backends];
    if (backends.length > 0) await copy.run("prefetch", { steps: [download] });
    return readSteps(steps.map((step) => ({ ...step, stage: "verify" })));
  });
}

/** Whether the check fails offline for the reasons that it has with the network. If not, no patch could pass it here. */
export function failsAlikeOffline(online: CheckRun, offline: CheckRun, mayStay: Failure[]): boolean {
  const known = ({ failures }: CheckRun) => failures.filter(({ tool, isGuess }) => tool && !isGuess);
  const isIn = (run: CheckRun) => (failure: Failure) =>
    run.failures.some(({ identity }) => identity === failure.identity);
  return (
    online.state !== "passed" &&
    known(offline).every((failure) => mayStay.includes(failure) || isIn(online)(failure)) &&
    (known(online).length === 0 || known(online).some(isIn(offline)))
  );
}

/** A build that gets further with a patch may want a download that the prefetch never came to. */
export function wantsNetwork(before: CheckRun, after: CheckRun): boolean {
  const complaintsIn = ({ lines }: CheckRun) => lines.filter(({ text }) => NO_NETWORK.test(text)).length;
  return complaintsIn(after) > complaintsIn(before);
}

async function buildBackendsOf({ snapshot, recipe }: Workspace): Promise<string[]> {
  const read = (name: string) => snapshot.read(posix.join(recipe.cwd, name));
  const manifest = await read("pyproject.toml");
  try {
    return Pyproject.parse(parseToml(manifest?.text ?? ""))["build-system"].requires;
  } catch {
    return manifest || (await read("setup.py")) ? ["setuptools", "wheel"] : [];
  }
}
