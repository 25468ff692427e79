import { readFileSync } from "node:fs";
import { parse } from "yaml";
import * as z from "zod";
import { createProgram } from "../src/apps/cli/program.ts";
import { COPIED_ACTION, LEVELS, writeWorkflow } from "../src/apps/setup/workflow.ts";
import { shippedPath } from "../src/core/shipped.ts";
import { FORMATS } from "../src/logs/formats/all.ts";
import { SECRET_FILES, SECRET_FOLDERS } from "../src/playbook/guard/secret-files.ts";
import { PlaybookFile, ToolsetFile } from "../src/playbook/schema.ts";
import { builtInToolsets } from "../src/playbook/toolset.ts";
import { allowingExtends } from "./editor-schema.ts";

/** By their paths from the project's root. */
export async function generatedFiles() {
  const [playbook, toolset] = [PlaybookFile, ToolsetFile].map((schema) => z.toJSONSchema(schema, { io: "input" }));
  const attributes = [...SECRET_FILES, ...SECRET_FOLDERS.map((name) => `**/${name}/**`)];
  return {
    "schema/playbook.json": lines(JSON.stringify(allowingExtends(playbook), null, 2)),
    "schema/toolset.json": lines(JSON.stringify(toolset, null, 2)),
    "playbooks/toolsets/support/secret-files.txt": lines(...SECRET_FILES.map(inAnyCase)),
    "playbooks/toolsets/support/secret-files.gitattributes": lines(
      ...attributes.map((glob) => `${inAnyCase(glob)} agent-reach-secret`),
    ),
    ...Object.fromEntries(
      LEVELS.map((level) => [`examples/workflows/${level}.yml`, writeWorkflow({ level, action: COPIED_ACTION })]),
    ),
    "docs/reference/action.md": actionPage(),
    "docs/reference/cli.md": cliPage(),
    "docs/reference/playbook.md": playbookPage(playbook),
    "docs/reference/tools.md": toolsPage(),
    "docs/reference/toolsets.md": await toolsetsPage(),
  };
}

/** Neither grep nor git has a flag for it. */
const inAnyCase = (glob) => glob.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
const lines = (...texts) => `${texts.join("\n")}\n`;
const page = (title, ...blocks) =>
  lines([`<!-- Written by npm run generate. -->\n# ${title}`, ...blocks.filter(Boolean)].join("\n\n"));
const code = (value) =>
  value === undefined || value === "" ? "" : `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
const yamlAt = (path) => parse(readFileSync(shippedPath(path), "utf8"), { merge: true });

function table(columns, rows) {
  const row = (cells) => `| ${cells.map((cell = "") => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 && [row(columns), `|${"---|".repeat(columns.length)}`, ...rows.map(row)].join("\n");
}

function actionPage() {
  const { inputs, outputs } = yamlAt("action.yml");
  return page(
    "The Action's inputs and outputs",
    "Every input is optional.",
    table(
      ["Input", "Meaning", "Default"],
      Object.entries(inputs).map(([name, input]) => [code(name), input.description, code(input.default)]),
    ),
    table(
      ["Output", "Meaning"],
      Object.entries(outputs).map(([name, { description }]) => [code(name), description]),
    ),
  );
}

function toolsPage() {
  const toolsOf = (name) => FORMATS.filter(({ ecosystem }) => ecosystem === name).map(({ tool }) => tool);
  const sorted = (names) => [...new Set(names)].sort((a, b) => a.localeCompare(b, "en"));
  return page(
    "Tools that are understood",
    "Each has a format that reads its failures. Any other tool is read by [general rules](../logs.md#failures-and-causes).",
    table(
      ["For", "Tools"],
      sorted(FORMATS.map(({ ecosystem }) => ecosystem)).map((name) => [name, sorted(toolsOf(name)).join(", ")]),
    ),
  );
}

function cliPage() {
  const sections = createProgram().commands.flatMap((command) => [
    `## ${code(`${command.name()} ${command.usage()}`)}`,
    command.description(),
    table(
      ["Argument or flag", "Meaning", "Default"],
      [...command.registeredArguments, ...command.options].map((entry) => [
        code(entry.flags ?? entry.name()),
        entry.description,
        code(entry.defaultValue),
      ]),
    ),
  ]);
  return page(
    "Commands and flags",
    "[The terminal](../terminal.md) has the exit statuses, variables and JSON.",
    ...sections,
  );
}

function playbookPage(schema) {
  return page(
    "Playbook keys",
    "`NAME` is a name of your choice, and `[]` an item of a list. [Playbooks](../playbooks.md) explains how they fit together.",
    table(
      ["Key", "Type", "Default", "Meaning"],
      [...new Map(keysOf(schema, "").map((row) => [row.join(), row])).values()],
    ),
  );
}

function keysOf(schema, path) {
  const forms = schema.anyOf ?? schema.oneOf;
  if (forms) return forms.flatMap((form) => keysOf(form, path));
  if (schema.items) return keysOf(schema.items, `${path}[]`);
  if (!schema.properties) return schema.additionalProperties ? keysOf(schema.additionalProperties, `${path}.NAME`) : [];
  return Object.entries(schema.properties).flatMap(([name, inner]) => {
    const key = path ? `${path}.${name}` : name;
    const isPlain = typeof inner.default !== "object" || Object.keys(inner.default).length > 0;
    const fallback = schema.required?.includes(name) ? "required" : isPlain ? code(inner.default) : "";
    return [[code(key), typeOf(inner), fallback, inner.description], ...keysOf(inner, key)];
  });
}

function typeOf({ type, anyOf, enum: choices, const: only }) {
  if (choices || only) return (choices ?? [only]).map(code).join(", ");
  return anyOf
    ? [...new Set(anyOf.map(typeOf))].join(" or ")
    : ({ array: "list", object: "keys" }[type] ?? [type].flat().join(" or "));
}

async function toolsetsPage() {
  const sections = (await builtInToolsets()).flatMap((name) => {
    const { description, settings = {}, commands } = yamlAt(`playbooks/toolsets/${name}.yml`);
    const slotsOf = ({ params = {} }) =>
      Object.keys(params)
        .filter((slot) => params[slot].value === undefined)
        .map(code)
        .join(", ");
    return [
      `## ${name}`,
      description,
      table(
        ["Setting", "Meaning"],
        Object.entries(settings).map(([key, setting]) => [code(key), setting.description]),
      ),
      table(
        ["Command", "Slots", "Returns"],
        Object.entries(commands).map(([key, command]) => [
          code(`${name}_${key}`),
          slotsOf(command),
          command.description,
        ]),
      ),
    ];
  });
  return page("Built-in toolsets", ...sections);
}
