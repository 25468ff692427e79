import { setTimeout as sleep } from "node:timers/promises";
import { SocketModeClient } from "@slack/socket-mode";
import { EnvHttpProxyAgent } from "undici";
import * as z from "zod";
import { oneLine } from "../../../core/report/inert.ts";
import type { Posted } from "../../threads.ts";
import { clientOptions, failureOf, SILENT } from "./client.ts";

const TIMEOUT_MS = 10_000;
const FIRST_RETRY_MS = 500;
const LAST_RETRY_MS = 60_000;

const Payload = z.object({
  type: z.literal("block_actions"),
  team: z.object({ id: z.string() }).nullish(),
  user: z.object({
    id: z.string(),
    username: z.string().optional(),
    name: z.string().optional(),
    team_id: z.string().optional(),
  }),
  container: z.object({ channel_id: z.string(), message_ts: z.string() }),
  actions: z.tuple([z.object({ action_id: z.enum(["ack", "snooze"]), value: z.string().regex(/^[\w./]{1,100}$/) })]),
});

export interface Click {
  action: "ack" | "snooze";
  /** What `Threads` knows the message by, and the message that was really pressed. */
  id: string;
  message: Posted;
  by: string;
}

interface Listener {
  appToken: string;
  url?: string;
  signal: AbortSignal;
  onClick(click: Click): Promise<void>;
  onProblem(error: unknown): void;
}

/** Hears the buttons through Socket Mode, until `signal` aborts. */
export async function listenForClicks(listener: Listener): Promise<void> {
  const { signal, onProblem } = listener;
  for (let waitMs = FIRST_RETRY_MS; !signal.aborted; waitMs = Math.min(2 * waitMs, LAST_RETRY_MS)) {
    try {
      await connection(listener);
      waitMs = FIRST_RETRY_MS;
    } catch (error) {
      const reason = error ? failureOf(error).reason : "Slack's socket closed before it said hello.";
      if (!signal.aborted) onProblem(new Error(`Slack's buttons are not being heard. ${reason}`));
    }
    await sleep(waitMs, undefined, { signal }).catch(() => {});
  }
}

/** Ends when Slack closes it, as it does every few hours. */
async function connection({ appToken, url, signal, onClick, onProblem }: Listener): Promise<void> {
  const hasProxy = Object.entries(process.env).some(([name, value]) => value && /^https?_proxy$/i.test(name));
  const client = new SocketModeClient({
    appToken,
    logger: SILENT,
    // Its own reconnecting ends the process if the network is down, which is when we are needed.
    autoReconnectEnabled: false,
    clientOptions: clientOptions(url, { timeoutMs: TIMEOUT_MS, signal }),
    dispatcher: hasProxy ? new EnvHttpProxyAgent() : undefined,
  });
  client.on("interactive", ({ ack, body }: { ack(): Promise<void>; body: unknown }) => {
    const click = clickIn(body);
    Promise.all([ack(), click && onClick(click)]).catch(onProblem);
  });
  const ended = new Promise((resolve) => client.once("disconnected", resolve));
  const disconnect = () => void client.disconnect();
  signal.addEventListener("abort", disconnect);
  try {
    await client.start();
    await ended;
  } finally {
    signal.removeEventListener("abort", disconnect);
  }
}

function clickIn(body: unknown): Click | undefined {
  const { data } = Payload.safeParse(body);
  if (!data) return undefined;
  const {
    team,
    user,
    container,
    actions: [{ action_id: action, value: id }],
  } = data;
  // A channel may be shared with another company, whose people see the buttons too.
  if (team && user.team_id && user.team_id !== team.id) return undefined;
  const by = oneLine(`${user.username ?? user.name ?? "Someone"} (Slack ${user.id})`, 100);
  return { action, id, by, message: { channel: container.channel_id, ts: container.message_ts } };
}
