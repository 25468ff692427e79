import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/**
 * A webhook's far end, on loopback. `reply` is `{ status, body, headers }`, `{ hang: true }`, or a function of the
 * request that gives one. By default it answers with what Slack, Feishu and DingTalk all take for success.
 */
export async function startReceiver(reply = {}) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const { searchParams } = new URL(request.url, "http://localhost");
    const seen = {
      headers: request.headers,
      query: Object.fromEntries(searchParams),
      raw,
      body: raw && JSON.parse(raw),
    };
    requests.push(seen);
    const answer = typeof reply === "function" ? await reply(seen) : reply;
    if (answer.hang) return;
    response.writeHead(answer.status ?? 200, answer.headers).end(answer.body ?? '{"code":0,"errcode":0}');
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/hook/credential`, requests };
}
