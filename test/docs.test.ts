import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { generatedFiles } from "../scripts/generated.ts";
import { cli, ROOT } from "./support/cli.ts";
import { scratch } from "./support/scratch.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const pages = [
  "README.md",
  ...readdirSync(`${ROOT}docs`, { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];
const blocks = pages.flatMap((page) => [...read(page).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text));
const isWorkflow = (text) => /^jobs:/m.test(text);

it("the generated files are current (npm run generate)", async () => {
  for (const [path, text] of Object.entries(await generatedFiles())) expect(read(path), path).toBe(text);
});

it("every playbook in the docs is valid, for validate and for an editor", async () => {
  const playbooks = blocks.filter((text) => !isWorkflow(text) && !text.startsWith("receivers:"));
  const cwd = scratch({
    ...Object.fromEntries(playbooks.map((text, index) => [`p${index}.yml`, text])),
    "host.md": "",
    "disk.md": "",
  });
  const { stdout, stderr } = await cli(["validate", "."], { cwd });
  expect(stderr).toBe("");
  expect(stdout.match(/is valid/g)).toHaveLength(playbooks.length);
  const fits = new Ajv2020({ strict: false }).compile(JSON.parse(read("schema/playbook.json")));
  for (const text of playbooks) expect(fits(parse(text)), text + JSON.stringify(fits.errors)).toBe(true);
  expect(fits({ checks: { status: { severity: "critical" } } })).toBe(false);
});

it("the docs hold no workflow of their own, which no linter would check", () => {
  expect(blocks.filter(isWorkflow)).toEqual([]);
});

it.each(pages)("the links of %s lead to files", (page) => {
  const targets = [...read(page).matchAll(/\]\((?!https?:)([^)#]+)[^)]*\)/g)].map(([, target]) => target);
  expect(targets.filter((target) => !existsSync(join(ROOT, dirname(page), target)))).toEqual([]);
});
