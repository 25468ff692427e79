import type OpenAI from "openai";
import { APIError } from "openai";
import * as z from "zod";
import { type Message, type Model, ModelError, type ModelRequest, NOTHING, type Reply } from "../../core/model.ts";
import { filtered, rejectFailure, wordsOf } from "./failures.ts";

type Body = OpenAI.ChatCompletionCreateParamsNonStreaming & { enable_thinking?: false };

/**
 * We send the plainest request, which most servers take. One that refuses names what it dislikes, and gets the matching
 * change from then on. That outlasts any list of model names.
 */
const ADAPTATIONS: { complaint: RegExp; change: (body: Body) => Body }[] = [
  {
    complaint: /max_completion_tokens|unsupported.*max_tokens/i,
    change: ({ max_tokens, ...body }) => ({ ...body, max_completion_tokens: max_tokens }),
  },
  { complaint: /response.?format|schema|grammar/i, change: ({ response_format: _, ...body }) => body },
  { complaint: /reasoning_effort/, change: (body) => ({ ...body, reasoning_effort: "none" }) },
  { complaint: /enable_thinking/, change: (body) => ({ ...body, enable_thinking: false }) },
  {
    complaint: /not support (tools|function)|tools? (is|are) not supported|enable-auto-tool-choice|--jinja/i,
    change: ({ tools: _, ...body }) => body,
  },
];

/** Gemini passes its own reasons on, alone or after OpenAI's: "content_filter: PROHIBITED_CONTENT". */
const FILTERED = /content_filter|safety|recitation|blocklist|prohibited_content|spii/i;

const AssistantMessage = z.looseObject({
  content: z.union([z.string(), z.array(z.looseObject({ text: z.string().optional() }))]).nullish(),
  refusal: z.string().nullish(),
  tool_calls: z
    .array(
      z.looseObject({
        id: z.string().catch(""),
        function: z.looseObject({ name: z.string(), arguments: z.unknown().optional() }),
      }),
    )
    .nullish(),
});

/** Gemini leaves out the message when it was filtered, or when thinking used up the limit. */
const Choice = z
  .object({ finish_reason: z.string().nullish(), message: AssistantMessage.nullish() })
  .refine(({ finish_reason, message }) => finish_reason || message);

/** Gemini counts its thinking, which is billed as output, only in the total. */
const Usage = z
  .object({ prompt_tokens: z.number(), completion_tokens: z.number().nullish(), total_tokens: z.number().nullish() })
  .refine(({ completion_tokens, total_tokens }) => typeof (completion_tokens ?? total_tokens) === "number")
  .transform(({ prompt_tokens, completion_tokens, total_tokens }) => ({
    inputTokens: prompt_tokens,
    outputTokens: Math.max(completion_tokens ?? 0, (total_tokens ?? 0) - prompt_tokens),
  }));

const Completion = z.object({ choices: z.tuple([Choice], z.unknown()), usage: Usage.optional().catch(undefined) });

export function chatCompletions(client: OpenAI, model: string): Model["complete"] {
  const adopted = new Set<(typeof ADAPTATIONS)[number]>();

  return async function send(request, signal) {
    const applied = [...adopted];
    const body = applied.reduce((changed, { change }) => change(changed), toBody(model, request));
    try {
      return toReply(await client.chat.completions.create(body, { signal }));
    } catch (error) {
      const words = error instanceof APIError ? wordsOf(error) : "";
      const remedy = ADAPTATIONS.find((entry) => !applied.includes(entry) && entry.complaint.test(words));
      if (!remedy) throw error;
      adopted.add(remedy);
      return send(request, signal);
    }
  };
}

function toBody(
  model: string,
  { instructions, messages, tools, maxOutputTokens, replySchema: schema }: ModelRequest,
): Body {
  return {
    model,
    messages: [{ role: "system", content: instructions }, ...messages.map(toMessage)],
    tools: tools.length > 0 ? tools.map((tool) => ({ type: "function", function: tool })) : undefined,
    max_tokens: maxOutputTokens,
    response_format: schema && { type: "json_schema", json_schema: { name: "answer", schema } },
  };
}

function toMessage(message: Message): OpenAI.ChatCompletionMessageParam {
  if (message.role === "user") return { role: "user", content: message.text };
  if (message.role === "tool") return { role: "tool", tool_call_id: message.callId, content: message.text };
  return message.reply.echo as OpenAI.ChatCompletionAssistantMessageParam;
}

function toReply(data: unknown): Reply {
  rejectFailure(data);
  const { choices, usage } = Completion.parse(data);
  const { finish_reason } = choices[0];
  const message = choices[0].message ?? {};
  if (finish_reason && FILTERED.test(finish_reason)) throw filtered(finish_reason);
  if (message.refusal) throw new ModelError("the model declined to answer");
  const cutShort = finish_reason === "length";
  const text = Array.isArray(message.content)
    ? message.content.map((part) => part.text ?? "").join("")
    : message.content;
  const calls = cutShort ? [] : (message.tool_calls ?? []);
  // A history is refused if it holds a call with no result, or a turn with nothing in it.
  const echo = calls.length > 0 ? message : { ...message, content: text || NOTHING, tool_calls: undefined };
  return {
    text: text ?? "",
    calls: calls.map(({ id, function: { name, arguments: given } }) => ({
      id,
      name,
      arguments: typeof given === "string" ? given : JSON.stringify(given ?? {}),
    })),
    cutShort,
    onlyThought: cutShort && !message.tool_calls?.length && /^\s*($|<think>(?!.*<\/think>))/s.test(text ?? ""),
    usage,
    echo: { role: "assistant", ...echo },
  };
}
