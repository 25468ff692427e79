import { dependencyIn, servicesNamedIn } from "./addresses.ts";
import { MINUTE, SECOND } from "./clock.ts";
import type { Cluster, Log } from "./cluster.ts";
import { type Cause, quoted, seen } from "./fault.ts";
import { type Container, type ContainerStatus, conditionOf, type Ending, type Pod } from "./objects.ts";
import { evidenceOf, type FailedProbe, failedProbe, flawOf, killingProbe, patienceOf, symptomOf } from "./probes.ts";
import { errorIn, type ProgramError } from "./program-errors.ts";
import { causeOfPull, causeOfStart } from "./startup.ts";

/** A container that has run this long is no longer in a crash loop, for the kubelet as for us. */
const SETTLED_MS = 10 * MINUTE;
const STARTING_MS = MINUTE;
const INITIALISING_MS = 5 * MINUTE;

interface Subject {
  cluster: Cluster;
  pod: Pod;
  container: Container;
  status: ContainerStatus;
}

/** Why a container is unwell. Nothing, if it is well, has done its work or is still starting. */
export function causeOfContainer(subject: Subject): Cause | undefined {
  const { cluster, pod, container, status } = subject;
  const { waiting, running, terminated } = status.state;
  const last = status.lastState.terminated;
  if (waiting?.reason.includes("Image") || waiting?.reason === "RegistryUnavailable") {
    return causeOfPull(cluster, pod, container, waiting);
  }
  if (waiting?.reason.endsWith("Error")) return causeOfStart(container, waiting.reason, waiting.message);
  if (waiting?.reason === "CrashLoopBackOff") return causeOfEnding(subject, last, true);
  if (waiting) return undefined;
  if (terminated) {
    return isDone(subject, terminated) ? undefined : causeOfEnding(subject, terminated, false);
  }
  if (last && isLooping(subject, last, cluster.agoOf(running?.startedAt ?? 0)))
    return causeOfEnding(subject, last, true);
  if (status.ready) return undefined;
  const isInit = pod.spec.initContainers.includes(container) && container.restartPolicy !== "Always";
  const cause = isInit ? causeOfInitialising(subject) : causeOfUnready(subject);
  // A container that is caught after its first crash has not yet come to its error again.
  const hasJustCrashed = last?.reason === "Error" && cluster.agoOf(last.finishedAt) < STARTING_MS;
  return cause && !cause.next && hasJustCrashed ? causeOfEnding(subject, last, true) : cause;
}

function isDone({ cluster, pod, container, status }: Subject, { exitCode, reason }: Ending): boolean {
  // The kubelet kills a sidecar once the other containers have ended.
  const haveOthersEnded = pod.status.containerStatuses.every(({ state }) => state.terminated);
  if (container.restartPolicy === "Always") return haveOthersEnded || (exitCode === 0 && status.restartCount < 2);
  // The kernel may kill only a child, and the kubelet still counts an init container as failed.
  if (exitCode !== 0 || (reason === "OOMKilled" && pod.status.phase === "Pending")) return false;
  const isMeantToLast =
    pod.spec.containers.includes(container) && pod.status.phase !== "Failed" && cluster.ownerOf(pod).kind !== "Job";
  return status.restartCount < 2 || !isMeantToLast;
}

/** A container in a crash loop runs, and may be ready, for a moment after each restart. */
function isLooping({ cluster, pod, container, status }: Subject, last: Ending, runningMs: number): boolean {
  const lastRunMs = last.startedAt ? last.finishedAt - last.startedAt : 0;
  // Reason Unknown is a node that was restarted.
  if (last.reason === "Unknown" || lastRunMs > SETTLED_MS) return false;
  const hasOutlivedIt = runningMs > 2 * lastRunMs + 10 * SECOND;
  if (last.reason === "OOMKilled") return !hasOutlivedIt || (status.restartCount > 2 && runningMs < SETTLED_MS / 2);
  if (hasOutlivedIt) return false;
  return status.restartCount > (status.ready ? 2 : 1) || killingProbe(cluster, pod, container, last) !== undefined;
}

function causeOfEnding(subject: Subject, ending: Ending | undefined, isPrevious: boolean): Cause {
  const { cluster, pod, container } = subject;
  if (ending?.reason === "OOMKilled") {
    const limit = container.resources.limits.memory;
    const itsLimit = limit
      ? `The limit of its container ${container.name} is ${limit}`
      : `Its container ${container.name} has no limit, so its node ran out`;
    return {
      why: `was killed for lack of memory (OOMKilled). ${itsLimit}`,
      next: `${limit ? "Raise the limit" : "Set a request and a limit"}, or find what made the container use more.`,
    };
  }
  if (ending?.reason === "StartError" || ending?.reason === "ContainerCannotRun") {
    return causeOfStart(container, ending.reason, ending.message);
  }
  const hook = cluster.eventsOf(pod).find(({ reason }) => reason === "FailedPostStartHook");
  if (hook) return causeOfStart(container, hook.reason, hook.message);

  const log = lastLog(subject, isPrevious);
  const error = errorIn(log.lines.length > 0 ? log : { lines: ending?.message.split("\n") ?? [] });
  const probe = ending && killingProbe(cluster, pod, container, ending);
  if (probe) {
    const cause = causeOfProbe(subject, probe, log, ending);
    return { ...cause, why: `is restarted again and again: ${cause.why}` };
  }
  const exit = ending ? ` with exit code ${ending.exitCode}` : "";
  if (ending?.exitCode === 0 && !error?.meaning) {
    return {
      why: `is restarted again and again: its container ${container.name} finishes${exit} instead of running on`,
      next: "Give it a command that stays in the foreground, or make it a Job.",
      evidence: seen("Log", error?.line),
    };
  }
  const crashes = `crashes in its container ${container.name}${exit}`;
  if (!error)
    return {
      why: `${crashes}, and ${log.gap ? "its log could not be read" : "logs nothing"}`,
      evidence: seen("Log not read", log.gap),
    };
  const cause = causeOfError(subject, error);
  return { ...cause, why: `${crashes}: ${cause.why}` };
}

