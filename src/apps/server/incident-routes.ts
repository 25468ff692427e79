import { type Context, Hono } from "hono";
import * as z from "zod";
import { oneLine, visible } from "../../core/report/inert.ts";
import { signPlan } from "../../flows/approval/approvers.ts";
import type { Author } from "../../flows/incidents/handling.ts";
import { summarise } from "../../flows/incidents/summary.ts";
import { isZone } from "../../notify/zone.ts";
import type { Runner } from "../../runner/contract.ts";
import { INCIDENT_COMMANDS } from "../../runner/incidents/commands.ts";
import type { IncidentDetail } from "../../runner/incidents/details.ts";
import { incidentMarkdown } from "../../runner/incidents/markdown.ts";
import { userOf } from "./access.ts";
import { admitted, type Env, listReply, nextPage, parseJson, readBody, refuse } from "./http.ts";
import { IncidentQuery, MAX_MESSAGE_BYTES, MAX_REQUEST_CHARS, parseInput } from "./requests.ts";

const DEFAULT_LIMIT = 1000;
const MAX_NOTE_CHARS = 4000;

export const Authored = z.strictObject({
  by: z.string().trim().min(1).max(100).optional(),
  note: z.string().trim().max(MAX_NOTE_CHARS).optional(),
});
const Snooze = Authored.extend({ duration: z.string().max(20).optional() });
const Question = Authored.extend({ request: z.string().trim().min(1).max(MAX_REQUEST_CHARS) });
const Approval = z.strictObject({ plan: z.string().min(1).max(100), credential: z.string().min(1).max(1000) });

export function incidentApi(runner: Runner): Hono<Env> {
  return new Hono<Env>()
    .get("/", async (c) => {
      const { state = "open", limit = DEFAULT_LIMIT, ...filter } = parseInput(IncidentQuery, c.req.query());
      return listReply(c, await listIncidents(c, runner, { ...filter, state, limit }));
    })
    .get("/:id", async (c) => c.json(await findIncident(runner, c.req.param("id"))))
    .get("/:id/markdown", async (c) => markdownReply(c, await findIncident(runner, c.req.param("id"))))
    .post("/:id/:command", async (c) => {
      const body = await readBody(c, MAX_MESSAGE_BYTES);
      const runId = await actOnIncident(c, runner, body.length > 0 ? parseJson(body) : {});
      if (runId) return c.json({ id: runId, status: "queued" }, 202, { location: `/api/runs/${runId}` });
      return c.json(await findIncident(runner, c.req.param("id")));
    });
}

export async function listIncidents(
  c: Context<Env>,
  { history }: Runner,
  { state, limit, ...filter }: z.infer<typeof IncidentQuery> & { limit: number },
) {
  const found = await history.openings({ ...filter, state: state === "all" ? undefined : state, limit: limit + 1 });
  return nextPage(
    c,
    found.map((opening) => summarise(opening)),
    { limit, timeOf: ({ openedAt }) => openedAt },
  );
}

export async function findIncident({ history }: Runner, id: string): Promise<IncidentDetail> {
  return (await history.incident(id)) ?? refuse(404, "There is no such incident. It may be past the retention limit.");
}

/** Without a public address, its links lead to the address that the reader used. */
export function markdownOf(c: Context<Env>, detail: IncidentDetail): string {
  const zone = c.req.query("zone") ?? "UTC";
  if (!isZone(zone)) refuse(400, "Correct zone: give one like Europe/Berlin.");
  return incidentMarkdown(
    { ...detail, url: detail.url ?? new URL(`/incidents/${detail.id}`, c.req.url).href },
    { zone },
  );
}

export function markdownReply(c: Context<Env>, detail: IncidentDetail): Response {
  return c.body(markdownOf(c, detail), 200, {
    "content-type": "text/markdown; charset=utf-8",
    "content-disposition": `inline; filename="incident-${detail.id}.md"`,
  });
}

export function authorOf(c: Context<Env>, runner: Runner, given: z.infer<typeof Authored>): Author {
  const { by = userOf(c.req.header("authorization")), note } = given;
  return {
    by: oneLine(safe(runner, by ?? (c.req.path.startsWith("/api") ? "An API client" : "Someone")), 100),
    note: note ? safe(runner, note) : undefined,
  };
}

function safe(runner: Runner, text: string): string {
  return runner.redact(visible(text.replaceAll("\r\n", "\n")));
}

/** Carries out the `:command` of a form or of the API. Gives the id of the run, for one that starts a run. */
export async function actOnIncident(c: Context<Env>, runner: Runner, input: unknown): Promise<string | undefined> {
  const { id = "", command = "" } = c.req.param() as Record<string, string>;
  const incident = await findIncident(runner, id);
  if (command === "approve") {
    const { plan, credential } = parseInput(Approval, input);
    const admission = await runner.approve(incident, { planId: plan, signature: signPlan(credential, plan) });
    if (admission.kind !== "refused") return admitted(admission)[0];
    return refuse(admission.isUnauthorised ? 403 : 409, admission.reason);
  }
  if (command === "patrol" || command === "ask") {
    const question = command === "ask" ? parseInput(Question, input) : undefined;
    const author = authorOf(c, runner, question ?? parseInput(Authored, input));
    return admitted(
      await runner.submitFor(incident, { ...author, request: question && safe(runner, question.request) }),
    )[0];
  }
  const kind = INCIDENT_COMMANDS.find((known) => known === command);
  if (!kind) return refuse(404, `An incident takes ${INCIDENT_COMMANDS.join(", ")}, patrol, ask and approve.`);
  const given: z.infer<typeof Snooze> = parseInput(kind === "snooze" ? Snooze : Authored, input);
  const refusal = await runner.command(incident, { ...authorOf(c, runner, given), kind, duration: given.duration });
  return refusal ? refuse(409, refusal) : undefined;
}
