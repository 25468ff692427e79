import { randomUUID } from "node:crypto";
import { buildReport, type RunContext } from "../../core/run/context.ts";
import { destinationsOf } from "../../notify/destinations.ts";
import { problemWithSettings, send } from "../../notify/send.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { type Checkup, failing, healthy } from "./checkup.ts";

/** A webhook can be tried only by posting to it, which people would see, so that waits for `sendTest`. */
export function checkSinks(context: RunContext, playbook: Playbook, sendTest = false): Promise<Checkup[]> {
  return Promise.all(
    destinationsOf(playbook)
      .filter((sink) => sink.kind !== "github")
      .map(async (sink) => {
        const name = `${sink.kind} of ${playbook.name}`;
        const fix = `Correct it under \`notify:\` in ${playbook.file}, or in this account's environment.`;
        const problem = problemWithSettings(sink, context.env);
        if (problem) return failing(name, problem, fix);
        if (sink.kind === "pagerduty")
          return healthy(name, "Its key is set. It is not tried, since that would page someone.");
        if (!sendTest) return healthy(name, "Its address is set. Add --send-test to post a message to it.");
        const report = buildReport(context, { outcome: "healthy", title: "A test message from agent-reach doctor" });
        const delivery = await send(
          sink,
          [{ id: randomUUID(), event: "report", playbook: playbook.name, report }],
          context,
        );
        return delivery.status === "delivered"
          ? healthy(name, "It took a test message.")
          : failing(name, delivery.reason, fix);
      }),
  );
}
