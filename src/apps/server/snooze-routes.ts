import { type Context, Hono } from "hono";
import * as z from "zod";
import type { Snooze } from "../../flows/incidents/policy.ts";
import { suggest } from "../../playbook/problem.ts";
import type { Runner } from "../../runner/contract.ts";
import { nameOfSubject } from "../../runner/incidents/snoozes.ts";
import { type Env, parseJson, readBody, refuse } from "./http.ts";
import { Authored, authorOf } from "./incident-routes.ts";
import { MAX_MESSAGE_BYTES, parseInput } from "./requests.ts";

const SnoozeInput = Authored.extend({
  name: z.string().max(300),
  duration: z.string().max(20),
  at: z.string().max(40).optional(),
  zone: z.string().trim().max(60).default("UTC"),
});

/** Snoozes of playbooks and targets. An incident's own is one of its commands. */
export function snoozeApi(runner: Runner): Hono<Env> {
  return new Hono<Env>()
    .get("/", async (c) => c.json(await runner.history.snoozes()))
    .post("/", async (c) => c.json(await snooze(c, runner, parseJson(await readBody(c, MAX_MESSAGE_BYTES))), 201))
    .post("/:id/end", async (c) =>
      c.json((await endSnooze(runner, c.req.param("id"))) ?? refuse(404, "There is no such snooze, or it has ended.")),
    );
}

export async function snooze(c: Context<Env>, runner: Runner, input: unknown): Promise<Snooze> {
  const { name, ...request } = parseInput(SnoozeInput, input);
  const subjects = await runner.subjects();
  const subject = subjects.find((one) => nameOfSubject(one) === name);
  if (subject) return runner.snooze(subject, { ...request, ...authorOf(c, runner, request) });
  const names = [...new Set(subjects.map(nameOfSubject))];
  return refuse(400, `Correct name: there is no such playbook or target. ${suggest(name, names)}`);
}

export async function endSnooze(runner: Runner, id: string): Promise<Snooze | undefined> {
  const found = (await runner.history.snoozes()).find((one) => one.id === id);
  if (found) await runner.endSnooze(id);
  return found;
}
