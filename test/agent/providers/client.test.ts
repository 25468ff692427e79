import { describe, expect, it } from "vitest";
import { modelsFrom } from "../../../src/agent/providers/settings.ts";
import { ContextOverflow, ModelError } from "../../../src/core/model.ts";
import { calls, startModel } from "../../support/model.ts";

const DISK = { name: "disk", description: "Free space", parameters: { type: "object", properties: {} } };
const QUESTION = { role: "user", text: "Is it full?" };
const KEY = "sk-test-0123456789";

async function connect(api, ...steps) {
  const server = await startModel(...steps);
  const { main } = modelsFrom({ ...server.env, AGENT_REACH_API: api, OPENAI_API_KEY: KEY });
  const ask = (messages = [QUESTION], signal = new AbortController().signal) =>
    main.complete({ instructions: "Be brief.", messages, tools: [DISK], maxOutputTokens: 500 }, signal);
  return { ask, requests: server.requests };
}

/** The header keeps the waits between attempts short. */
const refusal = (status, error, headers = { "retry-after": "0.001" }) => ({ status, body: { error }, headers });
const completion = (choice) => ({ status: 200, body: { choices: [choice] } });
const response = (fields) => ({ status: 200, body: { object: "response", output: [], ...fields } });

describe.each(["chat", "responses"])("the %s API", (api) => {
  it("gives the text and what it cost", async () => {
    const { ask, requests } = await connect(api, "It is full.");
    expect(await ask()).toMatchObject({
      text: "It is full.",
      calls: [],
      usage: { inputTokens: 1000, outputTokens: 50 },
    });
    expect(requests[0].path).toBe(api === "chat" ? "/v1/chat/completions" : "/v1/responses");
    expect(requests[0].headers.authorization).toBe(`Bearer ${KEY}`);
    expect(requests[0].text.trim()).toBe("Be brief.\nIs it full?");
  });

  it("sends no option that some provider refuses", async () => {
    const { ask, requests } = await connect(api, "Yes.");
    await ask();
    const plain =
      api === "chat" ? ["max_tokens", "messages"] : ["include", "input", "instructions", "max_output_tokens", "store"];
    expect(Object.keys(requests[0].body).sort()).toEqual([...plain, "model", "tools"].sort());
  });

  it("answers each call under its own id", async () => {
    const { ask, requests } = await connect(api, calls(["disk", { path: "/" }], ["disk", { path: "/var" }]), "Yes.");
    const reply = await ask();
    expect(reply.calls.map((call) => JSON.parse(call.arguments).path)).toEqual(["/", "/var"]);
    await ask([
      QUESTION,
      { role: "assistant", reply },
      ...reply.calls.map(({ id }) => ({ role: "tool", callId: id, text: id })),
    ]);
    const { messages, input } = requests[1].body;
    const results = (messages ?? input)
      .slice(-2)
      .map((item) => [item.tool_call_id ?? item.call_id, item.content ?? item.output]);
    expect(results).toEqual(reply.calls.map(({ id }) => [id, id]));
  });

  it("drops the calls of a reply that was cut short, from the history too", async () => {
    const { ask, requests } = await connect(api, { ...calls(["disk"]), cutShort: true }, "Yes.");
    const reply = await ask();
    expect(reply).toMatchObject({ calls: [], cutShort: true });
    await ask([QUESTION, { role: "assistant", reply }, QUESTION]);
    // Providers refuse a call that has no result, and reasoning that nothing follows.
    const { messages, input } = requests[1].body;
    expect(JSON.stringify(messages ?? input)).not.toMatch(/call_|rs_|null/);
  });

  it.each([
    [
      "a bad key",
      refusal(401, { message: `Incorrect API key: ${KEY}` }),
      /refused the key \(check OPENAI_API_KEY\)$/,
      1,
    ],
    ["a key repeated in another error", refusal(403, { message: `${KEY} is blocked` }), /\(403 \S+ is blocked\)/, 1],
    ["an unknown model", refusal(404, { message: "No such model" }), /check AGENT_REACH_MODEL.*No such model/, 1],
    ["no quota", refusal(429, { type: "insufficient_quota", code: "credit_balance_exhausted" }), /out of quota/, 1],
    ["no balance at DeepSeek", refusal(402, { message: "Insufficient Balance" }), /out of quota/, 1],
    ["a lasting rate limit", refusal(429, { message: "Slow down" }), /rate limit.*Slow down/, 3],
    ["a rate limit on tokens", refusal(429, { message: "Too many tokens, please wait" }), /rate limit/, 3],
    ["a long Retry-After", refusal(429, { message: "Later" }, { "retry-after": "3600" }), /rate limit/, 1],
    ["a Retry-After date", refusal(429, {}, { "retry-after": "Fri, 01 Jan 2100 00:00:00 GMT" }), /rate limit/, 1],
    ["an outage", refusal(503, { message: "Overloaded" }), /answered with an error.*Overloaded/, 3],
    [
      "an HTML page",
      { status: 200, body: "<html>Sign in", headers: { "content-type": "text/html" } },
      /not its API/,
      1,
    ],
    [
      "a gateway's error page",
      { status: 502, body: "<html><body>nginx</body></html>", headers: { "retry-after": "0.001" } },
      /\(502 with a web page\)/,
      3,
    ],
    ["JSON that is cut off", { status: 200, body: '{"choices": [' }, /cut off/, 1],
    ["JSON of another shape", { status: 200, body: { hello: 1 } }, /not its API/, 1],
    [
      "an error sent as a success",
      { status: 200, body: { error: { message: "Upstream is down" } } },
      /Upstream is down/,
      1,
    ],
  ])("explains %s", async (_, step, message, attempts) => {
    const { ask, requests } = await connect(api, step);
    const error = await ask().catch((thrown) => thrown);
    expect(error.constructor).toBe(ModelError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain(KEY);
    expect(requests).toHaveLength(attempts);
  });

  it.each([
    ["OpenAI", refusal(400, { code: "context_length_exceeded" })],
    ["llama.cpp", refusal(400, { type: "exceed_context_size_error" })],
    ["an older llama.cpp", refusal(500, { message: "the request exceeds the available context size" })],
    ["vLLM", { status: 400, body: { object: "error", message: "This model's maximum context length is 4096 tokens" } }],
    ["Anthropic", refusal(400, { message: "prompt is too long: 210000 tokens > 200000 maximum" })],
    ["Gemini", { status: 400, body: [{ error: { message: "The input token count (9) exceeds the maximum" } }] }],
    ["a proxy", { status: 413, body: "Request Entity Too Large" }],
  ])("knows a full context at %s", async (_, step) => {
    const { ask, requests } = await connect(api, step);
    await expect(ask()).rejects.toBeInstanceOf(ContextOverflow);
    expect(requests).toHaveLength(1);
  });

  it.each([
    ["a 429", refusal(429, {})],
    ["a 502", refusal(502, {})],
    ["a reset", { reset: true }],
    ["a reply that breaks off", { cut: true }],
  ])("tries again after %s", async (_, step) => {
    const { ask } = await connect(api, step, "Yes.");
    expect((await ask()).text).toBe("Yes.");
  });

  it.each([
    ["hangs", { hang: true }],
    ["asks us to wait", refusal(429, {}, { "retry-after": "59" })],
  ])("stops with the caller's reason when the server %s", async (_, step) => {
    const stop = new AbortController();
    const reason = new Error("Enough");
    const { ask } = await connect(api, () => {
      setTimeout(() => stop.abort(reason), 50);
      return step;
    });
    await expect(ask([QUESTION], stop.signal)).rejects.toBe(reason);
  });
});

describe("servers of Chat Completions", () => {
  it.each([
    ["Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'", "max_completion_tokens", 500],
    ["Function tools with reasoning_effort are not supported", "reasoning_effort", "none"],
    ["parameter.enable_thinking must be set to false for non-streaming calls", "enable_thinking", false],
    ["gemma does not support tools", "tools", undefined],
    ['"auto" tool choice requires --enable-auto-tool-choice', "tools", undefined],
    ["tools param requires --jinja flag", "tools", undefined],
  ])("get what they ask for, from then on: %s", async (message, key, value) => {
    const { ask, requests } = await connect("chat", ({ body }) =>
      body[key] === value ? "Yes." : refusal(400, { message }),
    );
    await ask();
    expect((await ask()).text).toBe("Yes.");
    expect(requests).toHaveLength(3);
  });

  it("name the other API when a model cannot stop reasoning", async () => {
    const { ask, requests } = await connect(
      "chat",
      refusal(400, { param: "reasoning_effort", message: "Unsupported" }),
    );
    await expect(ask()).rejects.toThrow("AGENT_REACH_API=responses");
    expect(requests).toHaveLength(2);
  });

  it("get DeepSeek's reasoning and Gemini's signatures back unchanged", async () => {
    const call = { id: "a", type: "function", function: { name: "disk", arguments: "{}" } };
    const tool_calls = [{ ...call, extra_content: { google: { thought_signature: "sealed" } } }];
    const message = { role: "assistant", content: null, reasoning_content: "Hm.", tool_calls };
    const { ask, requests } = await connect("chat", completion({ finish_reason: "stop", message }));
    await ask([QUESTION, { role: "assistant", reply: await ask() }]);
    expect(requests[1].body.messages.at(-1)).toEqual(message);
  });

  it.each([
    ["text in parts", { content: [{ type: "thinking" }, { type: "text", text: "Yes." }] }, { text: "Yes." }],
    ["nothing at all", { content: null, tool_calls: null }, { text: "", calls: [], usage: undefined }],
    [
      "arguments as an object",
      { tool_calls: [{ id: "a", function: { name: "disk", arguments: { n: 1 } } }] },
      { calls: [{ arguments: '{"n":1}' }] },
    ],
    [
      "a call with no id",
      { tool_calls: [{ id: null, function: { name: "disk" } }] },
      { calls: [{ name: "disk", arguments: "{}" }] },
    ],
  ])("may send %s", async (_, message, reply) => {
    const { ask } = await connect("chat", completion({ message }));
    expect(await ask()).toMatchObject(reply);
  });
});

it("leaves nothing stored with the Responses API, and replays the sealed reasoning", async () => {
  const { ask, requests } = await connect("responses", calls(["disk"]));
  await ask([QUESTION, { role: "assistant", reply: await ask() }]);
  expect(requests[1].body).toMatchObject({ store: false, tools: [{ type: "function", name: "disk", strict: false }] });
  expect(requests[1].body.input[1]).toMatchObject({ type: "reasoning", encrypted_content: "sealed" });
});

it.each([
  ["chat", completion({ message: { content: null, refusal: "No." } })],
  ["responses", response({ output: [{ type: "message", content: [{ type: "refusal", refusal: "No." }] }] })],
])("says when the model declines (%s, %#)", async (api, step) => {
  const { ask } = await connect(api, step);
  await expect(ask()).rejects.toThrow("the model declined to answer");
});

it.each([
  ["chat", completion({ finish_reason: "content_filter", message: {} })],
  ["chat", completion({ finish_reason: "content_filter: PROHIBITED_CONTENT", index: 0 })],
  ["chat", completion({ finish_reason: "RECITATION", message: null })],
  ["chat", refusal(400, { code: "content_filter", message: "The response was filtered" })],
  ["responses", response({ incomplete_details: { reason: "content_filter" } })],
])("says when the provider filters the reply (%s, %#)", async (api, step) => {
  const { ask } = await connect(api, step);
  await expect(ask()).rejects.toThrow("the model declined to answer (filtered by its provider: ");
});

it.each([
  [{ prompt_tokens: 100, completion_tokens: 20, total_tokens: 920 }, 820],
  [{ prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 }, 20],
  [{ prompt_tokens: 100, completion_tokens: 20, total_tokens: 0 }, 20],
  [{ prompt_tokens: 100, total_tokens: 600 }, 500],
])("counts thinking that is only in the total: %j", async (usage, outputTokens) => {
  const { ask } = await connect("chat", { status: 200, body: { choices: [{ message: { content: "Yes." } }], usage } });
  expect((await ask()).usage).toEqual({ inputTokens: 100, outputTokens });
});

it("takes a reply that hit the limit with no message as thought", async () => {
  const { ask } = await connect("chat", completion({ finish_reason: "length" }));
  expect(await ask()).toMatchObject({ text: "", onlyThought: true });
});

it("reads the wait in Gemini's list of errors, and gives up at once on an hour", async () => {
  const body = [{ error: { code: 429, message: "Quota exceeded", details: [{ retryDelay: "3600s" }] } }];
  const { ask, requests } = await connect("chat", { status: 429, body });
  await expect(ask()).rejects.toThrow("rate limit");
  expect(requests).toHaveLength(1);
});

it("names the server that it cannot reach", async () => {
  const { ask } = await connect("chat", { reset: true });
  await expect(ask()).rejects.toThrow(/127\.0\.0\.1:\d+ could not be reached \(check OPENAI_BASE_URL\)/);
});
