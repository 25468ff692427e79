// Lists every regular expression under src/, for check-patterns.ts.
import { readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parseSync, Visitor } from "oxc-parser";

const ROOT = join(import.meta.dirname, "..");

/** Each as `{ source, flags, where }`: the literals, and those that are built from pieces. */
export async function findPatterns() {
  const found = [];
  const builders = new Set();
  for (const name of readdirSync(join(ROOT, "src"), { recursive: true }).filter((file) => file.endsWith(".ts"))) {
    const path = join(ROOT, "src", name);
    const code = readFileSync(path, "utf8");
    const add = ({ start }, source, flags) =>
      found.push({ source, flags, where: `src/${name}:${code.slice(0, start).split("\n").length}` });
    new Visitor({
      Literal: (node) => node.regex && add(node, node.regex.pattern, node.regex.flags),
      NewExpression(node) {
        if (node.callee.name !== "RegExp") return;
        builders.add(path);
        // A piece that is known only at run time is a name, so a plain word stands for it.
        const [text, flags] = node.arguments;
        const source = text.quasis?.map(({ value }) => value.cooked).join("word");
        if (source) add(node, source, flags?.value ?? "");
      },
    }).visit(parseSync(path, code).program);
  }
  return [...found, ...(await builtOnLoading(builders))];
}

/** Watches the constructor while the modules that call it are loaded. */
async function builtOnLoading(modules) {
  const built = [];
  const original = RegExp;
  globalThis.RegExp = new Proxy(original, {
    construct(_, args) {
      const pattern = new original(...args);
      const caller = new Error().stack.split("\n")[2];
      const at = caller.indexOf(join(ROOT, "src/"));
      const where = at >= 0 && relative(ROOT, caller.slice(at).replace(/:\d+\)?$/, ""));
      if (where) built.push({ source: pattern.source, flags: pattern.flags, where });
      return pattern;
    },
  });
  try {
    for (const path of modules) await import(path);
  } finally {
    globalThis.RegExp = original;
  }
  return built;
}
