import type { Line } from "../core/evidence/source.ts";
import { inAnyDialect } from "./dialects/all.ts";
import { cutAround } from "./fault-words.ts";
import { bodyOf, messageIn, READ_CHARS } from "./message.ts";
import { type Noise, noiseOf } from "./noise.ts";
import { type FailurePattern, signOf, signUnder, weightOf } from "./patterns.ts";
import { type FailedSteps, failedSteps, isExit, preambles } from "./steps.ts";

/** Where a line stands: in a step that failed, in one that passed, or in the clean-up after the last failure. */
type Zone = "failed" | "passed" | "after";

interface Given {
  line: Line;
  body: string;
  zone: Zone;
  isChatter: boolean;
  above?: Marked;
}

/** A line and what the tables say of it. They are asked only when needed: a known tool's failure is read without them. */
export class Marked implements Line {
  readonly number: number;
  readonly text: string;
  readonly indent: number;
  readonly message: string;
  /** The CI system wrote it, not the step. */
  readonly isSystem: boolean;
  readonly zone: Zone;
  /** A passing run prints it too. */
  readonly isUsual: boolean;
  readonly #given: Given;
  #looked?: { sign?: FailurePattern; noise?: Noise };

  constructor(given: Given, isUsual = false) {
    const { line, body, isChatter, zone } = given;
    this.#given = given;
    this.zone = zone;
    this.isUsual = isUsual;
    this.number = line.number;
    this.text = line.text;
    this.indent = body.search(/\S/);
    this.message = messageIn(body);
    this.isSystem = isChatter || isExit(body);
  }

  get noise(): Noise | undefined {
    return this.#lookUp().noise;
  }

  get sign(): FailurePattern | undefined {
    return this.#lookUp().sign;
  }

  asUsual(): Marked {
    return new Marked(this.#given, true);
  }

  #lookUp() {
    if (this.#looked) return this.#looked;
    const { message, isSystem } = this;
    const { isChatter, above, body } = this.#given;
    const noise = isChatter ? "routine" : noiseOf(message);
    const isSilent = noise || message === "" || isSystem;
    const first = isSilent ? undefined : signIn(message, above?.message ?? "");
    // A linker makes its point after a long list of files.
    const last = !isSilent && body.length > READ_CHARS ? signOf(cutAround(body, READ_CHARS, 0)) : undefined;
    const sign = last?.role === "cause" && weightOf(first) < weightOf(last) ? last : first;
    this.#looked = { sign, noise };
    return this.#looked;
  }
}

const CHATTER = inAnyDialect("chatter");
const UNPARSED = /^E +(?:Syntax|Indentation)Error: /;

/** Finds the steps that failed, and says where each line stands. */
export function mark(log: Line[]): { lines: Marked[]; steps: FailedSteps } {
  const bodies = log.map(({ number, text }) => ({ number, text: bodyOf(text) }));
  const steps = failedSteps(bodies);
  const preamble = preambles(bodies);
  const zones = zonesOf(log, steps);
  let above: Marked | undefined;
  const lines = log.map((line, index) => {
    const body = bodies[index]?.text ?? line.text;
    const isChatter = preamble.has(index) || CHATTER.test(body);
    above = new Marked({ line, body, isChatter, above, zone: zones[index] ?? "after" });
    return above;
  });
  return { lines, steps };
}

function zonesOf(log: Line[], steps: FailedSteps): Zone[] {
  const zones = log.map((): Zone => "after").fill("passed", 0, steps.at(-1)?.end);
  for (const { start, end } of steps) zones.fill("failed", start, end + 1);
  return zones;
}

function signIn(message: string, previous: string): FailurePattern | undefined {
  if (message.startsWith("E  ")) {
    // Pytest marks each line of an exception so, the source that a SyntaxError shows included.
    if (/^E +File "/.test(previous)) return undefined;
    const own = signOf(message.slice(1).trimStart());
    if (own?.category === "dependency" || UNPARSED.test(message)) return own;
  }
  // A problem matcher puts its own mark before a tool's line, and the tool's words say more.
  const inner = message.startsWith("##[error]") ? signOf(message.slice("##[error]".length).trimStart()) : undefined;
  const sign = inner && inner.role !== "hint" ? inner : signOf(message);
  return !sign || sign.role === "hint" ? (signUnder(previous) ?? sign) : sign;
}
