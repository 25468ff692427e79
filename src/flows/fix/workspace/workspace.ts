import { mkdir, mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { announce, type RunContext } from "../../../core/run/context.ts";
import type { Playbook, Recipe } from "../../../playbook/playbook.ts";
import { runProcess } from "../../../tools/process.ts";
import { changesBetween, type Patch, renderDiff } from "../patch/patch.ts";
import { type Copy, openCopy } from "./copy.ts";
import { watchFiles } from "./setup-inputs.ts";
import type { Snapshot } from "./snapshot.ts";
import { removeFolder } from "./temporary.ts";

interface Parts {
  context: RunContext;
  recipe: Recipe;
  matchers?: Playbook["matchers"];
  snapshot: Snapshot;
  /** An empty folder of its own. */
  folder: string;
  /** Paths that no step may see, such as a person's checkout. */
  hidden: string[];
}

/** A copy as `setup` left it, before anything else ran. It lies where no sandbox sees it, and is only copied from. */
interface SavedSetup {
  folder: string;
  patch: Patch;
  /** The repository's files that `setup` read or changed. */
  inputs: Set<string>;
}

/** Whose setup a copy may start from. A proof takes only the commit's, which no patch has had a hand in. */
export type Reuse = "commit" | "any" | "none";

/** Makes the throwaway copies for one recipe, one at a time and in one place, since installed tools hold its path. */
export class Workspace {
  readonly context: RunContext;
  readonly recipe: Recipe;
  readonly snapshot: Snapshot;
  readonly #matchers: Parts["matchers"];
  readonly #folder: string;
  readonly #place: string;
  readonly #hidden: string[];
  readonly #saved: { commit?: SavedSetup; patched?: SavedSetup } = {};
  /** The home that every copy starts with, if it is not an empty one. */
  #home?: string;

  constructor({ context, recipe, matchers, snapshot, folder, hidden }: Parts) {
    this.context = context;
    this.recipe = recipe;
    this.snapshot = snapshot;
    this.#matchers = matchers;
    this.#folder = folder;
    this.#place = join(folder, "copy");
    this.#hidden = hidden;
  }

  async withCopy<T>(patch: Patch, use: (copy: Copy) => Promise<T>, reuse: Reuse = "commit"): Promise<T> {
    const [root, home] = [join(this.#place, "repository"), join(this.#place, "home")];
    const copy = {
      ...openCopy(this.context, this.recipe, { root, home, hidden: this.#hidden }),
      matchers: this.#matchers,
    };
    try {
      if (await this.#restore(copy, patch, reuse)) return await use({ ...copy, setUp: async () => [] });
      await removeFolder(this.#place);
      await mkdir(home, { recursive: true });
      if (this.#home) await this.#duplicate(this.#home, home);
      await this.snapshot.copyTo(root, patch);
      const slot = reuse === "none" ? undefined : patch.length === 0 ? "commit" : reuse === "any" && "patched";
      if (!slot || this.recipe.setup.length === 0) return await use(copy);
      return await use({ ...copy, setUp: () => this.#setUpAndSave(copy, root, patch, slot) });
    } finally {
      await removeFolder(this.#place);
    }
  }

  /** Gives `use` a copy with no patch. Later copies start with the home as it leaves it, and with nothing else of it. */
  keepingHome<T>(use: (copy: Copy) => Promise<T>): Promise<T> {
    return this.withCopy([], async (copy) => {
      const result = await use(copy);
      this.#home = join(this.#saved.commit?.folder ?? this.#folder, "home");
      await removeFolder(this.#home);
      await this.#duplicate(join(this.#place, "home"), this.#home);
      return result;
    });
  }

  async #setUpAndSave(copy: Copy, root: string, patch: Patch, slot: "commit" | "patched") {
    const touched = await watchFiles(root, [...this.snapshot.paths, ...patch.map(({ path }) => path)]);
    const steps = await copy.setUp();
    if (steps.some(({ status }) => status !== "ok")) return steps;
    const saved = { inputs: touched(), patch, folder: await mkdtemp(join(this.#folder, "setup-")) };
    const stale = this.#saved[slot];
    if (stale) await removeFolder(stale.folder);
    this.#saved[slot] = (await this.#duplicate(this.#place, saved.folder)) ? saved : undefined;
    return steps;
  }

  /** False when no saved setup would have come out the same with this patch. */
  async #restore(copy: Copy, patch: Patch, reuse: Reuse): Promise<boolean> {
    const { commit, patched } = this.#saved;
    const allowed = { none: [], commit: [commit], any: [commit, patched] }[reuse];
    const saved = allowed.find((candidate) => candidate && holdsFor(candidate, patch));
    if (!saved || !(await this.#duplicate(saved.folder, this.#place))) return false;
    const changes = changesBetween(saved.patch, patch);
    try {
      if (changes.length > 0) {
        await copy.git(["apply", "--cached", "--whitespace=nowarn"], renderDiff(changes));
        await copy.git(["checkout-index", "--force", "--index", "--", ...changes.map(({ path }) => path)]);
      }
    } catch {
      // Setup may have done anything to the repository. A new one is always right.
      return false;
    }
    announce(this.context, "Reusing setup, since no file that it read has changed");
    return true;
  }

  /** `cp -a` follows no link, and keeps the hard links and times that package managers rely on. */
  async #duplicate(from: string, to: string): Promise<boolean> {
    const { env, signal } = this.context;
    const options = { cwd: "/", env: { PATH: env.PATH }, signal, timeoutMs: this.recipe.timeout };
    return (await runProcess(["cp", "-a", "--", `${from}/.`, to], options)).status === "ok";
  }
}

/** That a file is there, or its mode, can be seen without reading it, so only a change of text can go unnoticed. */
function holdsFor({ patch: made, inputs }: SavedSetup, patch: Patch): boolean {
  return changesBetween(made, patch).every(
    ({ path, before, after }) => before && before.mode === after?.mode && !inputs.has(path),
  );
}
