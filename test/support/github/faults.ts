import { setTimeout as sleep } from "node:timers/promises";

const failure = (status, message, headers?) => Response.json({ message }, { status, headers });

/** Each gets `answer()`, which carries the request out, and gives the reply to send, if any. */
const FAULTS = {
  reset: ({ response }) => void response.destroy(),
  hang: () => undefined,
  429: () => failure(429, "You have exceeded a secondary rate limit.", { "retry-after": "0" }),
  500: () => failure(500, "Server Error"),
  async "502-stored"({ answer }) {
    await answer();
    return failure(502, "Server Error");
  },
  async cut({ answer, response }) {
    const reply = await answer();
    const body = Buffer.from(await reply.arrayBuffer());
    if (body.length === 0) return void response.destroy();
    response.writeHead(reply.status, { ...Object.fromEntries(reply.headers), "content-length": body.length });
    response.write(body.subarray(0, body.length >> 1), () => response.destroy());
  },
  html: () => new Response("<html><h1>Sign in to the proxy</h1></html>", { headers: { "content-type": "text/html" } }),
  async slow({ answer, ms = 300 }) {
    await sleep(ms);
    return answer();
  },
};

export function createFaults() {
  let rules = [];
  return {
    /**
     * `fault` is a name in FAULTS, a status, `{ status, message, headers }`, or a function like those in FAULTS.
     * It strikes `times` requests that match `on`, starting with the `nth` of them from now.
     */
    add(fault, { on, nth = 1, times = 1, ms } = {}) {
      const rule = { fault, strike: strikeOf(fault), on, nth, times, ms, seen: 0, hits: 0 };
      rules.push(rule);
      return rule;
    },
    clear() {
      rules = [];
    },
    isAboutToHang: () => rules.some(({ fault, hits, times }) => fault === "hang" && hits < times),
    apply(request, exchange) {
      const matching = rules.filter(({ on }) => matches(request, on));
      for (const rule of matching) rule.seen++;
      const rule = matching.find(({ seen, nth, hits, times }) => seen >= nth && hits < times);
      if (!rule) return exchange.answer();
      rule.hits++;
      return rule.strike({ ...exchange, request, ms: rule.ms });
    },
  };
}

/** A pattern is a RegExp for `METHOD /path`, or a text such as "POST /comments": a method, a part of the path, or both. */
export function matches({ method, path }, pattern = "") {
  if (pattern instanceof RegExp) return pattern.test(`${method} ${path}`);
  const [, wanted = method, part] = pattern.match(/^([A-Z]+)? ?(.*)$/);
  return wanted === method && path.includes(part);
}

function strikeOf(fault) {
  if (typeof fault === "function") return fault;
  if (typeof fault === "object") return () => failure(fault.status, fault.message ?? "Refused", fault.headers);
  if (FAULTS[fault]) return FAULTS[fault];
  if (typeof fault === "number") return () => failure(fault, "Refused");
  throw new Error(`No fault is called ${fault}. There are ${Object.keys(FAULTS).join(", ")}.`);
}
