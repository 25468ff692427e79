import { posix } from "node:path";
import type { Recipe } from "../../../playbook/playbook.ts";
import { scriptsCalled } from "../patch/rules.ts";
import { type Selection, selectTests } from "./select-tests.ts";

interface Files {
  paths: string[];
  read(path: string): Promise<{ text: string } | undefined>;
}

/** The recipe's check for only some tests, if its runner allows. `file` starts at the repository's root. */
export async function narrowCheck(recipe: Recipe, files: Files, { file, tests }: Selection) {
  const manifest = (await files.read(posix.join(recipe.cwd, "package.json")))?.text ?? "";
  const selection = { file: file && posix.relative(`/${recipe.cwd}`, `/${file}`), tests };
  return selectTests(recipe.verify, selection, {
    scriptsOf: (argv) => (/\b(?:npm|pnpm|yarn|bun)\b/.test(argv.join(" ")) ? scriptsCalled(manifest, argv) : []),
    isPath(word) {
      const prefix = posix.join(recipe.cwd, word, "/").replace(/^\.\//, "");
      return files.paths.some((path) => `${path}/`.startsWith(prefix));
    },
  });
}
