import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { homeOf } from "../../../core/places.ts";
import type { Recipe } from "../../../playbook/playbook.ts";

type Name = keyof Recipe["toolchains"];

/** How each tells its version, and its folders in a runner's tool cache and in a version manager's. */
const TOOLCHAINS: Record<Name, { version: string[]; cached?: string; managed?: string; variable?: string }> = {
  node: { version: ["node", "--version"], cached: "node", managed: ".nvm/versions/node" },
  python: { version: ["python3", "--version"], cached: "Python", managed: ".pyenv/versions" },
  go: { version: ["go", "env", "GOVERSION"], cached: "go", variable: "GOROOT" },
  ruby: { version: ["ruby", "--version"], cached: "Ruby", managed: ".rbenv/versions" },
  java: { version: ["javac", "-version"], variable: "JAVA_HOME" },
  dotnet: { version: ["dotnet", "--version"] },
};

/** Where the machine keeps the versions that a recipe names, and the variables that must point there. */
export function findToolchains({ toolchains }: Recipe, env: NodeJS.ProcessEnv) {
  const found = entriesOf(toolchains).flatMap(([name, wanted]) => {
    const { cached, managed, variable } = TOOLCHAINS[name];
    const home = [
      name === "java" && env[`JAVA_HOME_${wanted.split(".")[0]}_X64`],
      ...(cached ? versionsIn(join(env.RUNNER_TOOL_CACHE ?? "/opt/hostedtoolcache", cached), wanted) : []).map(
        (folder) => join(folder, process.arch),
      ),
      ...(managed ? versionsIn(join(homeOf(env), managed), wanted) : []),
    ].find((folder) => folder && existsSync(join(folder, "bin")));
    return home ? [{ home, variable }] : [];
  });
  return {
    homes: found.map(({ home }) => home),
    variables: Object.fromEntries(found.flatMap(({ home, variable }) => (variable ? [[variable, home]] : []))),
  };
}

/** A sentence for each toolchain that `read` runs in another version than the recipe names. */
export async function otherVersionsIn(
  read: (argv: string[]) => Promise<string>,
  { toolchains }: Recipe,
): Promise<string[]> {
  const sentences: string[] = [];
  for (const [name, wanted] of entriesOf(toolchains)) {
    const actual = (await read(TOOLCHAINS[name].version)).match(/\d+(?:\.\d+)*/)?.[0];
    if (actual && fits(actual, wanted)) continue;
    sentences.push(`The job names ${name} ${wanted}, but this machine ran ${actual ?? "a version that is not known"}.`);
  }
  return sentences;
}

/** Newest first. */
function versionsIn(folder: string, wanted: string): string[] {
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => fits(name.replace(/^v/, ""), wanted))
    .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
    .map((name) => join(folder, name));
}

function fits(version: string, wanted: string): boolean {
  return `${version}.`.startsWith(`${wanted}.`);
}

function entriesOf(toolchains: Recipe["toolchains"]) {
  return Object.entries(toolchains) as [Name, string][];
}
