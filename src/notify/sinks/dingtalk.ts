import { createHmac } from "node:crypto";
import * as z from "zod";
import { type ErrorCodes, readCodedReply } from "../coded-reply.ts";
import { composeMessage, fitted, type Message, plainText } from "../message.ts";
import { post, type Reply } from "../post.ts";
import { type Sink, When } from "../sink.ts";

const Settings = z.strictObject({ url: z.string(), secret: z.string().optional(), when: When });

const name = "DingTalk";
const MAX_BYTES = 20_000;

const CODES: ErrorCodes = {
  [-1]: { meaning: "it is busy", waitMs: 10_000 },
  90030: { meaning: "the organisation's quota of calls is used up", waitMs: 3_600_000 },
  130101: { meaning: "too many messages", waitMs: 600_000 },
  310000: {
    meaning: "the bot's security settings refused it. Check the sink's secret, the keywords and the addresses",
  },
  410100: { meaning: "too many messages", waitMs: 600_000 },
  460101: { meaning: "the message is too long" },
};

export const dingtalk = {
  name,
  schema: Settings,
  batch: "digest",
  fits,
  // The 21st message in a minute blocks the bot for ten.
  pace: { perMinute: 20, burst: 4 },
  send({ url, secret }, notices, attempt) {
    const body = JSON.stringify(render(fitted(composeMessage(notices), fits)));
    return post({ name, url, secret, body, query: secret ? sign(secret, attempt.now) : {}, read }, attempt);
  },
} satisfies Sink<z.infer<typeof Settings>>;

function fits(message: Message): boolean {
  return Buffer.byteLength(JSON.stringify(render(message))) <= MAX_BYTES;
}

function read(reply: Reply) {
  return readCodedReply(reply, { name, field: "errcode", codes: CODES });
}

function sign(secret: string, now: number) {
  return { timestamp: String(now), sign: createHmac("sha256", secret).update(`${now}\n${secret}`).digest("base64") };
}

/** Plain text, because DingTalk documents no way to escape its Markdown. Only the `at` field mentions anyone. */
function render(message: Message) {
  return { msgtype: "text", text: { content: plainText(message) }, at: { isAtAll: false } };
}
