import type { Context } from "hono";
import { digestOf } from "../../../flows/incidents/record.ts";
import { userOf } from "../access.ts";
import { type Env, readBody } from "../http.ts";
import { MAX_MESSAGE_BYTES } from "../requests.ts";

const REPEAT_MS = 30_000;
/** Someone may well want a second patrol soon after the first. */
const REPEATED_PATROL_MS = 3000;

/**
 * Gives a function that carries out a form. On a slow link people tap twice, and the browser shows only the second
 * answer. So a form that repeats the same person's last one is not carried out again, and gets the first one's result.
 */
export function createSubmissions() {
  const latest = new Map<string | undefined, { digest: string; result: Promise<unknown> }>();

  return async function submitted<Result>(c: Context<Env>, act: (fields: object) => Promise<Result>): Promise<Result> {
    const body = (await readBody(c, MAX_MESSAGE_BYTES)).toString();
    const user = userOf(c.req.header("authorization"));
    const digest = digestOf(c.req.path, body);
    const earlier = latest.get(user);
    if (earlier?.digest === digest) return earlier.result as Promise<Result>;

    const submission = { digest, result: act(Object.fromEntries(new URLSearchParams(body))) };
    const forget = () => latest.get(user) === submission && latest.delete(user);
    const keptMs = c.req.path.endsWith("/patrol") ? REPEATED_PATROL_MS : REPEAT_MS;
    latest.set(user, submission);
    submission.result.then(() => setTimeout(forget, keptMs).unref(), forget);
    return submission.result;
  };
}
