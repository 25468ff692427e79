/** What one GET brought, whether it was made from here or from a target's host. */
export interface Answer {
  status: number;
  /** By lower-case name. */
  headers: Record<string, string[] | undefined>;
  /** As it was sent, so perhaps compressed. */
  body: Buffer;
  /** Why the body is not whole: it passed our limit, or it is a stream that was still going. */
  cutShort?: "too large" | "still open";
  /** The server's IP address, or the proxy's. */
  address: string;
  /** The seconds at which each stage ended. A stage that did not happen has 0. */
  seconds: Record<"dns" | "connect" | "tls" | "firstByte" | "total", number>;
}

export const MAX_BODY_BYTES = 10 * 2 ** 20;

export const REQUEST_HEADERS = { accept: "*/*", "accept-encoding": "gzip, br", "user-agent": "agent-reach" };

/** With no length, a body may be a stream, and it is no fault that it goes on. With one, it is a page that has stalled. */
export function mayGoOn(headers: Answer["headers"]): boolean {
  return headers["content-length"] === undefined;
}
