import type { GitHub } from "../github/client.ts";
import { destinationsOf } from "../notify/destinations.ts";
import { joinBriefs, type Notice } from "../notify/notice.ts";
import { createOutboxSender, type SenderOptions } from "../notify/outbox-sender.ts";
import type { Playbook } from "../playbook/playbook.ts";
import type { RunnerEvent } from "./contract.ts";
import type { Store } from "./database/store.ts";
import { standingOf } from "./standing.ts";

/** They repeat an entry of the timeline, which needs no second one to say that it was passed on. */
const ECHOES = ["acknowledged", "snoozed", "note"];
const NO_REPOSITORY = "The github sink names no repository. Write it as github: { repo: owner/name }.";

export type StoredSender = ReturnType<typeof createStoredSender>;

interface Options extends Pick<SenderOptions, "env" | "redact" | "windowMs"> {
  onEvent?: (event: RunnerEvent) => void;
}

/** Delivers the database's outbox, where an issue is a sink like any other. */
export function createStoredSender(store: Store, { env, redact, windowMs, onEvent }: Options) {
  const connections = new Map<string, Promise<GitHub>>();

  function github(repository: string): Promise<GitHub> {
    const known = connections.get(repository);
    if (known) return known;
    const connection = import("../github/credentials.ts").then(({ signIn }) => signIn(env, repository));
    connections.set(repository, connection);
    connection.catch(() => connections.delete(repository));
    return connection;
  }

  const issues: SenderOptions<Playbook>["issues"] = {
    async problemWith({ repo = env.GITHUB_REPOSITORY }) {
      if (!repo) return NO_REPOSITORY;
      const { hasCredentials } = await import("../github/credentials.ts");
      if (hasCredentials(env)) return undefined;
      return "GITHUB_TOKEN is not set, and the github sink needs it, or AGENT_REACH_APP_ID. Set it in the environment.";
    },
    urlOf: async (key) => (await store.incidents.get(key))?.issue?.url,
    async show(playbook, sink, notices) {
      const repository = sink.repo ?? env.GITHUB_REPOSITORY;
      if (!repository) throw new Error(NO_REPOSITORY);
      const { showInIssue } = await import("../flows/incidents/incident-issue.ts");
      const isFirst = sink.id === destinationsOf(playbook).find(({ kind }) => kind === "github")?.id;
      // Every notice brings the list of alerts up to date.
      const news = joinBriefs(notices.filter(({ isRefresh }) => !isRefresh));
      for (const own of await withHeirs(store, news.length > 0 ? news : notices.slice(-1))) {
        const notice = await inOutagesIssue(store, own);
        const { incident: key } = notice;
        const record = key ? await store.incidents.get(key) : undefined;
        const { issue } = await showInIssue(await github(repository), notice, { playbook, record });
        if (!key || !issue || !isFirst || issue.url === record?.issue?.url) continue;
        const place = { repository, number: issue.number, url: issue.url };
        await store.incidents.revise(key, (current) => ({ record: current && { ...current, issue: place } }));
      }
    },
  };

  const sender = createOutboxSender(store.outbox, {
    env,
    redact,
    windowMs,
    issues,
    outageOf: store.outages.view,
    threads: { ...store.threads, standing: (thread, news) => standingOf(store, thread, news) },
    async onAttempt({ playbook, sink, sinkId, notices, status, reason, isFirst }) {
      onEvent?.({ type: "delivery", runId: notices[0]?.runId, playbook, sink, status, reason });
      // A sink that is down is tried many times, and its first failure says it all.
      if (reason && !isFirst) return;
      const attempt = { task: sinkId, hasFailed: reason !== undefined };
      for (const { details, event, isRefresh, runId } of joinBriefs(notices)) {
        const text = reason ? `"${event}" was not sent to ${sink}: ${reason}` : `"${event}" was sent to ${sink}.`;
        const isEcho = !reason && isFirst && ECHOES.includes(event);
        if (details && !isRefresh && !isEcho)
          await store.incidents.append(details.id, [{ at: Date.now(), type: "message", text, runId, attempt }]);
      }
    },
  });
  /** Playbooks are replaced, never changed. */
  const readdressed = new WeakMap<Playbook, Promise<void>>();

  return {
    ...sender,
    github,
    async deliver(playbook: Playbook, options?: { early: boolean }): Promise<string[]> {
      const ready = readdressed.get(playbook) ?? store.outbox.readdress(playbook.name, destinationsOf(playbook));
      readdressed.set(playbook, ready);
      ready.catch(() => readdressed.delete(playbook));
      await ready;
      return sender.deliver(playbook, options);
    },
  };
}

/** An issue closes with its own incident, so the peer that has inherited the page needs one. */
async function withHeirs(store: Store, notices: Notice[]): Promise<Notice[]> {
  const all: Notice[] = [];
  for (const notice of notices) {
    const { event, page, partOf } = notice;
    const hasHandedOn = partOf?.gavePage && (event === "recovered" || event === "closed");
    const heir = hasHandedOn && page ? await standingOf(store, page.thread, []) : undefined;
    all.push(notice, ...(heir?.notice.event === "opened" ? [heir.notice] : []));
  }
  return all;
}

/** A part of an outage has no issue of its own, so its news is a comment in the outage's. */
async function inOutagesIssue(store: Store, notice: Notice): Promise<Notice> {
  const { event, page, partOf, report, incident = "" } = notice;
  if (!partOf?.sharesPage || !page || notice.isRefresh || (await store.incidents.get(incident))?.issue) return notice;
  const holder = await store.outages.holderOf(page.thread);
  if (!holder || !(await store.incidents.get(holder.key))?.issue) return notice;
  // Titles alone, since a public issue must not show what a check has printed.
  const reason = event === "joined" ? `Also affected: ${report.title}.` : `${report.title}: ${event}.`;
  return { ...notice, event: "note", incident: holder.key, isBrief: undefined, report: { ...report, reason } };
}
