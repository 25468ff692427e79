import { createHmac } from "node:crypto";
import * as z from "zod";
import { type ErrorCodes, readCodedReply } from "../coded-reply.ts";
import { composeMessage, fitted, type Message, plainPart } from "../message.ts";
import { post, type Reply } from "../post.ts";
import { type Sink, When } from "../sink.ts";

const Settings = z.strictObject({ url: z.string(), secret: z.string().optional(), when: When });

const name = "Feishu";
/** It takes 20 KB, and the signature needs some of that. */
const MAX_BYTES = 19_900;

const CODES: ErrorCodes = {
  9499: { meaning: "it could not read the message" },
  11232: { meaning: "too many messages", waitMs: 60_000 },
  19021: { meaning: "the signature is wrong. Check the sink's secret and this machine's clock" },
  19022: { meaning: "this machine's address is not on the bot's list" },
  19024: { meaning: 'the bot wants a keyword. Make "Agent-Reach" one of its keywords' },
};

export const feishu = {
  name,
  schema: Settings,
  batch: "digest",
  fits,
  // It also takes no more than five in a second.
  pace: { perMinute: 100, burst: 4 },
  send({ url, secret }, notices, attempt) {
    const signature = secret ? sign(secret, attempt.now) : {};
    const body = JSON.stringify({ ...signature, ...render(fitted(composeMessage(notices), fits)) });
    return post({ name, url, secret, body, read }, attempt);
  },
} satisfies Sink<z.infer<typeof Settings>>;

function fits(message: Message): boolean {
  return Buffer.byteLength(JSON.stringify(render(message))) <= MAX_BYTES;
}

function read(reply: Reply) {
  return readCodedReply(reply, { name, field: "code", codes: CODES });
}

/** The time and the secret are the key, and the message is empty. */
function sign(secret: string, now: number) {
  const timestamp = String(Math.floor(now / 1000));
  return { timestamp, sign: createHmac("sha256", `${timestamp}\n${secret}`).digest("base64") };
}

function render({ headline, parts, links, footer }: Message) {
  const anchors = links.flatMap(({ text, url }) => [{ tag: "a", text, href: url }, textElement(" · ")]);
  const content = [...parts.map((part) => [textElement(`${plainPart(part)}\n`)]), [...anchors, textElement(footer)]];
  return { msg_type: "post", content: { post: { zh_cn: { title: withoutTags(headline), content } } } };
}

function textElement(text: string) {
  return { tag: "text", text: withoutTags(text) };
}

/** An `<at>` tag in text mentions people. */
function withoutTags(text: string): string {
  return text.replace(/<(?=[\s/]*[a-z])/gi, "<\u200b");
}
