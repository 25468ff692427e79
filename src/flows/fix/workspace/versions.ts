import { posix } from "node:path";
import { dependencyNames } from "../patch/manifests.ts";
import type { Copy } from "./copy.ts";
import type { Workspace } from "./workspace.ts";

const TOOLCHAINS: [RegExp, string[]][] = [
  [/\.[cm]?[jt]sx?$/, ["node", "--version"]],
  [/\.py$/, ["python3", "--version"]],
  [/\.go$/, ["go", "env", "GOVERSION"]],
  [/\.rs$/, ["rustc", "--version"]],
  [/\.rb$/, ["ruby", "--version"]],
  [/\.(?:java|kt)$/, ["java", "--version"]],
];

/** Less uv's cache, which holds what builds needed too. */
const FIND_PYTHON_PACKAGES = `find . "$HOME" -maxdepth 9 \\( -name node_modules -o -path '*/.cache/uv' \\) -prune \
-o -name '*.dist-info' -prune -print`;

/** The toolchains, and the packages that `setup` installed, one a line. Go and Cargo pin theirs in the repository. */
export async function installedVersions({ recipe, snapshot }: Workspace, copy: Copy): Promise<string> {
  const folder = posix.join(recipe.cwd, "/").replace(/^\.\//, "");
  const paths = snapshot.paths.filter((path) => path.startsWith(folder));
  const used = TOOLCHAINS.filter(([source]) => paths.some((path) => source.test(path))).map(([, argv]) => argv);
  const lines: string[] = [];
  // The Python on PATH is often not the one that the check runs.
  const pythons = [...recipe.verify.flat().filter((word) => /^\S*\bpython[\d.]*$/.test(word)), ".venv/bin/python"];
  for (const [program = "", ...args] of used) {
    let version: string | undefined;
    for (const one of [...(program === "python3" ? pythons : []), program])
      version ||= (await copy.read([one, ...args])).split("\n")[0];
    if (version) lines.push(`${program}: ${version}`);
  }
  if (used.some(([program]) => program === "python3")) {
    const found = (await copy.read(["sh", "-c", FIND_PYTHON_PACKAGES])).matchAll(
      /\/site-packages\/([^/]+)-([^/-]+)\.dist-info$/gm,
    );
    lines.push(...[...new Set([...found].map(([, name, version]) => `${name} ${version}`))].sort());
  }
  const names = dependencyNames("package.json", (await snapshot.read(`${folder}package.json`))?.text ?? "");
  if (names.length > 0) {
    const manifests = names.map((name) => `node_modules/${name}/package.json`);
    const found = await copy.read(["grep", "-sHo", "-m1", '"version": *"[^"]*"', "--", ...manifests]);
    for (const [, name, version] of found.matchAll(/^node_modules\/(.{1,300})\/package\.json:.*"([^"]+)"$/gm)) {
      lines.push(`${name} ${version}`);
    }
  }
  return lines.join("\n");
}
