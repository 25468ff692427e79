import type { Playbook } from "../playbook/playbook.ts";
import { destinationsOf } from "./destinations.ts";
import type { Notice } from "./notice.ts";

const NOT_KEPT = "The Action cannot keep it to send later; the runner (agent-reach serve or patrol) can.";

/** One attempt at each chat and webhook of a playbook, where there is no outbox. Gives what went wrong. */
export async function tellSinks(playbook: Playbook, notice: Notice, env: NodeJS.ProcessEnv): Promise<string[]> {
  const sinks = destinationsOf(playbook).filter((sink) => sink.kind !== "github");
  const problems = sinks.map(async (sink) => {
    const delivery = await (await import("./send.ts")).send(sink, notice, { env });
    return delivery.status === "delivered" ? [] : [`Not sent to ${sink.kind}: ${delivery.reason} ${NOT_KEPT}`];
  });
  return (await Promise.all(problems)).flat();
}
