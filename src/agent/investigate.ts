import { Evidence } from "../core/evidence/evidence.ts";
import { ContextOverflow, type Model, ModelError, type ModelRequest, type Reply } from "../core/model.ts";
import type { Quote } from "../core/report/report.ts";
import { announce, type RunContext } from "../core/run/context.ts";
import { type Answer, otherAnswers, readAnswer } from "./answer.ts";
import type { Brief } from "./brief.ts";
import { Budget } from "./budget.ts";
import { callModel, sizeOf } from "./call-model.ts";
import { Conversation } from "./conversation.ts";
import { formFor } from "./forms.ts";
import { ANSWER_AGAIN, ANSWER_NOW, CITE_LINES, CUT_SHORT, instructionsFor, LOOK_FIRST } from "./prompts.ts";
import { LONG_PAGE, SHORT_PAGE } from "./reading-tools.ts";
import type { ToolResult } from "./tool.ts";
import { Toolbox, toShown } from "./toolbox.ts";

export type Investigation =
  /** `quotes` is empty when the model pointed at nothing that it had seen. */
  | ({ kind: "answered"; quotes: Quote[]; others: { finding: number; answer: Investigation }[] } & Omit<
      Answer,
      "citations"
    >)
  /** `reason` completes "No explanation: …". With `limitReached`, a new budget would let the work go on. */
  | { kind: "unanswered"; reason: string; limitReached?: boolean };

/** `slips` is how many turns in a row may be wasted on repeated calls or unreadable replies before the tools go. */
const SHORT_WORK = { page: SHORT_PAGE, slips: 0, showsBudget: false };
const LONG_WORK = { page: LONG_PAGE, slips: 3, showsBudget: true };

/** Nearly every model can give a reply of this size. */
const SAFE_REPLY_TOKENS = 4000;

let investigations = 0;

/** Has the model explain the evidence. It rejects only when the run is cancelled. */
export function investigate(context: RunContext, brief: Brief): Promise<Investigation> {
  return new Investigator(context, brief).answer(brief.budget);
}

/** One conversation with the model, which can go on after an answer. */
export class Investigator {
  readonly #id = ++investigations;
  readonly #evidence = new Evidence();
  readonly #context: RunContext;
  readonly #brief: Brief;
  readonly #work: typeof SHORT_WORK;
  readonly #toolbox: Toolbox;
  readonly #conversation: Conversation;
  #replyTokens: number;

