import { finished } from "node:stream/promises";
import { type Context, Hono } from "hono";
import { visible } from "../../core/report/inert.ts";
import { type PingReceived, pingNamed } from "../../flows/monitor/pings.ts";
import { createCapture } from "../../tools/capture.ts";
import { checkPingToken } from "./access.ts";
import { admitted, type Env, enforce, refuse } from "./http.ts";
import type { Service } from "./service.ts";

const CAPTURED_BYTES = 64 * 1024;
const KEPT_CHARS = 4000;
const MAX_EXIT_STATUS = 255;

/** The addresses and answers are those of Healthchecks, so that what pings it can ping us. Hono answers HEAD as GET. */
export function pingRoutes({ runner, access }: Service): Hono<Env> {
  return new Hono<Env>().on(["GET", "POST"], ["/:name", "/:name/", "/:name/:suffix"], async (c) => {
    enforce(checkPingToken((name) => c.req.header(name), access));
    const { name = "", suffix } = c.req.param() as { name?: string; suffix?: string };
    if (!runner.playbooks.some((playbook) => pingNamed(playbook, name)))
      refuse(404, 'No playbook has a ping of that name. Add it under "pings:" in one.');
    const meaning = meaningOf(suffix);
    if (meaning) {
      const output = meaning.says === "failed" ? await outputIn(c, runner.redact) : undefined;
      admitted(await runner.ping({ name, ...meaning, output }));
    }
    return c.text("OK", 200, { "cache-control": "no-store" });
  });
}

/** Undefined for `log`, which says nothing of the job's health. */
function meaningOf(suffix: string | undefined): Pick<PingReceived, "says" | "exitStatus"> | undefined {
  if (suffix === undefined) return { says: "succeeded" };
  if (suffix === "start") return { says: "started" };
  if (suffix === "fail") return { says: "failed" };
  if (suffix === "log") return undefined;
  const exitStatus = Number(suffix);
  if (!/^\d+$/.test(suffix) || exitStatus > MAX_EXIT_STATUS)
    refuse(400, "After a ping's name may come /start, /fail, /log or an exit status from 0 to 255.");
  return { says: exitStatus === 0 ? "succeeded" : "failed", exitStatus };
}

/** The end of what the job printed, however long that is. A failure counts even when its body breaks off. */
async function outputIn(c: Context<Env>, redact: (text: string) => string): Promise<string | undefined> {
  const capture = createCapture(CAPTURED_BYTES, (text) => redact(visible(text)));
  const { incoming } = c.env;
  await finished(incoming.on("data", capture.add)).catch(() => {});
  return capture.finish().text.trim().slice(-KEPT_CHARS) || undefined;
}
