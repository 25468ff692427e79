import { setTimeout as sleep } from "node:timers/promises";
import OpenAI from "openai";
import { chatCompletions } from "./chat.ts";
import { explainFailure, retryDelay } from "./failures.ts";
import type { Model, ModelSettings } from "./model.ts";
import { responses } from "./responses.ts";

export function connect(settings: ModelSettings): Model["complete"] {
  const client = new OpenAI({
    baseURL: settings.baseUrl,
    // Local servers need no key, but the SDK insists on one.
    apiKey: settings.apiKey ?? "none",
    // The SDK would retry an empty account, and its waits cannot be aborted.
    maxRetries: 0,
    // The caller's signal carries the time limit.
    timeout: 2 ** 31 - 1,
    logLevel: "off",
  });
  const send = settings.api === "chat" ? chatCompletions(client, settings.name) : responses(client, settings.name);

  return async (request, signal) => {
    for (let attempt = 1; ; attempt++) {
      try {
        return await send(request, signal);
      } catch (error) {
        signal.throwIfAborted();
        const delay = retryDelay(error, attempt);
        if (delay === undefined) throw explainFailure(error, settings);
        await sleep(delay, undefined, { signal });
      }
    }
  };
}
