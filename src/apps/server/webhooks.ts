import { type Context, Hono } from "hono";
import { ALERT_SOURCES, type AlertSource } from "../../core/alert.ts";
import { parseAlerts } from "../../flows/monitor/alerts/parse.ts";
import { SIGNING } from "../../flows/monitor/alerts/signature.ts";
import { checkToken } from "./access.ts";
import { admitted, type Env, enforce, parseJson, readBody, refuse } from "./http.ts";
import type { Service } from "./service.ts";

const MAX_BODY_BYTES = 2_000_000;

/** Each authenticates, redacts, stores and answers 202. The work comes afterwards. */
export function webhookRoutes(service: Service): Hono<Env> {
  const { runner, metrics } = service;
  const routes = new Hono<Env>();
  for (const source of ALERT_SOURCES) {
    // Grafana can be set to PUT.
    routes.on(["POST", "PUT"], `/${source}`, async (c) => {
      const body = await authenticBody(c, source, service);
      const parsed = parseAlerts(parseJson(body), { source, redact: runner.redact });
      if (parsed.kind === "invalid") return refuse(400, parsed.reason);
      if (parsed.kind === "ignored") return c.json({ accepted: 0, runs: [], reason: parsed.reason }, 202);
      const runs = admitted(await runner.accept(parsed.batch));
      metrics.countAlerts(parsed.batch);
      return c.json({ accepted: parsed.batch.alerts.length, runs }, 202);
    });
  }
  return routes;
}

/** A signature stands in for the token on its sender's route. */
async function authenticBody(c: Context<Env>, source: AlertSource, { access, env }: Service): Promise<Buffer> {
  const header = (name: string) => c.req.header(name);
  const signing = SIGNING[source];
  const secret = signing && env[signing.variable]?.trim();
  if (!secret || header(signing.header) === undefined) {
    enforce(checkToken(header, access));
    return readBody(c, MAX_BODY_BYTES);
  }
  const body = await readBody(c, MAX_BODY_BYTES);
  const fault = signing.fault({ header, body, now: Date.now() }, secret);
  return fault ? refuse(401, `${fault}. Check the sender against ${signing.variable}.`) : body;
}
