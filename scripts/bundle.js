// Bundles the CLI and the Action into a folder (dist by default) that runs with no install.
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { build } from "rolldown";

const outdir = process.argv[2] ?? "dist";
const { dependencies } = JSON.parse(readFileSync("package.json", "utf8"));

/**
 * Each dynamic import becomes a file that is read only when it is used, and so does each part that several share. Node
 * pays for every file, so what a triage always loads is kept together: each module here with all that it imports and
 * that no earlier one has taken.
 */
const COMMON_PATHS = {
  action: ["src/apps/action/main.ts", "src/apps/action/workflow-run.ts"],
  cli: ["src/apps/cli/main.ts", "src/apps/cli/run-command.ts", "src/apps/cli/handlers/triage.ts"],
};

// node-fetch brings 200 KB of streams for versions of Node that lack them.
const dropStreamsPolyfill = {
  name: "drop-streams-polyfill",
  load: { filter: { id: /fetch-blob[\\/]streams\.cjs$/ }, handler: () => "" },
};

// An import reads every export of a built-in, and many load more when read: Web Crypto, or a whole second HTTP client.
const requireBuiltIns = {
  name: "require-built-ins",
  resolveId: { filter: { id: /^node:(?!module$)/ }, handler: (id) => `\0${id}.cjs` },
  load: {
    filter: { id: /^\0node:/ },
    handler: (id) => `module.exports = process.getBuiltinModule("${id.slice(1, -".cjs".length)}");`,
  },
};

// Commander can start a subcommand as a program. We have none such, and child_process takes long to load.
const dropSubprograms = {
  name: "drop-subprograms",
  transform: {
    filter: { id: /commander[\\/]lib[\\/]command\.js$/ },
    handler: (code) => code.replace("require('node:child_process')", "undefined"),
  },
};

rmSync(outdir, { recursive: true, force: true });
// Apart, so that neither carries what only the other needs.
const chunks = (await Promise.all(Object.entries(COMMON_PATHS).map(bundle))).flatMap(({ output }) => output);
writeFileSync(`${outdir}/licenses.txt`, licensesOf(chunks.flatMap(({ moduleIds }) => moduleIds)));

function bundle([name, path]) {
  const roots = path.map((file) => resolve(file));
  let stages;
  function chunkOf(id, graph) {
    stages ??= roots.map((root) => importedBy(root, graph));
    const stage = stages.findIndex((modules) => modules.has(id));
    // An entry awaits its work at the top level, so a file that imported from it would wait for ever.
    return stage < 0 || id === roots[0] ? undefined : `common-${stage + 1}`;
  }
  return build({
    input: { [name]: path[0] },
    platform: "node",
    transform: { target: "node20.19" },
    // The database drivers load files of their own at run time, so they are installed, not bundled.
    external: Object.keys(dependencies),
    // Its main file hides what it requires from a bundler.
    resolve: { alias: { "jsonc-parser": "jsonc-parser/lib/esm/main.js" } },
    // The Actions toolkit brings an HTTP client that we never call. Saying that loading it does nothing drops it.
    treeshake: { moduleSideEffects: [{ test: /node_modules[\\/](@actions|undici|tunnel)[\\/]/, sideEffects: false }] },
    preserveEntrySignatures: false,
    checks: { ineffectiveDynamicImport: false, pluginTimings: false },
    plugins: [dropStreamsPolyfill, dropSubprograms, requireBuiltIns],
    output: {
      dir: outdir,
      chunkFileNames: `${name}/[name]-[hash].js`,
      // One wide character would make V8 hold and scan a whole file at two bytes each.
      minify: { compress: true, mangle: true, codegen: { removeWhitespace: true, asciiOnly: true } },
      comments: false,
      codeSplitting: { includeDependenciesRecursively: false, groups: [{ name: chunkOf }] },
    },
  });
}

function importedBy(root, graph) {
  const modules = new Set([root]);
  for (const id of modules) for (const next of graph.getModuleInfo(id)?.importedIds ?? []) modules.add(next);
  return modules;
}

function licensesOf(inputs) {
  const folders = new Set(inputs.flatMap((input) => input.match(/^.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []));
  return [...folders]
    .sort()
    .map((folder) => {
      const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
      const text = file ? readFileSync(`${folder}/${file}`, "utf8").replaceAll("\r", "").trim() : "";
      return `${name} ${version} (${license})\n\n${text}\n`;
    })
    .join("\n---\n\n");
}
