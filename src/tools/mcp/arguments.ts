import * as z from "zod";
import { oneLine } from "../../core/report/inert.ts";
import { someOf } from "../../core/report/phrases.ts";
import { isSecret } from "../../playbook/guard/secret-files.ts";
import { childOf, parsed } from "../checks/json-path.ts";

const MAX_VALUE_CHARS = 10_000;
const MAX_PROPERTIES = 40;
const MAX_DEPTH = 4;

const Type = z.enum(["string", "integer", "number", "boolean", "array", "object"]).optional().catch(undefined);

/** What we keep of a server's schema: enough to check values, and nothing that a model or a pattern could choke on. */
const Property = z
  .object({
    type: Type,
    description: z
      .string()
      .transform((text) => oneLine(text, 300))
      .optional()
      .catch(undefined),
    enum: z
      .array(z.union([z.string().max(100), z.number()]))
      .max(100)
      .optional()
      .catch(undefined),
    minimum: z.number().optional().catch(undefined),
    maximum: z.number().optional().catch(undefined),
    items: z.object({ type: Type }).optional().catch(undefined),
  })
  .catch({});
type Property = z.infer<typeof Property>;

const Input = z.object({
  properties: z.record(z.string(), z.unknown()).catch({}),
  required: z.array(z.string()).catch([]),
});

export function parametersIn(schema: unknown) {
  const input = Input.parse(schema);
  const kept = Object.entries(input.properties).filter(([name]) => /^[\w.-]{1,64}$/.test(name));
  const properties = Object.fromEntries(
    kept.slice(0, MAX_PROPERTIES).map(([name, written]) => {
      const property = Property.parse(plainForm(written, schema));
      // Some models' APIs refuse the whole request over a list with no `items`.
      return [name, property.type === "array" ? { ...property, items: property.items ?? {} } : property];
    }),
  );
  const required = input.required.filter((name) => Object.hasOwn(properties, name));
  return { type: "object", properties, required, additionalProperties: false };
}

/** Servers in Python write every optional value as "this or null", and every choice as a reference. */
function plainForm(written: unknown, schema: unknown, depth = 0): object {
  if (typeof written !== "object" || written === null || depth > MAX_DEPTH) return {};
  const { $ref, anyOf, oneOf, allOf, type, ...rest } = written as Record<string, unknown>;
  const only = (given: unknown) => {
    const kept = [given].flat().filter((one) => one !== "null" && childOf(one, "type") !== "null");
    return kept.length === 1 ? kept[0] : undefined;
  };
  const inner =
    typeof $ref === "string" ? $ref.split("/").slice(1).reduce(childOf, schema) : only(anyOf ?? oneOf ?? allOf);
  return { ...plainForm(inner, schema, depth + 1), ...rest, ...(type !== undefined && { type: only(type) }) };
}

/** The values in the types that the tool takes, since a playbook and the command line give only text; or what is wrong. */
export function argumentsFor(schema: unknown, values: Record<string, unknown>): Record<string, unknown> | string {
  const { properties, required } = parametersIn(schema);
  const given = Object.entries(values).filter(([, value]) => value !== null && value !== undefined);
  const typed = new Map<string, unknown>();
  for (const [name, value] of given) {
    const property = Object.hasOwn(properties, name) ? properties[name] : undefined;
    const takes = someOf(Object.keys(properties), MAX_PROPERTIES) || "no values";
    if (!property) return `${JSON.stringify(name.slice(0, 50))} cannot be set. The tool takes ${takes}.`;
    const isText = property.type === "string" || property.type === undefined;
    const cast = property.type === "string" && typeof value !== "object" ? String(value) : value;
    typed.set(name, typeof value === "string" && !isText ? parsed(value) : cast);
    const fault = faultOf(name, typed.get(name), property);
    if (fault) return `${name} ${fault}.`;
  }
  const missing = required.find((name) => !typed.has(name));
  return missing ? `${missing} is required.` : Object.fromEntries(typed);
}

function faultOf(
  name: string,
  value: unknown,
  { type, minimum, maximum, enum: choices }: Property,
): string | undefined {
  const actual = Array.isArray(value) ? "array" : typeof value;
  if (type && (type === "integer" ? !Number.isSafeInteger(value) : actual !== type)) return `must be of type ${type}`;
  if (JSON.stringify(value).length > MAX_VALUE_CHARS) return `must be at most ${MAX_VALUE_CHARS} characters long`;
  if (choices && !choices.some((choice) => choice === value))
    return `must be one of ${someOf(choices.map(String), 30)}`;
  if (typeof value === "number" && value < (minimum ?? value)) return `must be at least ${minimum}`;
  if (typeof value === "number" && value > (maximum ?? value)) return `must be at most ${maximum}`;
  const namesSecret =
    /path|file/i.test(name) && [value].flat().some((path) => typeof path === "string" && isSecret(path));
  return namesSecret ? "may hold secrets, so it cannot be read" : undefined;
}
