import type OpenAI from "openai";
import { APIError } from "openai";
import { toResponseInputItems } from "openai/lib/responses/ResponseInputItems";
import * as z from "zod";
import { type Message, type Model, ModelError, type ModelRequest, NOTHING, type Reply } from "../../core/model.ts";
import { filtered, rejectFailure, wordsOf } from "./failures.ts";

const Item = z.looseObject({
  type: z.string(),
  content: z.array(z.looseObject({ type: z.string(), text: z.string().optional() })).nullish(),
});
const FunctionCall = z.object({ call_id: z.string(), name: z.string(), arguments: z.string() });
const Response = z.object({
  output: z.array(Item),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  usage: z.object({ input_tokens: z.number(), output_tokens: z.number() }).optional().catch(undefined),
});

export function responses(client: OpenAI, model: string): Model["complete"] {
  let isReasoner = true;

  function create({ instructions, messages, tools, maxOutputTokens }: ModelRequest, signal: AbortSignal) {
    return client.responses.create(
      {
        model,
        instructions,
        input: messages.flatMap(toItems),
        // Strict schemas cannot have optional slots. We check every call ourselves anyway.
        tools: tools.map((tool) => ({ type: "function", ...tool, strict: false })),
        max_output_tokens: maxOutputTokens,
        // Logs are not left with the provider, so the reasoning must come back to us to be replayed.
        store: false,
        include: isReasoner ? ["reasoning.encrypted_content"] : undefined,
      },
      { signal },
    );
  }

  return async (request, signal) => {
    const response = await create(request, signal).catch((error) => {
      // A model that does not reason refuses to be asked for its reasoning.
      const isRefused = error instanceof APIError && error.status === 400;
      if (!(isRefused && /\binclude\b|encrypted.content/i.test(wordsOf(error)))) throw error;
      isReasoner = false;
      return create(request, signal);
    });
    return toReply(response);
  };
}

function toItems(message: Message): OpenAI.Responses.ResponseInputItem[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  // A history is refused if it holds a call with no result, or reasoning that nothing follows.
  const { cutShort, text, calls } = message.reply;
  if (cutShort || (text === "" && calls.length === 0)) return [{ role: "assistant", content: text || NOTHING }];
  return toResponseInputItems(message.reply.echo as OpenAI.Responses.ResponseOutputItem[]);
}

function toReply(data: unknown): Reply {
  rejectFailure(data);
  const { output, incomplete_details: incomplete, usage } = Response.parse(data);
  const parts = output.filter((item) => item.type === "message").flatMap((item) => item.content ?? []);
  if (incomplete?.reason === "content_filter") throw filtered(incomplete.reason);
  if (parts.some((part) => part.type === "refusal")) throw new ModelError("the model declined to answer");
  const calls = incomplete ? [] : output.filter((item) => item.type === "function_call");
  return {
    text: parts.map((part) => part.text ?? "").join(""),
    calls: calls.map((item) => FunctionCall.parse(item)).map(({ call_id, ...call }) => ({ id: call_id, ...call })),
    cutShort: Boolean(incomplete),
    onlyThought: Boolean(incomplete) && parts.length === 0 && !output.some(({ type }) => type === "function_call"),
    usage: usage && { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens },
    echo: output,
  };
}
