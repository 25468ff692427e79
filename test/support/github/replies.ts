import { HTTPException } from "hono/http-exception";

const MAX_BODY_CHARS = 65_536;

export function refuse(status, message, { headers, errors } = {}): never {
  const body = { message, errors, documentation_url: "https://docs.github.com/rest", status: String(status) };
  throw new HTTPException(status, { res: Response.json(body, { status, headers }) });
}

export function invalid(message): never {
  refuse(422, "Validation Failed", { errors: [{ code: "custom", message }] });
}

export function found(record) {
  return record ?? refuse(404, "Not Found");
}

/** The record whose `key` is the number in the route's parameter of that name. */
export function lookUp(c, records, key = "id") {
  return found(records.findLast((record) => record[key] === Number(c.req.param(key))));
}

export function checkBody(body) {
  if (body?.length > MAX_BODY_CHARS) invalid(`Body is too long (maximum is ${MAX_BODY_CHARS} characters)`);
}

/** One page of a list: 30 items unless asked, and never over 100. Some lists come inside an object, under `key`. */
export function page(c, items, key?) {
  const size = Math.min(Number(c.req.query("per_page") ?? 30), 100);
  const number = Number(c.req.query("page") ?? 1);
  if (number * size < items.length) {
    const next = new URL(c.req.url);
    next.searchParams.set("page", String(number + 1));
    c.header("link", `<${next}>; rel="next"`);
  }
  const shown = items.slice((number - 1) * size, number * size);
  return c.json(key ? { total_count: items.length, [key]: shown } : shown);
}
