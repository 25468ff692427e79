import { createHash } from "node:crypto";
import * as z from "zod";
import { isAtLeast, type Severity } from "../core/severity.ts";
import type { Notice } from "./notice.ts";
import type { CommonSettings, Sink } from "./sink.ts";
import { dingtalk } from "./sinks/dingtalk.ts";
import { email } from "./sinks/email.ts";
import { feishu } from "./sinks/feishu.ts";
import { github } from "./sinks/github.ts";
import { pagerduty } from "./sinks/pagerduty.ts";
import { slack, slackBot } from "./sinks/slack/slack.ts";
import { webhook } from "./sinks/webhook.ts";
import { fillVariables } from "./variables.ts";

/** Every kind of sink, by its key under `notify`. */
const SINKS = { github, slack, feishu, dingtalk, webhook, pagerduty, email };

type Kind = keyof typeof SINKS;
type SettingsOf<K extends Kind> = z.infer<(typeof SINKS)[K]["schema"]>;
type NotifyEntry = { [K in Kind]: Record<K, SettingsOf<K>> }[Kind];

/** One entry of a playbook's `notify`. */
export const NotifyEntry = z.union(
  Object.entries(SINKS).map(([kind, { schema }]) => z.strictObject({ [kind]: schema })),
) as unknown as z.ZodType<NotifyEntry>;

/** The part of a playbook that says who is told. */
export interface Audience {
  name: string;
  notify: NotifyEntry[];
  heartbeat?: string;
}

/**
 * An entry as it is written: `${{ env.NAME }}` is filled in only when sending. `id` is the kind and a digest of the
 * address, so that no address is stored and a waiting message finds its sink in any order.
 */
export type Destination = { [K in Kind]: { id: string; kind: K } & SettingsOf<K> & CommonSettings }[Kind];

export function destinationsOf({ notify }: Pick<Audience, "notify">): Destination[] {
  return notify
    .flatMap((entry) => Object.entries<CommonSettings>(entry))
    .map(([kind, settings]) => ({ ...settings, kind, id: idOf(kind, settings) }) as Destination);
}

/** Ids are stored, so what goes into one must not change. */
function idOf(kind: string, { url, key, to, repo, token, channel }: CommonSettings): string {
  if (token !== undefined) return `${kind}:${digestOf(String([token, channel]))}`;
  const address = url === undefined ? repo : [url, key ?? false, to];
  return `${kind}:${digestOf(String(address))}`;
}

export function sinkOf({ kind, token }: Pick<Destination, "kind" | "token">): Sink {
  return kind === "slack" && token !== undefined ? slackBot : SINKS[kind];
}

export function kindOf(sinkId: string): Kind {
  return sinkId.replace(/[:-].*/, "") as Kind;
}

/** The ids of the sinks whose `when` lets the notice through. One that has heard of an incident hears the rest of it. */
export function sinksFor(playbook: Audience, { severity, details }: Pick<Notice, "severity" | "details">): string[] {
  const severities = details?.severities ?? (severity ? [severity] : []);
  const isWanted = (wanted: Severity | Severity[]) =>
    severities.some((one) => (Array.isArray(wanted) ? wanted.includes(one) : isAtLeast(one, wanted)));
  return destinationsOf(playbook).flatMap(({ id, when }) => (!when || isWanted(when.severity) ? [id] : []));
}

/** A digest of each address that hears of these severities. Two playbooks may write one address differently, or two alike. */
export function audienceOf(playbook: Audience, severities: Severity[], env: NodeJS.ProcessEnv): string[] {
  const told = new Set(severities.flatMap((severity) => sinksFor(playbook, { severity })));
  return destinationsOf(playbook).flatMap(({ id, kind, url, key, repo, channel, to = [undefined] }) =>
    told.has(id) ? to.map((one) => digestOf(fillVariables(String([kind, url, key, repo, channel, one]), env))) : [],
  );
}

function digestOf(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 8);
}

/** Whether this kind of sink has any use for the notice. */
export function takes(sinkId: string, notice: Notice): boolean {
  return sinkOf({ kind: kindOf(sinkId) }).takes?.(notice) ?? !notice.isRefresh;
}

/** Where a message goes whose sink is not in `sinks`: to one that has been added since, its address having been mended. */
export function successorOf(sinkId: string, formerIds: string[], sinks: Destination[]): Destination | undefined {
  const alike = sinks.filter(({ kind }) => kind === kindOf(sinkId));
  // 0d5064e named a sink by its place among its kind.
  const place = sinkId.match(/^\w+-(\d+)$/)?.[1];
  if (place) return alike[Number(place) - 1];
  const gone = formerIds.filter((id) => kindOf(id) === kindOf(sinkId) && !alike.some((sink) => sink.id === id));
  return alike.filter(({ id }) => !formerIds.includes(id))[gone.indexOf(sinkId)];
}

/** Values for the redactor: the addresses and credentials of these playbooks. */
export function secretsIn(playbooks: (Audience & { approvers: { token: string }[] })[], env: NodeJS.ProcessEnv) {
  const written = playbooks.flatMap((playbook) => [
    ...destinationsOf(playbook).flatMap(({ url, secret, key, token, app_token }) => [
      url,
      secret,
      key,
      token,
      app_token,
    ]),
    playbook.heartbeat,
    ...playbook.approvers.map(({ token }) => token),
  ]);
  return written.map((template = "") => fillVariables(template, env)).filter(Boolean);
}
