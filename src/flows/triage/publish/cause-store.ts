// Reads and writes the causes' issues as incidents.
import { randomUUID } from "node:crypto";
import { createRedactor } from "../../../core/evidence/redact.ts";
import type { Fact, Report } from "../../../core/report/report.ts";
import { orWarn, type RunContext } from "../../../core/run/context.ts";
import type { GitHub } from "../../../github/client.ts";
import { type Issue, type IssueDraft, upsertIssue } from "../../../github/issues.ts";
import { secretsIn } from "../../../notify/destinations.ts";
import type { Notice } from "../../../notify/notice.ts";
import type { Playbook } from "../../../playbook/playbook.ts";
import { type Change, issueStore } from "../../incidents/issue-store.ts";
import { memoryOutbox } from "../../incidents/outbox.ts";
import { isInMaintenance } from "../../incidents/policy.ts";
import { CAUSE_ISSUE, type CauseIssue, type CauseState } from "../stored/cause-issue.ts";
import { type Retraction, retractBlame } from "./culprit-comment.ts";

/** A cause's issue as it is, or as it should become. */
export type Cause = IssueDraft<CauseState> & { isDismissed?: boolean };

interface Setting {
  github: GitHub;
  /** Those whose sinks are told, and whose maintenance windows count. */
  playbooks: Playbook[];
  /** Undefined when they could not be listed. */
  known?: CauseIssue[];
}

export type Causes = ReturnType<typeof openCauses>;

/** The causes on the default branch, as a store of incidents. `written` gets each issue that a change has met. */
export function openCauses(context: RunContext, { github, playbooks, known }: Setting) {
  const causeIn = ({ post, state, text }: CauseIssue): Cause => ({
    title: post.title,
    state,
    text,
    // Closing as "not planned" is how a maintainer says that they do not want to hear of it again.
    isDismissed: post.isDismissed,
  });
  const written = new Map<string, Issue>();
  const retractions: Retraction[] = [];
  async function write(key = "", { again }: Change<Cause>) {
    let notice: Notice | undefined;
    let blamed: number | undefined;
    let flake: Fact | undefined;
    const issue = await upsertIssue(github, { kind: CAUSE_ISSUE, key, known }, (current) => {
      const revision = again?.(current && causeIn(current));
      notice = revision?.notice;
      blamed = current?.state.flake ? undefined : current?.state.origin?.pull;
      flake = revision?.record?.state.flake;
      return revision?.record;
    });
    if (issue) written.set(key, issue);
    if (issue && blamed && flake) retractions.push({ thread: blamed, issue, flake });
    return { url: issue?.url, notice };
  }
  const records = new Map(known?.toReversed().map((issue) => [issue.key, causeIn(issue)]));
  const redact = createRedactor(context.env, secretsIn(playbooks, context.env));
  const { incidents, outbox } = issueStore({ records, write }, memoryOutbox(playbooks, { env: context.env, redact }));
  return {
    incidents,
    written,
    muted: playbooks.some((playbook) => isInMaintenance(playbook)),
    /** Waits for the sinks, and tells the pull requests that were blamed for a flake. */
    async close() {
      for (const problem of await outbox.flush()) context.warnings.add(problem);
      for (const one of retractions) await orWarn(context, "The culprit's pull request", retractBlame(github, one));
    },
  };
}

/** The outbox names the playbook, for each that is told. */
export function noticeOf(event: Notice["event"], incident: string, report: Report): Notice {
  return { id: randomUUID(), event, playbook: "", incident, severity: "warning", report };
}
