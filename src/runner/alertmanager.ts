import * as z from "zod";
import { messageOf, UsageError } from "../core/errors.ts";
import { request } from "../core/http.ts";
import type { ListedAlert } from "../flows/incidents/state/observation.ts";
import { fingerprintOf } from "../flows/monitor/alerts/parse.ts";
import type { RunnerState } from "./state.ts";

const TIMEOUT_MS = 10_000;
const MAX_REPLY_BYTES = 50_000_000;

const Listing = z.array(
  z.object({ fingerprint: z.string(), updatedAt: z.string(), status: z.object({ state: z.string() }) }),
);

/** It comes from our own settings, and never from a webhook, whose sender could point us anywhere. */
export function alertmanagerAddress(env: NodeJS.ProcessEnv): URL | undefined {
  const text = env.AGENT_REACH_ALERTMANAGER_URL?.trim();
  if (!text) return undefined;
  if (/^https?:\/\//i.test(text) && URL.canParse(text)) return new URL(text.endsWith("/") ? text : `${text}/`);
  throw new UsageError("AGENT_REACH_ALERTMANAGER_URL is no web address. Write it like http://alertmanager:9093.");
}

/** Gives a function for Alertmanager's list of alerts, at most `maxAgeMs` old. It gives undefined if there is none to be had. */
export function followAlertmanager({ options, reportProblem }: RunnerState, maxAgeMs: number, stop: AbortSignal) {
  const address = alertmanagerAddress(options.env);
  let latest: { at: number; listed?: Record<string, ListedAlert> } | undefined;
  return async function listing() {
    if (!address || (latest && performance.now() - latest.at < maxAgeMs)) return latest?.listed;
    const hasFailedBefore = latest !== undefined && !latest.listed;
    const listed = await listAlerts(address, stop).catch((error) => {
      if (!hasFailedBefore && !stop.aborted) reportProblem(error);
      return undefined;
    });
    latest = { at: performance.now(), listed };
    return listed;
  };
}

/** Every alert that Alertmanager holds, by our fingerprint. Its webhooks say nothing of those that it has silenced. */
async function listAlerts(address: URL, stop: AbortSignal): Promise<Record<string, ListedAlert>> {
  const url = new URL("api/v2/alerts", address);
  const login = decodeURIComponent(`${url.username}:${url.password}`);
  const headers = url.username ? { authorization: `Basic ${Buffer.from(login).toString("base64")}` } : undefined;
  url.username = url.password = "";
  try {
    const signal = AbortSignal.any([stop, AbortSignal.timeout(TIMEOUT_MS)]);
    const response = await request(url, { headers, signal, redirect: "manual", size: MAX_REPLY_BYTES });
    const reply = await response.json().catch(() => undefined);
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    const alerts = Listing.safeParse(reply).data;
    if (!alerts) throw new Error("its answer is no list of alerts");
    return Object.fromEntries(
      alerts.map(({ fingerprint, updatedAt, status }) => [
        fingerprintOf(fingerprint),
        { isSilenced: status.state === "suppressed", updatedAt: Date.parse(updatedAt) || 0 },
      ]),
    );
  } catch (error) {
    throw new Error(
      `Alertmanager's silences could not be read (${messageOf(error)}), so reminders go on. Check AGENT_REACH_ALERTMANAGER_URL.`,
    );
  }
}
