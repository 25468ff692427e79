import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { Admission } from "../../runner/contract.ts";
import type { Denial } from "./access.ts";

export type Env = { Bindings: HttpBindings };

/** Ends the request with `{ "error": reason }`. */
export function refuse(status: ContentfulStatusCode, reason: string): never {
  throw new HTTPException(status, { message: reason });
}

export function enforce(denial: Denial | undefined): void {
  if (denial) refuse(denial.status, denial.reason);
}

/** 503 and not 429, because Alertmanager tries again only after a 5xx. */
export function admitted(admission: Admission): string[] {
  return admission.kind === "accepted" ? admission.runIds : refuse(503, admission.reason);
}

/** `found` holds one item more than `limit` if there is another page. Its path keeps the filters. */
export function nextPage<Item extends { id: string }>(
  c: Context<Env>,
  found: Item[],
  { limit, timeOf }: { limit: number; timeOf(item: Item): number },
): { items: Item[]; next?: string } {
  const items = found.slice(0, limit);
  const last = found.length > limit && items.at(-1);
  if (!last) return { items };
  const query = new URLSearchParams({ ...c.req.query(), before: String(timeOf(last)), afterId: last.id });
  return { items, next: `${c.req.path}?${query}` };
}

export function listReply(c: Context<Env>, { items, next }: { items: object[]; next?: string }): Response {
  return c.json(items, 200, next ? { link: `<${next}>; rel="next"` } : {});
}

/** Read from Node's own stream, which is several times quicker than the web stream that Hono would wrap it in. */
export async function readBody({ env: { incoming } }: Context<Env>, maxBytes: number): Promise<Buffer> {
  const tooLarge = () => refuse(413, `The body is over ${maxBytes.toLocaleString("en-US")} bytes. Send less at once.`);
  if (Number(incoming.headers["content-length"]) > maxBytes) tooLarge();
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > maxBytes) tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function parseJson(body: Uint8Array): unknown {
  try {
    return JSON.parse(new TextDecoder().decode(body));
  } catch {
    // The parser's own message quotes the body, which is not redacted yet.
    return refuse(
      400,
      `The body is ${body.length === 0 ? "empty" : "not valid JSON"}. Send one JSON object, in UTF-8.`,
    );
  }
}

export function wantsPage(c: Context<Env>): boolean {
  return c.req.header("accept")?.includes("text/html") ?? false;
}
