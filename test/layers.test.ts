import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, it } from "vitest";
import { ROOT } from "./support/cli.ts";

/** A folder imports only from rows above its own. Folders that share a row know nothing of each other. */
const LAYERS = [
  ["core"],
  ["notify"],
  ["playbook"],
  ["logs"],
  ["tools"],
  ["agent"],
  ["github"],
  ["flows/approval"],
  ["flows/incidents"],
  ["flows/triage"],
  ["flows/monitor", "flows/fix", "flows/ask"],
  ["flows/thread"],
  ["runner"],
  ["apps/setup", "apps/server", "apps/mcp"],
  ["apps/cli", "apps/action"],
];

/** The only folder that may import each of these. */
const PACKAGES = {
  "@actions/core": "apps/action",
  "@actions/github": "apps/action",
  "@octokit/": "github",
  "node-fetch": "core",
  "@slack/": "notify/sinks/slack",
  openai: "agent/providers",
  execa: "tools",
  "node:child_process": "tools",
};

const files = readdirSync(`${ROOT}src`, { recursive: true }).filter((name) => name.endsWith(".ts"));
const imports = files.flatMap((file) =>
  [
    ...readFileSync(`${ROOT}src/${file}`, "utf8").matchAll(
      /(?:^(?:import|export|\}) (?:.* )?from |\bimport\()"([^"]+)"/gm,
    ),
  ].map(([, target]) => ({ file, target: target.startsWith(".") ? posix.join(posix.dirname(file), target) : target })),
);
const folderOf = (file) => LAYERS.flat().find((folder) => file.startsWith(`${folder}/`));
const rowOf = (file) => LAYERS.findIndex((row) => row.includes(folderOf(file)));

it("every file lies in a layer", () => {
  expect(files.filter((file) => !folderOf(file))).toEqual([]);
});

it("no import points up or sideways", () => {
  const crossing = imports.filter(({ file, target }) => files.includes(target) && folderOf(file) !== folderOf(target));
  expect(crossing.length).toBeGreaterThan(files.length);
  expect(crossing.filter(({ file, target }) => rowOf(target) >= rowOf(file))).toEqual([]);
});

it.each(Object.entries(PACKAGES))("%s is imported by %s alone", (name, folder) => {
  expect(imports.filter(({ file, target }) => target.startsWith(name) && !file.startsWith(`${folder}/`))).toEqual([]);
});

it.each([
  { what: "a route of GitHub's", pattern: /\bgithub\.(request|pages|download)\(|\bconnectGitHub\b/, place: "github/" },
  { what: "fetch", pattern: /(?<![\w.]|async )fetch\([^)?]/, place: "core/http.ts" },
])("$what is called in $place alone", ({ pattern, place }) => {
  // That one is the text of a script for browsers.
  const callers = files.filter(
    (file) => file !== "apps/server/pages/script.ts" && pattern.test(readFileSync(`${ROOT}src/${file}`, "utf8")),
  );
  expect(callers.filter((file) => !file.startsWith(place))).toEqual([]);
});
