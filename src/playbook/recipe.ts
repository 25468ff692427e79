import { posix } from "node:path";
import type { Recipe } from "./playbook.ts";
import { type Complain, under } from "./problem.ts";
import { filesOfCheck, isLockFile, manifestKindOf, whyProtected } from "./protected-files.ts";
import type { RecipeEntry } from "./schema.ts";
import { splitRun } from "./split-run.ts";

export function buildRecipe(name: string, entry: RecipeEntry, complain: Complain): Recipe {
  const steps = (key: "setup" | "lock" | "fixers" | "verify") =>
    entry[key].map(({ run }, index) => splitRun(run, under(complain, key, index, "run")));
  const services = entry.services.map((service, index) =>
    "run" in service ? { ...service, run: splitRun(service.run, under(complain, "services", index, "run")) } : service,
  );
  if (entry.lock.length > 0 && !entry.dependencies)
    complain(["lock"], "lock runs only with `dependencies: true`. Add that, or remove lock.");
  if (entry.network && entry.services.length > 0)
    complain(
      ["network"],
      "services listen on the sandbox's own loopback, which a check with the network lacks. Remove one.",
    );
  return {
    ...entry,
    name,
    services,
    setup: steps("setup"),
    lock: steps("lock"),
    fixers: steps("fixers"),
    verify: steps("verify"),
  };
}

/** An entry of `paths` that can have no effect leads its author to expect patches that never come. */
export function checkPaths({ paths, cwd, setup, fixers, verify, dependencies }: Recipe, complain: Complain): void {
  const checkFiles = filesOfCheck([...setup, ...fixers, ...verify], cwd, []);
  for (const [index, glob] of paths.entries()) {
    const path = posix.normalize(glob.replace(/\/$/, "/**"));
    const why = glob.startsWith("!") ? undefined : whyProtected(path, checkFiles);
    if (!why || (dependencies && (manifestKindOf(path) || isLockFile(path)))) continue;
    const otherWay = manifestKindOf(path)
      ? " To let a patch edit its dependency entries, set `dependencies: true`."
      : "";
    complain(["paths", index], `${glob} ${why}, so no patch may ever change it. Remove it from paths.${otherWay}`);
  }
}
