import type { Evidence } from "../evidence/evidence.ts";
import type { Message, Reply } from "../model/model.ts";
import { oneLine } from "../report/inert.ts";
import type { Brief } from "./brief.ts";
import type { CallResult } from "./toolbox.ts";

/** Tool output stays whole for this many turns. */
const FRESH_TURNS = 3;
const MAX_SHRINKS = 3;

interface Turn {
  reply: Reply;
  results: CallResult[];
  /** What we said back. */
  remark?: string;
}

/** What has been said so far, in as much detail as there is room for. */
export class Conversation {
  readonly #brief: Brief;
  readonly #evidence: Evidence;
  readonly #turns: Turn[] = [];
  #shrinks = 0;

  constructor(brief: Brief, evidence: Evidence) {
    this.#brief = brief;
    this.#evidence = evidence;
  }

  add(turn: Turn): void {
    this.#turns.push(turn);
  }

  /** Halves the evidence. False once so little is left that an answer would be a guess. */
  shrink(): boolean {
    return ++this.#shrinks <= MAX_SHRINKS;
  }

  get messages(): Message[] {
    const share = 0.5 ** this.#shrinks;
    const exhibits = this.#brief.exhibits.map(({ source, pick, maxChars }) =>
      this.#evidence.show({ source, lines: pick(Math.floor(maxChars * share)) }),
    );
    const firstFresh = this.#turns.length - (this.#shrinks > 0 ? 1 : FRESH_TURNS);
    return [
      { role: "user", text: [...exhibits, this.#brief.task].join("\n\n") },
      ...this.#turns.flatMap(({ reply, results, remark }, index): Message[] => [
        { role: "assistant", reply },
        ...results.map((result): Message => {
          const text = this.#render(result, share);
          return { role: "tool", callId: result.call.id, text: index < firstFresh ? fold(text) : text };
        }),
        ...(remark ? [{ role: "user", text: remark } as const] : []),
      ]),
    ];
  }

  #render({ note, passages = [] }: CallResult, share: number): string {
    const shown = passages.map(({ source, lines }) =>
      this.#evidence.show({ source, lines: lines.slice(0, Math.ceil(lines.length * share)) }),
    );
    return [...shown, note].filter(Boolean).join("\n") || "Done.";
  }
}

function fold(text: string): string {
  return text.includes("\n") ? `${oneLine(text, 160)} (folded; read_source shows it again)` : text;
}
