import type { BuiltInCall } from "../built-in.ts";
import { type Answer, MAX_BODY_BYTES, mayGoOn } from "./answer.ts";
import { converse } from "./connection.ts";

/** These say that they have no end, so we do not wait for one. */
const STREAM_TYPES = /^(text\/event-stream|multipart\/x-mixed-replace)/i;
const STREAM_SAMPLE_MS = 1000;

/** One GET from this machine, with its body read to the end. */
export function getHere(call: BuiltInCall, url: URL, headers: Record<string, string>): Promise<Answer> {
  return converse<Answer>(call, url, {
    headers,
    hold(request, { resolve, reject, atDeadline }) {
      const startedAt = performance.now();
      const seconds = { dns: 0, connect: 0, tls: 0, firstByte: 0, total: 0 };
      const mark = (stage: keyof typeof seconds) => () => {
        seconds[stage] = (performance.now() - startedAt) / 1000;
      };
      request.on("socket", (socket) => {
        socket.once("lookup", mark("dns")).once("connect", mark("connect")).once("secureConnect", mark("tls"));
      });

      request.on("response", (response) => {
        mark("firstByte")();
        const { statusCode: status = 0, headersDistinct: headers, socket } = response;
        const address = socket.remoteAddress ?? "";
        const chunks: Buffer[] = [];
        let bytes = 0;
        function finish(cutShort?: Answer["cutShort"]): void {
          mark("total")();
          resolve({ status, headers, body: Buffer.concat(chunks), cutShort, address, seconds: { ...seconds } });
        }
        response.on("error", reject).on("end", finish);
        response.on("data", (chunk: Buffer) => {
          chunks.push(chunk);
          bytes += chunk.length;
          if (bytes > MAX_BODY_BYTES) finish("too large");
        });
        if (!mayGoOn(headers)) return;
        atDeadline(() => finish("still open"));
        if (STREAM_TYPES.test(headers["content-type"]?.[0] ?? ""))
          setTimeout(finish, STREAM_SAMPLE_MS, "still open").unref();
      });
      request.end();
    },
  });
}
