import { createHmac } from "node:crypto";
import * as z from "zod";
import { composeMessage, plainText } from "../message.ts";
import { post } from "../post.ts";
import { type Sink, When } from "../sink.ts";

const Settings = z.strictObject({ url: z.string(), secret: z.string().optional(), when: When });

const name = "The webhook";

/** The whole notice as JSON, for a program. */
export const webhook = {
  name,
  schema: Settings,
  batch: "notice",
  send({ url, secret }, [notice], attempt) {
    // Chat servers such as Mattermost post `text` as it is, and would act on a mention in it.
    const text = plainText(composeMessage([notice])).replace(/@(?=all|channel|here|everyone)|<(?=[!@#])/gi, "$&\u200b");
    const body = JSON.stringify({ version: 1, ...notice, plan: undefined, text });
    return post({ name, url, body, headers: secret ? sign(secret, attempt.now, body) : {} }, attempt);
  },
} satisfies Sink<z.infer<typeof Settings>>;

function sign(secret: string, now: number, body: string) {
  const timestamp = String(Math.floor(now / 1000));
  const signature = createHmac("sha256", secret).update(`${timestamp}.${body}`).digest("hex");
  return { "x-agent-reach-timestamp": timestamp, "x-agent-reach-signature": `sha256=${signature}` };
}
