import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import { codeSpan, inertMarkdown, markdownLink } from "../../core/report/inert.ts";
import { paragraphs, renderMarkdown } from "../../core/report/markdown.ts";
import { count } from "../../core/report/phrases.ts";
import type { GitHub } from "../../github/client.ts";
import { commentOnce } from "../../github/comments.ts";
import { listOwnIssues, type OwnIssue, upsertIssue } from "../../github/issues.ts";
import type { PostKind } from "../../github/marker.ts";
import { getRepository } from "../../github/repository.ts";
import { destinationsOf } from "../../notify/destinations.ts";
import type { Notice } from "../../notify/notice.ts";
import type { Playbook } from "../../playbook/playbook.ts";
import { forReaders } from "../../tools/public-output.ts";
import { postPlan } from "../approval/plan-post.ts";
import { type Changing, writeUntilKept } from "./concurrent-writes.ts";
import { type Change, issueStore } from "./issue-store.ts";
import { isWorthAnEdit, markerOf, needsPlaceholder, StoredMarker } from "./marker.ts";
import type { Outbox } from "./outbox.ts";
import { firingIn, type IncidentRecord, type IncidentState, incidentKey } from "./record.ts";
import type { IncidentStore, Revision } from "./store.ts";

/** The Action keeps an incident's state here. For a runner the issue is only a view, and the marker holds none. */
const IssueState = z.object({
  // Stored markers fix this key.
  dossier: StoredMarker.optional(),
  /** The one that we last gave the issue. */
  title: z.string().optional(),
});
type IssueState = z.infer<typeof IssueState>;
export const INCIDENT_ISSUE: PostKind<IssueState> = { name: "incident", state: IssueState };
const UPDATE: PostKind<object> = { name: "update", state: z.object({}) };

/** Follows the report in an issue, so that the list of alerts can change while the report stays. */
const LIST_START = "\n\n<!-- alerts -->\n";

/** The events that make a comment. The others only change the issue's body. */
const HEADINGS: Partial<Record<Notice["event"], string>> = {
  reopened: "Failing again",
  changed: "Changed",
  flapping: "Flapping",
  joined: "Failing, as part of an outage",
  recovered: "Recovered",
  stale: "No longer heard of",
  closed: "Closed",
  acknowledged: "Acknowledged",
  snoozed: "Snoozed",
  note: "Note",
  undelivered: "Not delivered",
  report: "Report",
};
const WITHOUT_REPORT: Notice["event"][] = [
  "recovered",
  "stale",
  "closed",
  "acknowledged",
  "snoozed",
  "note",
  "undelivered",
];
const MAX_LISTED = 20;
const PLACEHOLDERS = {
  counting: "A check has failed, but not often enough in a row to open an incident. This closed issue keeps the count.",
  expecting: "This closed issue keeps the time when it was last heard from, and opens if it falls silent.",
};

interface View {
  playbook: Playbook;
  record?: IncidentRecord;
  dossier?: IncidentState;
}

/** Shows a notice in its incident's issue. Doing it twice changes nothing. */
export async function showInIssue(github: GitHub, notice: Notice, { playbook, record, dossier }: View) {
  const { event, isRefresh, isBrief, details, incidentUrl, runUrl } = notice;
  const isSafeAnywhere = forReaders(notice.report, playbook, true) === notice.report;
  const report = forReaders(notice.report, playbook, !isSafeAnywhere && !(await getRepository(github)).isPrivate);
  const links = [
    incidentUrl && markdownLink("The incident", incidentUrl),
    runUrl && markdownLink("The whole run", runUrl),
  ];
  const text = renderMarkdown(
    report,
    links.flatMap((link) => link || []),
  );
  const key = notice.incident ?? incidentKey(playbook.name, "reports");
  const hasReport = !WITHOUT_REPORT.includes(event) && !isRefresh;

  let before: OwnIssue<IssueState> | undefined;
  const issue = await upsertIssue(github, { kind: INCIDENT_ISSUE, key }, (current) => {
    before = current;
    if (!current && !hasReport) return undefined;
    const account = current && (isBrief || !hasReport) ? reportIn(current.text) : text;
    const title = notice.incident ? (record?.title ?? report.title) : playbook.name;
    const isOver = event === "recovered" || event === "closed";
    const open = isOver ? false : (hasReport && event !== "follow-up") || undefined;
    return { ...draftOf(current, { title, dossier }, account + LIST_START + listOf(record)), open };
  });
  const heading = HEADINGS[event];
  if (issue && before && heading) {
    const added = details?.members.filter(({ isNew }) => isNew).map(({ name }) => name) ?? [];
    const body = isBrief
      ? listed(added, added.length)
      : hasReport
        ? text
        : inertMarkdown(report.reason ?? "Every check is healthy.");
    const comment = { key: notice.id, state: {}, text: paragraphs([`**${heading}.**`, body]) };
    await commentOnce(github, { thread: issue.number, kind: UPDATE }, comment);
  }
  if (issue && notice.plan) await postPlan(github, issue.number, notice.plan);
  return { issue, wasBeaten: event === "opened" && hasAnnounced(before?.state.dossier, record) };
}

