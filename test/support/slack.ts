// Slack's Web API and Socket Mode on loopback, written from their documentation, with the limits that it gives.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { WebSocketServer } from "ws";

const TOKENS = { SLACK_BOT_TOKEN: "bot-token-of-the-stand-in", SLACK_APP_TOKEN: "app-token-of-the-stand-in" };
const CHANNEL = { id: "C0PS", name: "#ops" };

/** `faults` lists answers to give first, each as `{ method, status, headers, body }`. */
export async function startSlack() {
  const [messages, faults, acknowledged, calls] = [[], [], [], []];
  const refuse = (error) => ({ ok: false, error });

  function problemWith({ text = "", blocks }) {
    if (blocks.length > 50 || blocks.some((block) => block.text?.text.length > 3000)) return "invalid_blocks";
    if (JSON.stringify(blocks).length > 11_000) return "msg_blocks_too_long";
    return Buffer.byteLength(text) > 4000 ? "msg_too_long" : undefined;
  }

  function answer(method, token, form) {
    const isApp = method === "apps.connections.open";
    if (token !== (isApp ? TOKENS.SLACK_APP_TOKEN : TOKENS.SLACK_BOT_TOKEN)) return refuse("invalid_auth");
    if (isApp) return { ok: true, url: `ws://${address}/link` };
    const given = { ...form, blocks: JSON.parse(form.blocks) };
    // An edit takes a channel's id, and not its name.
    const known = method === "chat.update" ? [CHANNEL.id] : [CHANNEL.id, CHANNEL.name];
    if (!known.includes(given.channel)) return refuse("channel_not_found");
    if (problemWith(given)) return refuse(problemWith(given));
    if (method === "chat.update") {
      const message = messages.find(({ ts }) => ts === given.ts);
      return message ? { ok: true, ts: Object.assign(message, given).ts } : refuse("message_not_found");
    }
    const ts = `1700000000.${String(calls.length * 10).padStart(6, "0")}`;
    messages.push({ ...given, ts });
    return { ok: true, channel: CHANNEL.id, ts };
  }

  const server = createServer(async (request, response) => {
    const method = request.url.replace("/api/", "");
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    calls.push(method);
    const index = faults.findIndex((fault) => fault.method === method);
    const [fault] = index < 0 ? [] : faults.splice(index, 1);
    const token = request.headers.authorization?.replace("Bearer ", "");
    const body = fault ? (fault.body ?? "") : answer(method, token, form);
    response
      .writeHead(fault?.status ?? 200, fault?.headers)
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
  const sockets = new WebSocketServer({ server });
  sockets.on("connection", (socket) => {
    socket.on("message", (frame) => acknowledged.push(JSON.parse(frame).envelope_id));
    socket.send(JSON.stringify({ type: "hello" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = `127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    for (const socket of sockets.clients) socket.terminate();
    server.close().closeAllConnections();
  });

  const send = (frame) => [...sockets.clients].at(-1).send(JSON.stringify(frame));
  const buttonsOf = ({ blocks }) => blocks.find(({ type }) => type === "actions")?.elements ?? [];
  return {
    ...{ messages, faults, acknowledged, calls, send, env: TOKENS, sockets: sockets.clients },
    sink: { slack: { token: "${{ env.SLACK_BOT_TOKEN }}", channel: CHANNEL.name, url: `http://${address}/api/` } },
    inChannel: () => messages.filter(({ thread_ts }) => !thread_ts),
    repliesTo: ({ ts }) => messages.filter(({ thread_ts }) => thread_ts === ts),
    shownIn: ({ blocks }) => blocks.flatMap((block) => block.text?.text ?? []).join("\n"),
    buttonsOf: (message) => buttonsOf(message).map((button) => button.text.text),
    press(message, label, { ts = message.ts, ...user } = {}) {
      const payload = {
        type: "block_actions",
        team: { id: "T1" },
        user: { id: "U1", username: "on-call", team_id: "T1", ...user },
        container: { type: "message", channel_id: CHANNEL.id, message_ts: ts },
        actions: [buttonsOf(message).find((button) => button.text.text === label)],
      };
      send({ type: "interactive", envelope_id: crypto.randomUUID(), payload });
    },
  };
}
