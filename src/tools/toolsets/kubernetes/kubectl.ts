import { JSONParser } from "@streamparser/json";
import { messageOf } from "../../../core/errors.ts";
import { linesOf, textSource } from "../../../core/evidence/source.ts";
import { oneLine } from "../../../core/report/inert.ts";
import { count } from "../../../core/report/phrases.ts";
import { clean } from "../../../logs/clean.ts";
import { type BuiltInCall, CommandFailed } from "../built-in.ts";
import type { Listing, Log, LogRequest } from "./cluster.ts";
import { type Item, type Kind, type Pod, SCHEMAS } from "./objects.ts";
import { withoutSecretsOf } from "./secrets.ts";

/** Where to look. With no namespace, in all of them; with an empty context, in the current one. */
export interface Scope {
  context: string;
  namespace?: string;
}

const OF_NO_NAMESPACE: Kind[] = ["nodes", "persistentvolumes", "storageclasses"];
const LOG_LINES = 300;
const MAX_LOG_LINE_CHARS = 2000;
const MAX_GAP_CHARS = 300;

export function kubectl({ context }: Scope, ...args: string[]): string[] {
  return ["kubectl", ...args, ...(context ? [`--context=${context}`] : [])];
}

/** The objects of one kind, as far as they could be read. Each is cut down as it arrives, so the whole is never held. */
export async function readList<K extends Kind>(call: BuiltInCall, scope: Scope, kind: K): Promise<Listing<K>> {
  const items: Item<K>[] = [];
  const found = { list: false, nextPage: false, strays: 0, isBroken: false };
  const parser = new JSONParser({ paths: ["$.items.*", "$.items", "$.metadata.continue"], keepStack: false });
  parser.onError = () => {
    found.isBroken = true;
  };
  parser.onValue = ({ key, value }) => {
    if (key === "items") found.list = true;
    else if (key === "continue") found.nextPage = Boolean(value);
    else {
      const { data } = SCHEMAS[kind].safeParse(value);
      const redact = (text: string) => call.redact(kind === "pods" ? withoutSecretsOf(data as Pod, text) : text);
      if (data) items.push(withMessagesRedacted(data, redact) as Item<K>);
      else found.strays++;
    }
  };
  try {
    const argv = kubectl(scope, "get", kind, ...flagsOf(scope, kind), "--output=json");
    await call.run(argv, (chunk) => {
      if (!found.isBroken) parser.write(chunk);
    });
  } catch (error) {
    const gap = gapOf(call, error);
    return gap.includes("doesn't have a resource type") ? { items, gap, isUnserved: true } : { items, gap };
  }
  if (!found.list || found.isBroken || !parser.isEnded)
    return { items, gap: "kubectl's answer was cut off, or is not a list in JSON" };
  if (found.nextPage) return { items, gap: "kubectl gave only the first page" };
  return found.strays > 0
    ? { items, gap: `${count(found.strays, "object")} had a form that we do not know` }
    : { items };
}

function flagsOf({ namespace }: Scope, kind: Kind): string[] {
  if (OF_NO_NAMESPACE.includes(kind)) return [];
  // Only the control plane's leases are of use.
  if (kind === "leases") return ["--namespace=kube-system"];
  return [namespace ? `--namespace=${namespace}` : "--all-namespaces"];
}

/** The rules quote parts of messages, and a part of a secret is no longer recognised. */
function withMessagesRedacted<T>(value: T, redact: (text: string) => string): T {
  if (typeof value !== "object" || value === null) return value;
  for (const [key, inner] of Object.entries(value)) {
    if (key === "message" && inner) Object.assign(value, { message: redact(inner) });
    else if (key !== "spec" && key !== "metadata") withMessagesRedacted(inner, redact);
  }
  return value;
}

export async function readLog(call: BuiltInCall, scope: Scope, { pod, container, previous }: LogRequest): Promise<Log> {
  const { name, namespace } = pod.metadata;
  const flags = [`--namespace=${namespace}`, `--container=${container}`, `--tail=${LOG_LINES}`];
  let printed: string;
  try {
    printed = await call.run(kubectl(scope, "logs", name, ...flags, ...(previous ? ["--previous"] : [])));
  } catch (error) {
    return { lines: [], gap: gapOf(call, error) };
  }
  // The kubelet gives this as if it were the log.
  if (printed.startsWith("unable to retrieve container logs"))
    return { lines: [], gap: oneLine(printed, MAX_GAP_CHARS) };

  const text = call.redact(withoutSecretsOf(pod, clean(printed)));
  const lines = linesOf(text).map((line) => line.text.slice(0, MAX_LOG_LINE_CHARS));
  const { analyseLog } = await import("../../../logs/analyse.ts");
  const [failure] = (await analyseLog(textSource(name, lines.join("\n")))).failures;
  if (!failure) return { lines };
  const index = (failure.lines[0]?.number ?? lines.length) - 1;
  return { lines, failure: { error: failure.error, index, isGuess: failure.isGuess === true } };
}

/** kubectl's own refusal is a gap to carry on with. Anything else, such as the time limit, ends the command. */
export function gapOf({ redact }: BuiltInCall, error: unknown): string {
  if (!(error instanceof CommandFailed)) throw error;
  // Before its verdict, kubectl logs each try in lines such as "E1231 07:00:00.000000 …".
  const lines = redact(messageOf(error)).split("\n");
  const verdict = lines.filter((line) => !/^(?:[EWI]\d{4} |Warning: )/.test(line)).join(" ");
  return oneLine(verdict || lines.at(-1) || `kubectl exited with ${error.exitCode}`, MAX_GAP_CHARS);
}
