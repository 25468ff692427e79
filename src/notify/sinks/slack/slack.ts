import * as z from "zod";
import { composeMessage, fitted } from "../../message.ts";
import { post, refuseWebPage } from "../../post.ts";
import { type Sink, When } from "../../sink.ts";
import { fits, render } from "./blocks.ts";

const Settings = z
  .strictObject({
    url: z.string().optional().describe("An incoming webhook. With `token`, the address of Slack's API"),
    token: z.string().optional().describe("A bot token, for one message an outage with updates in its thread"),
    channel: z.string().optional().describe("With `token`: where it posts, by name or id"),
    app_token: z.string().optional().describe("With which `serve` hears the buttons. Default: SLACK_APP_TOKEN"),
    buttons: z.boolean().optional().describe("False leaves them out, where no server runs"),
    when: When,
  })
  .refine(
    ({ url, token, channel }) => (token === undefined ? url !== undefined && channel === undefined : channel),
    'Give either url, or token and channel. A channel that starts with # needs quotes: "#ops"',
  );
type Settings = z.infer<typeof Settings>;

const name = "Slack";

export const slack = {
  name,
  schema: Settings,
  batch: "digest",
  fits,
  pace: { perMinute: 60, burst: 10 },
  send({ url = "" }, notices, attempt) {
    const body = JSON.stringify(render(fitted(composeMessage(notices), fits)));
    return post({ name, url, body, read: (reply) => refuseWebPage(name, reply) }, attempt);
  },
} satisfies Sink<Settings>;

/** The same entry, when it has a `token`. */
export const slackBot = {
  ...slack,
  batch: "incident",
  // Each turn may edit a message, and Slack allows fifty edits a minute.
  pace: { perMinute: 50, burst: 10 },
  async send({ token = "", channel = "", url, buttons = true }, notices, attempt) {
    const { sendAsBot } = await import("./bot.ts");
    return sendAsBot({ token, channel, url, buttons }, notices, attempt);
  },
} satisfies Sink<Settings>;
