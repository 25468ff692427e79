import { deflateSync, inflateSync } from "node:zlib";
import * as z from "zod";
import { count } from "../../core/report/phrases.ts";
import type { GitHub } from "../../github/client.ts";
import { listOwnIssues, upsertIssue } from "../../github/issues.ts";
import type { PostKind } from "../../github/marker.ts";
import { getRepository } from "../../github/repository.ts";
import { kindOf } from "../../notify/destinations.ts";
import type { Notice } from "../../notify/notice.ts";
import type { QueuedMessage } from "../../notify/queue.ts";
import { MAX_AGE_MS } from "../../notify/undelivered.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forReaders } from "../../tools/public-output.ts";
import type { UnsentStore } from "./outbox.ts";

/** The marker encodes them once more, and a body holds 65,000 characters. */
const MAX_PACKED_CHARS = 45_000;
const MAX_UNPACKED_BYTES = 50_000_000;
const KEY = "unsent";
const TITLE = "Agent-Reach: messages waiting to be sent";

const StoredMessage = z.object({
  id: z.string(),
  thread: z.string(),
  playbook: z.string(),
  sink: z.string(),
  siblings: z.array(z.string()),
  notice: z.custom<Notice>((notice) => z.object({ id: z.string(), report: z.object({}) }).safeParse(notice).success),
  attempts: z.number(),
  createdAt: z.number(),
  isCritical: z.boolean(),
  isReported: z.boolean(),
  settled: z.array(z.string()),
});
const State = z.object({ version: z.literal(1), messages: z.string() });
const UNSENT: PostKind<z.infer<typeof State>> = { name: "unsent", state: State };

/** For the Action: what a run could not send waits in the marker of one closed issue, for the next run. */
export function unsentInIssue(github: GitHub, playbooks: Playbook[]): UnsentStore {
  const playbookOf = (message: QueuedMessage) => playbooks.find(({ name }) => name === message.playbook);
  const loaded = new Set<string>();

  async function forItsReaders(messages: QueuedMessage[]): Promise<QueuedMessage[]> {
    if (messages.length === 0 || (await getRepository(github)).isPrivate) return messages;
    return messages.map((message) => ({
      ...message,
      notice: forPublic(message.notice, playbookOf(message) as Playbook),
    }));
  }

  return {
    async load() {
      const [issue] = await listOwnIssues(github, UNSENT);
      const own = unpack(issue?.state.messages).filter(playbookOf);
      for (const { id } of own) loaded.add(id);
      return own;
    },

    async save(unsent) {
      if (unsent.length === 0 && loaded.size === 0) return 0;
      const own = await forItsReaders(unsent);
      for (const { id } of own) loaded.add(id);
      let dropped = 0;
      await upsertIssue(github, { kind: UNSENT, key: KEY }, (current) => {
        // Other playbooks, and runs beside this one, keep theirs in the same issue.
        const others = unpack(current?.state.messages).filter(
          ({ id, createdAt }) => !loaded.has(id) && Date.now() - createdAt <= MAX_AGE_MS,
        );
        const all = [...others, ...own].sort((a, b) => a.createdAt - b.createdAt);
        const kept = fitting(all);
        dropped = all.length - kept.length;
        const state = { version: 1, messages: pack(kept) } as const;
        return { title: TITLE, state, text: textOf(kept), open: false, isPlaceholder: true };
      });
      return dropped;
    },
  };
}

/** Anyone can read the marker, so it holds no more than the incident's own issue shows. */
function forPublic(notice: Notice, playbook: Playbook): Notice {
  const details = notice.details && { ...notice.details, members: [], links: [] };
  return { ...notice, details, plan: undefined, report: forReaders(notice.report, playbook, true) };
}

/** Evidence goes first, since the incident's issue has it. Then messages go, the newest that are not critical first. */
function fitting(messages: QueuedMessage[]): QueuedMessage[] {
  const fits = (some: QueuedMessage[]) => pack(some).length <= MAX_PACKED_CHARS;
  if (fits(messages)) return messages;
  let kept = messages.map(withoutEvidence).sort((a, b) => Number(b.isCritical) - Number(a.isCritical));
  while (!fits(kept)) kept = kept.slice(0, Math.floor(kept.length * 0.9));
  return kept;
}

function withoutEvidence(message: QueuedMessage): QueuedMessage {
  const { notice } = message;
  const findings = notice.report.findings.slice(0, 1).map((finding) => ({ ...finding, evidence: [] }));
  return { ...message, notice: { ...notice, report: { ...notice.report, findings, checks: [], commands: [] } } };
}

function pack(messages: QueuedMessage[]): string {
  return deflateSync(JSON.stringify(messages)).toString("base64");
}

function unpack(packed: string | undefined): QueuedMessage[] {
  if (!packed) return [];
  const json = inflateSync(Buffer.from(packed, "base64"), { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  const stored = z.array(StoredMessage).parse(JSON.parse(json));
  return stored.map((message) => ({ ...message, dueAt: 0, leasedUntil: 0 }));
}

function textOf(messages: QueuedMessage[]): string {
  const sinks = [...new Set(messages.map(({ sink }) => kindOf(sink)))].join(" and ");
  const status =
    messages.length > 0
      ? `${count(messages.length, "message")} could not be sent to ${sinks}. The next run tries again, and its summary gives the reason.`
      : "No message is waiting.";
  return `${status}\n\nThis closed issue keeps what Agent-Reach could not send, from one run to the next.`;
}
