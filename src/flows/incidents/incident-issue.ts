import * as z from "zod";
import { messageOf } from "../../core/errors.ts";
import { codeSpan, inertMarkdown, markdownLink, oneLine } from "../../core/report/inert.ts";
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
import { type Change, issueStore } from "./issue-store.ts";
import type { Outbox } from "./outbox.ts";
import { firingIn, type IncidentRecord, IncidentState, incidentKey } from "./record.ts";
import { upgraded } from "./upgrade.ts";

/** The Action keeps an incident's state here. For a runner the issue is only a view, and the marker holds none. */
const IssueState = z.object({
  // Stored markers fix this key.
  dossier: IncidentState.optional(),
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
  recovered: "Recovered",
  stale: "Stale",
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
const PLACEHOLDER =
  "A check has failed, but not often enough in a row to open an incident. This closed issue keeps the count.";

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
  return { issue, wasBeaten: event === "opened" && before?.state.dossier?.incident.told?.status === "open" };
}

/** The incidents of patrols and alerts, for the Action. An issue that cannot be written does not keep people from hearing. */
export async function openIncidentIssues(github: GitHub, playbook: Playbook, sinks: Outbox) {
  const records = new Map<string, IncidentRecord>();
  for (const { key, state, post } of await listOwnIssues(github, INCIDENT_ISSUE)) {
    if (!state.dossier || records.has(key)) continue;
    const record = upgraded({ ...state.dossier, key });
    // Closing the issue is the way to acknowledge it.
    const isSeen = !post.isOpen && record.incident.told?.status === "open" && !record.acknowledged;
    records.set(key, isSeen ? { ...record, acknowledged: { by: "A maintainer", at: Date.now() } } : record);
  }
  const problems: string[] = [];
  const note = (error: unknown) =>
    void problems.push(`Not sent to github: ${messageOf(error)} The next run will try again.`);

  async function write(_: unknown, { before, record, notice }: Change<IncidentRecord>) {
    if (!notice || notice.event === "reminder") {
      if (record && (notice || isWorthAnEdit(before, record))) await saveQuietly(github, record).catch(note);
      return { notice };
    }
    const isWanted = notice.incident || destinationsOf(playbook).some(({ kind }) => kind === "github");
    if (!isWanted || notice.event === "acted") return { notice };
    const shown = await showInIssue(github, notice, { playbook, record, dossier: record && markerOf(record) }).catch(
      note,
    );
    return { url: shown?.issue?.url, notice: shown?.wasBeaten ? undefined : notice };
  }
  const flush = async () => [...problems.splice(0), ...(await sinks.flush())];
  return { ...issueStore({ records, write }, { ...sinks, flush }), records };
}

/** Anyone who can read the issue can read its marker, so it holds nothing that a check has printed. The rest is left out for room. */
function markerOf(record: IncidentRecord): IncidentState {
  const members = Object.entries(record.members ?? {}).map(([id, { name, reason, value, before, ...member }]) => [
    id,
    record.kind === "alert" && member.firing ? { ...member, name: oneLine(name ?? "", 100) } : member,
  ]);
  return IncidentState.parse({ ...record, members: Object.fromEntries(members) });
}

/** A patrol that finds what it found before writes nothing. An alert's last word is kept, to tell when it is stale. */
function isWorthAnEdit(before: IncidentRecord | undefined, after: IncidentRecord): boolean {
  const essence = ({
    kind,
    members = {},
    toldAt,
    incident: { status, told, streak, lastFailedAt },
  }: IncidentRecord) => {
    const counts = Object.entries(members).flatMap(([id, { firing, flapping, streak = 0 }]) => {
      const isUndecided = flapping || firing !== streak > 0;
      return firing || isUndecided ? [`${id} ${firing} ${isUndecided && streak}`] : [];
    });
    return JSON.stringify([
      status,
      told,
      streak,
      told?.status === "open" && toldAt,
      kind === "alert" ? [members, lastFailedAt] : counts.sort(),
    ]);
  };
  return before ? essence(before) !== essence(after) : isCounting(after);
}

/** It fails, but has not yet done so often enough to open. */
function isCounting({ incident }: IncidentRecord): boolean {
  return incident.status === "closed" && incident.streak > 0;
}

function saveQuietly(github: GitHub, record: IncidentRecord) {
  return upsertIssue(github, { kind: INCIDENT_ISSUE, key: record.key }, (current) => {
    const draft = draftOf(current, { title: record.title, dossier: markerOf(record) }, current?.text ?? PLACEHOLDER);
    if (current && current.text !== PLACEHOLDER) return draft;
    return current || isCounting(record) ? { ...draft, open: false, isPlaceholder: true } : undefined;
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
    firing.flatMap(({ name }) => name ?? []),
    firing.length,
  )}`;
}

function listed(names: string[], total: number): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `- ${codeSpan(name)}`);
  return [...shown, ...(total > shown.length ? [`- and ${total - shown.length} more`] : [])].join("\n");
}
