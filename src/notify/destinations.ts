import type { Playbook } from "../playbook/playbook.ts";
import { fillTemplate } from "../playbook/template.ts";
import { type Sink, secretsOf } from "./sink.ts";

/** `id` is the kind and its place among its kind, so a waiting message still finds a sink whose address was mended. */
export type Destination = { id: string } & (Sink | { kind: "github"; repo?: string });

export function destinationsOf({ notify }: Playbook): Destination[] {
  const sinks = notify.map((entry) => {
    if ("github" in entry) return { kind: "github", ...entry.github } as const;
    if ("slack" in entry) return { kind: "slack", ...entry.slack } as const;
    if ("feishu" in entry) return { kind: "feishu", ...entry.feishu } as const;
    if ("dingtalk" in entry) return { kind: "dingtalk", ...entry.dingtalk } as const;
    return { kind: "webhook", ...entry.webhook } as const;
  });
  return sinks.map((sink, index) => {
    const earlier = sinks.slice(0, index).filter(({ kind }) => kind === sink.kind).length;
    return { id: `${sink.kind}-${earlier + 1}`, ...sink };
  });
}

/** Values for the redactor: the addresses and secrets that these playbooks send with. */
export function secretsIn(playbooks: Playbook[], env: NodeJS.ProcessEnv): string[] {
  return playbooks.flatMap((playbook) => {
    const heartbeat = fillTemplate(playbook.heartbeat ?? "", { env });
    const sinks = destinationsOf(playbook).flatMap((sink) => (sink.kind === "github" ? [] : secretsOf(sink, env)));
    return "text" in heartbeat && heartbeat.text ? [...sinks, heartbeat.text] : sinks;
  });
}
