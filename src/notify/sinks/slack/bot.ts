import { createHash } from "node:crypto";
import { type KnownBlock, WebClient } from "@slack/web-api";
import { composeMessage, fitted, type Message } from "../../message.ts";
import type { Notice } from "../../notice.ts";
import type { Attempt, Delivery } from "../../sink.ts";
import type { Posted, Standing, Threads } from "../../threads.ts";
import { fits, render } from "./blocks.ts";
import { clientOptions, failureOf, refusalIn, SILENT } from "./client.ts";

/** An outage that goes on changing is shown again with its next notice. */
const MAX_EDITS = 3;
/** A workspace may forbid edits. The thread then has the news. */
const CANNOT_EDIT = ["cant_update_message", "edit_window_closed"];

interface Settings {
  token: string;
  channel: string;
  url?: string;
  buttons: boolean;
}

interface Bot extends Settings {
  chat: WebClient["chat"];
  /** The ids of the notices that need no further attempt. */
  settled: Set<string>;
}

/** One message for each outage, which shows how it stands, and each piece of news in its thread. */
export async function sendAsBot(settings: Settings, notices: Notice[], attempt: Attempt): Promise<Delivery> {
  const { chat } = new WebClient(settings.token, { ...clientOptions(settings.url, attempt), logger: SILENT });
  const bot = { ...settings, chat, settled: new Set(attempt.settled?.flat()) };
  const { threads } = attempt;
  const threadOf = ({ page, details }: Notice) => page?.thread ?? details?.id;
  try {
    for (const thread of new Set(notices.map(threadOf))) {
      const news = notices.filter((notice) => threadOf(notice) === thread);
      const standing = thread && (await threads?.standing(thread, news));
      if (threads && thread && standing) await keepCurrent(bot, { threads, thread, standing }, news);
      else await tell(bot, news);
    }
    return { status: "delivered" };
  } catch (error) {
    return { ...failureOf(error), settled: [...bot.settled] };
  }
}

interface Outage {
  threads: Threads;
  thread: string;
  standing: Standing;
}

async function keepCurrent(bot: Bot, outage: Outage, news: Notice[]): Promise<void> {
  const { threads, thread, standing } = outage;
  const id = `${createHash("sha256").update(`${bot.token} ${bot.channel}`).digest("hex").slice(0, 12)}/${thread}`;
  let shown: string | undefined;
  async function postFirst(): Promise<Posted> {
    const body = bodyOf(bot, standing, id);
    const { channel, ts } = await bot.chat.postMessage({ channel: bot.channel, ...body });
    if (!channel || !ts) throw new Error("The reply names no message.");
    shown = JSON.stringify(body);
    return { channel, ts };
  }
  const posted = await threads.findOrPost(id, postFirst);
  // While it lasts, the first message says all that its opening would.
  const isSaid = ({ event }: Notice) => !standing.isOver && (event === "opened" || (event === "reopened" && shown));
  for (const notice of news.filter(isSaid)) bot.settled.add(notice.id);
  await tell(bot, news, posted);

  // Another process may edit it at the same moment, so what was shown is checked against how things stand afterwards.
  for (let edits = 0; edits < MAX_EDITS; edits++) {
    const body = bodyOf(bot, (await threads.standing(thread, news)) ?? standing, id);
    if (JSON.stringify(body) === shown) return;
    shown = JSON.stringify(body);
    try {
      await bot.chat.update({ ...posted, text: body.text, blocks: body.blocks });
    } catch (error) {
      const refusal = refusalIn(error) ?? "";
      if (CANNOT_EDIT.includes(refusal)) return;
      if (refusal !== "message_not_found") throw error;
      await threads.forget(id);
      return void (await threads.findOrPost(id, postFirst));
    }
  }
}

/** In the thread of `parent`, or else by itself. */
async function tell({ chat, channel, settled }: Bot, news: Notice[], parent?: Posted): Promise<void> {
  const untold = news.filter(({ id }) => !settled.has(id));
  if (untold.length === 0) return;
  const body = rendered(composeMessage(untold));
  if (!parent) await chat.postMessage({ channel, ...body });
  else
    await chat.postMessage({
      channel: parent.channel,
      thread_ts: parent.ts,
      reply_broadcast: untold.some(isUrgent),
      ...body,
    });
  for (const { id } of untold) settled.add(id);
}

/** Only those who follow a thread are told of a reply, so what must be noticed is shown in the channel too. */
function isUrgent({ event, isBrief, isCauseFound }: Notice): boolean {
  return event === "reminder" || (event === "changed" && !isBrief && !isCauseFound);
}

function bodyOf({ buttons }: Bot, { notice, handling, isOver, isAcknowledged }: Standing, id: string) {
  const message = composeMessage([notice]);
  const body = rendered({ ...message, parts: message.parts.toSpliced(1, 0, ...handling.map((text) => ({ text }))) });
  if (isOver || !buttons) return body;
  const button = (action_id: string, text: string) =>
    ({ type: "button", action_id, value: id, text: { type: "plain_text", text } }) as const;
  const elements = [...(isAcknowledged ? [] : [button("ack", "Acknowledge")]), button("snooze", "Snooze 1 hour")];
  // Under the summary, so that a phone shows them without scrolling.
  return { ...body, blocks: body.blocks.toSpliced(2, 0, { type: "actions", elements }) };
}

function rendered(message: Message) {
  const body = render(fitted(message, fits));
  return { ...body, blocks: body.blocks as KnownBlock[] };
}