  constructor(context: RunContext, given: Brief) {
    const brief = { ...given, task: context.redact(given.task) };
    const { role, playbook, subject, task } = brief;
    this.#context = context;
    this.#brief = brief;
    this.#work = role === "fix" ? LONG_WORK : SHORT_WORK;
    this.#toolbox = new Toolbox(context, brief, { id: this.#id, evidence: this.#evidence, page: this.#work.page });
    this.#conversation = new Conversation(brief, this.#evidence);
    this.#replyTokens = playbook.limits.reply_tokens;
    // Recorded with no model too, so that the run can be replayed with one.
    context.emit({
      type: "brief",
      investigation: this.#id,
      role,
      playbook: playbook.name,
      subject,
      task,
      exhibits: brief.sources.map(({ source, pick, maxChars }) => toShown({ source, lines: pick(maxChars) })),
      tools: this.#toolbox.specs,
      estimatedTokens: sizeOf(this.#request()),
    });
  }

  /** What the model hears before it is next asked. */
  tell({ note, passages }: ToolResult): void {
    this.#conversation.add({ remark: { note: note && this.#context.redact(note), passages } });
  }

  /** It rejects only when the run is cancelled. */
  async answer(budget = new Budget(this.#brief.playbook.limits, this.#context.signal)): Promise<Investigation> {
    const context = this.#context;
    if ("absent" in context.models) return { kind: "unanswered", reason: context.models.absent };
    announce(context, `Asking ${context.models.main.name}`);
    if (this.#work.showsBudget) this.tell({ note: `${budget.left} The last turn has no tools.` });
    try {
      return await this.#converse(context.models.main, budget);
    } catch (error) {
      context.signal.throwIfAborted();
      if (error instanceof ModelError) return { kind: "unanswered", reason: error.message };
      const reason = budget.signal.aborted && budget.objection(0);
      if (!reason) throw error;
      return { kind: "unanswered", reason, limitReached: true };
    }
  }

  async #converse(model: Model, budget: Budget): Promise<Investigation> {
    const { role, sources, tools } = this.#brief;
    // An expert leaves a turn for the one who asked it.
    const reserve = role === "expert" ? 1 : 0;
    let slips = 0;
    let mayAskAgain = true;
    /** Once set, the model gets these words and no tools. */
    let lastWords: string | undefined;

    for (;;) {
      const size = this.#fitInto(budget, reserve);
      const objection = budget.objection(size, reserve);
      if (objection) return { kind: "unanswered", reason: objection, limitReached: true };
      if (budget.isLast(size, reserve)) lastWords ??= ANSWER_NOW;

      const reply = await this.#send(model, budget, lastWords);
      if (!reply) continue;
      const results = await this.#toolbox.run(reply.calls);
      this.#conversation.add({ reply, results, footer: this.#work.showsBudget ? budget.left : undefined });
      if (results.length > 0) {
        slips = results.every(({ isRepeat }) => isRepeat) ? slips + 1 : 0;
        if (slips > this.#work.slips) lastWords = ANSWER_NOW;
        continue;
      }

      const answer = reply.cutShort ? undefined : readAnswer(reply.text);
      const quotes = this.#evidence.quote(answer?.citations ?? []);
      // With sources, code has lines of its own to quote, which is cheaper than another turn.
      const isBaseless = quotes.length === 0 && sources.length === 0 && tools.length > 0;
      if (answer && !(isBaseless && mayAskAgain && !lastWords)) return this.#answered(answer);
      if (!answer && ++slips <= this.#work.slips) {
        this.tell({ note: reply.cutShort ? CUT_SHORT : ANSWER_AGAIN });
        continue;
      }
      if (!mayAskAgain) return { kind: "unanswered", reason: "the model's reply could not be read, twice" };
      mayAskAgain = false;
      if (this.#evidence.ids.length === 0) this.tell({ note: LOOK_FIRST });
      // A reply that was cut off before its first word went on thought, and the work is still to be done.
      else if (reply.cutShort && reply.text === "") this.tell({ note: CUT_SHORT });
      else lastWords = answer ? CITE_LINES : ANSWER_AGAIN;
    }
  }

  #answered(answer: Answer): Investigation {
    const others = otherAnswers(answer).map((other) => ({ ...other, answer: this.#answered(other.answer) }));
    return { kind: "answered", ...answer, quotes: this.#evidence.quote(answer.citations), others };
  }

  /** Makes room where the tokens that are left call for it, and gives the size of the next request. */
  #fitInto(budget: Budget, reserve: number): number {
    for (;;) {
      const size = sizeOf(this.#request());
      if (budget.objection(0, reserve)) return size;
      const isSmaller = budget.objection(size, reserve) ? this.#makeRoom() : budget.isTight(size) && this.#fold();
      if (!isSmaller) return size;
    }
  }

  #fold(): boolean {
    const isFolded = this.#conversation.fold();
    if (isFolded) this.#toolbox.forget();
    return isFolded;
  }

  #makeRoom(): boolean {
    this.#toolbox.forget();
    return this.#conversation.fold() || this.#conversation.shrink();
  }

  /** Undefined when the server found the request too large, and a smaller one is worth sending. */
  async #send(model: Model, budget: Budget, lastWords: string | undefined): Promise<Reply | undefined> {
    const request = this.#request(lastWords);
    try {
      return await callModel(this.#context, { model, request, budget, investigation: this.#id });
    } catch (error) {
      const overflows = error instanceof ContextOverflow;
      const refusesLength = error instanceof ModelError && /max_\w{0,20}tokens/.test(error.message);
      // Room for the reply counts against the context, and some models cannot give a long one.
      const isShorter = (overflows || refusesLength) && this.#replyTokens > SAFE_REPLY_TOKENS;
      if (isShorter) this.#replyTokens = SAFE_REPLY_TOKENS;
      if ((overflows && this.#makeRoom()) || isShorter) return undefined;
      throw error;
    }
  }

  #request(lastWords?: string): ModelRequest {
    const tools = lastWords ? [] : this.#toolbox.specs;
    return {
      instructions: instructionsFor(this.#brief),
      messages: lastWords ? this.#conversation.closing(lastWords) : this.#conversation.messages,
      tools,
      maxOutputTokens: this.#replyTokens,
      // Beside tools, a schema would keep some servers from calling them.
      replySchema: tools.length === 0 ? formFor(this.#brief).schema(this.#replyTokens) : undefined,
    };
  }
}
