import { readFileSync } from "node:fs";
import Ajv from "ajv";

const ajv = new Ajv({ strict: false, validateFormats: false });
const coercing = new Ajv({ strict: false, validateFormats: false, coerceTypes: true });
let description;

/** How a request departs from GitHub's OpenAPI description, in the file that GITHUB_OPENAPI names. */
export function departures({ method, rawPath, query, body }) {
  if (!process.env.GITHUB_OPENAPI) return [];
  description ??= load(process.env.GITHUB_OPENAPI);
  const route = description.routes.find(({ pattern, item }) => pattern.test(rawPath) && item[method.toLowerCase()]);
  if (!route) return ["GitHub has no such route"];
  const { parameters = [], requestBody } = route.item[method.toLowerCase()];
  const known = parameters.map(resolve).filter((parameter) => parameter.in === "query");
  const schema = requestBody && resolve(resolve(requestBody).content["application/json"].schema);
  // The description lets a body have any other key, and so would let a misspelt one pass.
  const strays = Object.keys(body ?? {}).filter((key) => schema?.properties && !schema.properties[key]);
  return [
    ...Object.entries(query).flatMap(([name, value]) => {
      const parameter = known.find((parameter) => parameter.name === name);
      return parameter ? check(coercing, parameter.schema, value, name) : `unknown parameter ${name}`;
    }),
    ...(schema && (body || requestBody.required) ? check(ajv, schema, body, "body") : []),
    ...strays.map((key) => `unknown key ${key}`),
  ];
}

function load(file) {
  const document = JSON.parse(readFileSync(file, "utf8"));
  const routes = Object.entries(document.paths)
    .map(([template, item]) => {
      const source = template.replace(/\/\{(path|ref|basehead)\}$/, "(/.*)?").replace(/\{[^}]+\}/g, "[^/]+");
      return { pattern: new RegExp(`^${source}$`), item, blanks: template.split("{").length };
    })
    .sort((a, b) => a.blanks - b.blanks);
  return { document, routes };
}

function resolve(node) {
  const keys = node.$ref?.split("/").slice(1);
  return keys ? keys.reduce((parent, key) => parent[key], description.document) : node;
}

const validators = new Map();

function check(engine, schema, value, name) {
  if (!validators.has(schema)) validators.set(schema, engine.compile(inline(schema)));
  const validate = validators.get(schema);
  return validate(value) ? [] : [engine.errorsText(validate.errors, { dataVar: name })];
}

/** Ajv refuses `nullable` where there is no `type`. */
function inline(node) {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map(inline);
  const schema = resolve(node);
  const kept = Object.entries(schema).filter(([key]) => key !== "nullable" || schema.type);
  return Object.fromEntries(kept.map(([key, value]) => [key, inline(value)]));
}