/** Another run, which wrote first, has told people of all that fails. */
function hasAnnounced(stored: IncidentState | undefined, record: IncidentRecord | undefined): boolean {
  if (stored?.incident.told?.status !== "open") return false;
  return Object.entries(record?.members ?? {}).every(([id, { firing }]) => !firing || stored.members[id]?.told);
}

/** The incidents of patrols and alerts, for the Action. An issue that cannot be written does not keep people from hearing. */
export async function openIncidentIssues(github: GitHub, playbook: Playbook, sinks: Outbox) {
  const records = await readIncidents(github);
  /** The changes that have not been written yet, and the state that they were made to. */
  const unwritten = new Map<string, { base?: IncidentRecord; changes: Changing[] }>();
  const problems: string[] = [];
  const note = (error: unknown) =>
    void problems.push(`Not sent to github: ${messageOf(error)} The next run will try again.`);

  async function writeOnce({ record, notice }: Revision) {
    if (!notice || notice.event === "reminder") return void (record && (await saveQuietly(github, record)));
    const isWanted = notice.incident || destinationsOf(playbook).some(({ kind }) => kind === "github");
    if (!isWanted || notice.event === "acted") return undefined;
    return showInIssue(github, notice, { playbook, record, dossier: record && markerOf(record) });
  }

  async function write(key = "", { before, record, notice }: Change<IncidentRecord>) {
    if (!notice && !(record && isWorthAnEdit(before, record))) return {};
    const { base, changes } = unwritten.get(key) ?? { base: record, changes: [] };
    unwritten.delete(key);
    const read = async () => (await readIncidents(github)).get(key);
    const writing =
      record?.kind === "alert"
        ? writeUntilKept({ record, notice }, { base, changes, read, write: writeOnce })
        : writeOnce({ record, notice }).then((written) => ({ record, notice, written }));
    const kept = (await writing.catch(note)) ?? { record, notice, written: undefined };
    if (kept.record) records.set(key, kept.record);
    return { url: kept.written?.issue?.url, notice: kept.written?.wasBeaten ? undefined : kept.notice };
  }

  const flush = async () => [...problems.splice(0), ...(await sinks.flush())];
  const store = issueStore({ records, write }, { ...sinks, flush });
  const incidents: IncidentStore = {
    ...store.incidents,
    revise(key, change) {
      const { base, changes } = unwritten.get(key) ?? { base: records.get(key), changes: [] };
      unwritten.set(key, { base, changes: [...changes, change] });
      return store.incidents.revise(key, change);
    },
  };
  return { ...store, incidents, records };
}

async function readIncidents(github: GitHub): Promise<Map<string, IncidentRecord>> {
  const records = new Map<string, IncidentRecord>();
  for (const { key, state, post } of await listOwnIssues(github, INCIDENT_ISSUE)) {
    if (!state.dossier || records.has(key)) continue;
    const record = { ...state.dossier, key };
    // Closing the issue is the way to acknowledge it.
    const isSeen = !post.isOpen && record.incident.told?.status === "open" && !record.acknowledged;
    records.set(key, isSeen ? { ...record, acknowledged: { by: "A maintainer", at: Date.now() } } : record);
  }
  return records;
}

function saveQuietly(github: GitHub, record: IncidentRecord) {
  const placeholder = record.expected ? PLACEHOLDERS.expecting : PLACEHOLDERS.counting;
  return upsertIssue(github, { kind: INCIDENT_ISSUE, key: record.key }, (current) => {
    const isPlaceholder = !current || current.text === placeholder;
    const title = isPlaceholder && record.expected?.watchdog ? "Watchdog" : record.title;
    const draft = draftOf(current, { title, dossier: markerOf(record) }, current?.text ?? placeholder);
    if (!isPlaceholder) return draft;
    return current || needsPlaceholder(record) ? { ...draft, open: false, isPlaceholder } : undefined;
  });
}

function draftOf(current: OwnIssue<IssueState> | undefined, state: IssueState & { title: string }, text: string) {
  return { title: state.title, formerTitle: current?.state.title ?? current?.state.dossier?.title, state, text };
}

function reportIn(body: string): string {
  const end = body.lastIndexOf(LIST_START.trim());
  return end < 0 ? body : body.slice(0, end).trimEnd();
}

function listOf(record: IncidentRecord | undefined): string {
  const firing = record?.kind === "alert" ? firingIn(record) : [];
  if (firing.length === 0) return "";
  return `\n**${count(firing.length, "alert")} firing**\n${listed(
    firing.map(({ name }) => name),
    firing.length,
  )}`;
}

function listed(names: string[], total: number): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `- ${codeSpan(name)}`);
  return [...shown, ...(total > shown.length ? [`- and ${total - shown.length} more`] : [])].join("\n");
}