/** The kubelet may have removed the run that ended, or not yet have begun the next. */
function lastLog({ cluster, pod, container }: Subject, isPrevious: boolean): Log {
  const log = cluster.logOf(pod, container.name, { previous: isPrevious });
  if (log.lines.length > 0) return log;
  const other = cluster.logOf(pod, container.name, { previous: !isPrevious });
  return other.lines.length > 0 ? other : log;
}

function causeOfError({ cluster, pod }: Subject, error: ProgramError): Cause {
  const { line, meaning, isOfNetwork, isGuess } = error;
  const evidence = seen("Log", line);
  if (isGuess) return { why: `its last words are: ${quoted(line)}`, evidence };
  if (!meaning) return { why: quoted(line), next: "Mend what the error names, or roll back.", evidence };
  const dependency = isOfNetwork ? dependencyIn(cluster, pod, line) : {};
  const cause = { ...meaning, ...dependency };
  return { ...cause, why: `${cause.why}: ${quoted(line)}`, evidence };
}

/** A probe that is aimed wrongly comes first, then what the program says ails it, then how the probe fails. */
function causeOfProbe(subject: Subject, failed: FailedProbe, log: Log, ending?: Ending): Cause {
  const { pod, container } = subject;
  const probe = `the ${failed.name} probe of its container ${container.name}`;
  const evidence = evidenceOf(failed);
  const flaw = flawOf(pod, container, failed, log);
  const error = errorIn(log);
  if (!flaw && error?.meaning) {
    const cause = causeOfError(subject, error);
    return { ...cause, why: `${probe} fails, since ${cause.why}`, evidence: [...(cause.evidence ?? []), ...evidence] };
  }
  const cause = flaw ?? symptomOf(container, failed, ending);
  const logged = flaw || error?.isGuess ? [] : seen("Log", error?.line);
  return { ...cause, why: `${probe} ${cause.why}`, evidence: [...evidence, ...logged] };
}

function causeOfUnready(subject: Subject): Cause | undefined {
  const { cluster, pod, container, status } = subject;
  const startedAt = status.state.running?.startedAt || pod.status.startTime;
  const runningMs = cluster.ageOf(startedAt);
  const unreadyMs = cluster.ageOf(Math.max(startedAt, conditionOf(pod, "Ready")?.lastTransitionTime ?? 0));
  const delayMs = (container.readinessProbe?.initialDelaySeconds ?? 0) * SECOND;
  if (delayMs >= SETTLED_MS && runningMs < delayMs && runningMs > STARTING_MS) {
    return {
      why: `is not ready: the readiness probe of its container ${container.name} has an initial delay of ${delayMs / SECOND} s`,
      next: "Lower initialDelaySeconds.",
    };
  }
  const probes = (["readiness", "startup"] as const).flatMap(
    (name) => failedProbe(cluster, pod, container, name) ?? [],
  );
  const failed = probes.find(({ message }) => message) ?? probes[0];
  const patienceMs = patienceOf(container.startupProbe) + patienceOf(container.readinessProbe);
  const isStarting = runningMs < Math.min(patienceMs + STARTING_MS, SETTLED_MS) || unreadyMs < STARTING_MS / 2;
  if (isStarting && !failed?.message) return undefined;

  const log = cluster.logOf(pod, container.name);
  if (!failed) return { why: `is not ready: its container ${container.name} runs, and is not marked as ready` };
  // Waiting does not mend a probe that is aimed wrongly.
  if (isStarting && (runningMs < 10 * SECOND || !flawOf(pod, container, failed, log))) return undefined;
  const cause = causeOfProbe(subject, failed, log);
  return { ...cause, why: `is not ready: ${cause.why}` };
}

/** An init container that does not end is most often waiting for another service. */
function causeOfInitialising(subject: Subject): Cause | undefined {
  const { cluster, pod, container, status } = subject;
  const runningMs = cluster.ageOf(status.state.running?.startedAt ?? 0);
  if (runningMs < STARTING_MS) return undefined;
  const error = errorIn(cluster.logOf(pod, container.name));
  if (runningMs < INITIALISING_MS && !error?.meaning) return undefined;
  const cause = error && causeOfError(subject, error);
  const awaited = servicesNamedIn(cluster, pod, [error?.line, ...container.command, ...container.args].join(" "));
  return {
    ...cause,
    why: `is stuck in its init container ${container.name}${cause ? `: ${cause.why}` : ""}`,
    needs: [...(cause?.needs ?? []), ...awaited],
  };
}
