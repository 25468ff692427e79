import { data, Evaluator, Lexer, Parser } from "@actions/expressions";

/** What an expression may read. A name that `matrix`, `env` or `inputs` lacks is empty; any other is not known. */
export type Contexts = Record<string, unknown>;

/** Its message is the expression, whose value only a real run has. */
export class UnknownValue extends Error {}

const EXPRESSION = /\$\{\{(.*?)\}\}/gs;
const CONTEXTS = [
  "github",
  "runner",
  "matrix",
  "env",
  "inputs",
  "secrets",
  "vars",
  "steps",
  "needs",
  "job",
  "strategy",
];
const COMPLETE_CONTEXTS = ["matrix", "env", "inputs"];
/** Steps are judged as if all before them had passed. */
const STATUS = new Map(
  Object.entries({ success: true, always: true, failure: false, cancelled: false }).map(([name, value]) => [
    name,
    { name, minArgs: 0, maxArgs: 0, call: () => new data.BooleanData(value) },
  ]),
);

export function fill(text: string, contexts: Contexts): string {
  return text.replace(EXPRESSION, (_, expression) => evaluate(expression, contexts));
}

export function fillAll(texts: Record<string, string>, contexts: Contexts): Record<string, string> {
  return Object.fromEntries(Object.entries(texts).map(([name, text]) => [name, fill(text, contexts)]));
}

/** The value of an `if:`. */
export function holds(condition: string, contexts: Contexts): boolean {
  return evaluate(`!!(${condition.replace(EXPRESSION, "$1")})`, contexts, condition) === "true";
}

function evaluate(expression: string, contexts: Contexts, shown = expression): string {
  // Nothing is restored from a cache here.
  const text = expression.replace(/\bsteps\.[\w-]+\.outputs\.cache-hit\b/g, "''");
  try {
    const tree = new Parser(new Lexer(text).lex().tokens, CONTEXTS, [...STATUS.values()]).parse();
    return new Evaluator(tree, partlyKnown(contexts), STATUS).evaluate().coerceString();
  } catch {
    throw new UnknownValue(shown.trim());
  }
}

class PartlyKnown extends data.Dictionary {
  override get(key: string) {
    const value = super.get(key);
    if (!value) throw new UnknownValue(key);
    return value;
  }
}

function partlyKnown(values: object): data.Dictionary {
  const pairs = Object.entries(values).map(([key, value]) => ({
    key,
    value:
      typeof value === "object" && !COMPLETE_CONTEXTS.includes(key)
        ? partlyKnown(value)
        : JSON.parse(JSON.stringify(value), data.reviver),
  }));
  return new PartlyKnown(...pairs);
}
