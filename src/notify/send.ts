import { type Destination, sinkOf } from "./destinations.ts";
import type { Attempt, Delivery, Notices } from "./sink.ts";
import { fillVariables, firstUnset, variablesIn } from "./variables.ts";

const TIMEOUT_MS = 10_000;

/** One attempt to tell one sink. Trying again is the caller's job. */
export async function send(
  destination: Destination,
  notices: Notices,
  {
    env,
    signal,
    settled,
    threads,
    timeoutMs = TIMEOUT_MS,
    now = Date.now(),
  }: { env: NodeJS.ProcessEnv } & Partial<Attempt>,
): Promise<Delivery> {
  const problem = problemWithSettings(destination, env);
  // Worth keeping: it can go once someone has set the variable.
  if (problem) return { status: "retry", reason: problem };
  const sink = sinkOf(destination);
  if (!sink.send) throw new Error(`Nothing here can write to ${sink.name}.`);
  const settings = JSON.parse(JSON.stringify(destination), (_, value) =>
    typeof value === "string" ? fillVariables(value, env) : value,
  );
  return sink.send(settings, notices, { now, timeoutMs, signal, settled, threads });
}

/** Why nothing can be sent to it from this environment, as far as can be seen without sending. */
export function problemWithSettings(destination: Destination, env: NodeJS.ProcessEnv): string | undefined {
  const { kind, url: written } = destination;
  // Only the buttons need an app-level token, and messages must not wait for it.
  const unset = firstUnset(Object.values({ ...destination, app_token: "" }).join(" "), env);
  if (unset) return `${unset} is not set, and the ${kind} sink needs it. Set it in the environment.`;
  if (written === undefined) return undefined;
  const { scheme = "http" } = sinkOf(destination);
  const url = fillVariables(written, env);
  if ([`${scheme}://`, `${scheme}s://`].some((start) => url.toLowerCase().startsWith(start)) && URL.canParse(url)) {
    return undefined;
  }
  return `The ${kind} sink's url is not an ${scheme} or ${scheme}s address. Check ${variablesIn(written)[0] ?? "it"}.`;
}
