import { type BuiltInCall, CommandFailed } from "../built-in.ts";
import { type Answer, REQUEST_HEADERS } from "./answer.ts";
import { getHere } from "./get-here.ts";

const MAX_REDIRECTS = 10;
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];

/** Where a visitor to an address ends. */
export interface Visit {
  answer: Answer;
  /** The addresses that it was sent on to, in order. */
  followed: URL[];
  /** Where the last answer sends it, if that host is not listed. */
  notFollowed?: URL;
  /** What the redirects before the last answer took. */
  secondsBefore: number;
}

/** The checks of one round judge one visit. */
export function visit(call: BuiltInCall, address: string): Promise<Visit> {
  return call.shared(address, () => followRedirects(call, new URL(address)));
}

async function followRedirects(call: BuiltInCall, start: URL): Promise<Visit> {
  const get = call.command.ssh ? (await import("./get-over-ssh.ts")).getOverSsh : getHere;
  // Some sites set a cookie and send the visitor back to the same address, which is no loop.
  const cookies = new Map<string, string>();
  const followed: URL[] = [];
  let secondsBefore = 0;
  let url = start;
  while (followed.length <= MAX_REDIRECTS) {
    const cookie = [...cookies.values()].join("; ");
    const answer = await get(call, url, cookie ? { ...REQUEST_HEADERS, cookie } : REQUEST_HEADERS);
    const next = redirectOf(answer, url);
    if (!next || !(await isListed(call, next))) return { answer, followed, notFollowed: next, secondsBefore };

    for (const [pair = ""] of (answer.headers["set-cookie"] ?? []).map((header) => header.split(";"))) {
      cookies.set(pair.split("=")[0] ?? "", pair);
    }
    const isSameSite = [next.hostname, twinOf(next).hostname].includes(url.hostname);
    if (!isSameSite) cookies.clear();
    secondsBefore += answer.seconds.total;
    followed.push(next);
    url = next;
  }
  throw new CommandFailed(`${start.href} redirects in a loop, and no page came after ${MAX_REDIRECTS} redirects`);
}

function redirectOf({ status, headers }: Answer, from: URL): URL | undefined {
  if (!REDIRECT_STATUSES.includes(status)) return undefined;
  const [location] = headers.location ?? [];
  const next = location === undefined ? null : URL.parse(location.replace(/[\x80-\xff]/g, escaped), from.href);
  if (next) return next;
  throw new CommandFailed(`${from.href} answers ${status}, and gives no address to go to`);
}

/** Node reads each byte of a header as a letter, and a browser sends such a byte back as it came. */
function escaped(byte: string): string {
  return `%${byte.charCodeAt(0).toString(16).toUpperCase()}`;
}

async function isListed(call: BuiltInCall, url: URL): Promise<boolean> {
  return (await call.accepts({ url: url.href })) || call.accepts({ url: twinOf(url).href });
}

/** The same address with `www.`, or without it. */
function twinOf(url: URL): URL {
  const twin = new URL(url);
  twin.hostname = url.hostname.startsWith("www.") ? url.hostname.slice("www.".length) : `www.${url.hostname}`;
  return twin;
}
