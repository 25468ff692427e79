import { randomBytes, randomUUID } from "node:crypto";
import { statfs } from "node:fs/promises";
import { messageOf } from "../core/errors.ts";
import { machineName } from "../core/machine.ts";
import { buildReport, type RunContext } from "../core/run/context.ts";
import { stateFolder } from "../core/state-folder.ts";
import { memoryOutbox } from "../flows/incidents/outbox.ts";
import { incidentKey } from "../flows/incidents/record.ts";
import type { Notice } from "../notify/notice.ts";
import { isOutOfRoom } from "./database/failures.ts";
import { isShared, type RunnerState } from "./state.ts";
import { contextOf } from "./work.ts";

const MIN_FREE_BYTES = 256 * 1024;
/** A small write may fit where the next does not, so one good write soon after a bad one proves nothing. */
const DOUBT_MS = 10_000;

export type StorageWatch = ReturnType<typeof watchStorage>;

/** With nowhere to write, no patrol runs and no alert is taken. That must not pass for health, so the sinks are told directly. */
export function watchStorage(runner: RunnerState) {
  const { env } = runner.options;
  let failure: { reason: string; at: number } | undefined;
  let isTold = false;

  function note(error: unknown): void {
    if (isOutOfRoom(error)) failure = { reason: messageOf(error), at: performance.now() };
  }

  async function check(): Promise<string | undefined> {
    const disk = isShared(runner) ? undefined : await statfs(stateFolder(env)).catch(() => undefined);
    const isFull =
      disk && disk.blocks > 0 && (process.getuid?.() === 0 ? disk.bfree : disk.bavail) * disk.bsize < MIN_FREE_BYTES;
    if (isFull) return `the disk under ${stateFolder(env)} is full`;
    if (failure && performance.now() - failure.at > DOUBT_MS) {
      failure.at = performance.now();
      await runner.store.tryWriting(randomBytes(MIN_FREE_BYTES / 8).toString("hex")).then(() => {
        failure = undefined;
      }, note);
    }
    return failure?.reason;
  }

  return {
    note,
    check,
    /** Tells of a change. */
    async tell(): Promise<void> {
      const problem = await check();
      if (isTold === (problem !== undefined)) return;
      const context = contextOf(runner, "");
      const outbox = memoryOutbox(runner.playbooks, context);
      const reason = problem && `${problem}. Until that is mended, patrols may not run and alerts may be turned away`;
      if (reason) runner.emit({ type: "problem", message: context.redact(`Nothing can be stored: ${reason}.`) });
      await outbox.post(storageNotice(context, reason));
      for (const message of await outbox.flush()) runner.emit({ type: "problem", message });
      isTold = problem !== undefined;
    },
  };
}

/** With no `problem`, the notice that it is over. */
export function storageNotice(context: RunContext, problem: string | undefined): Notice {
  const machine = machineName(context.env);
  const title = `Agent-Reach on ${machine} ${problem ? "cannot store its state" : "can store its state again"}`;
  const reason = problem && `Nothing can be stored: ${problem.replace(/\.$/, "")}.`;
  return {
    id: randomUUID(),
    event: problem ? "opened" : "recovered",
    playbook: "",
    incident: incidentKey("storage", machine),
    severity: "critical",
    report: buildReport(context, { outcome: problem ? "failed" : "healthy", title, reason }),
  };
}
