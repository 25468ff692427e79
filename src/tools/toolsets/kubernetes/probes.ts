import { SECOND } from "./clock.ts";
import type { Cluster, Log } from "./cluster.ts";
import { type Cause, quoted, seen } from "./fault.ts";
import { type Container, containersOf, type Ending, type Event, type Pod, type Probe } from "./objects.ts";
import { listeningIn } from "./program-errors.ts";

const PROBES = ["startup", "liveness", "readiness"] as const;
type ProbeName = (typeof PROBES)[number];

const WRONG_PROTOCOL =
  /HTTP response to HTTPS client|malformed HTTP|transport connection broken|does not look like a TLS|HTTP request to an HTTPS|does not implement the grpc health|server preface|frame too large|tls: /;
const NO_LISTENER = /connection refused|failed to connect service/;
const TOO_SLOW = /deadline exceeded|Client\.Timeout|timed out|i\/o timeout|did not complete within/;
/** SIGKILL and SIGTERM, which the kubelet sends. */
const KILLED = [137, 143];

/** One probe that fails, with the kubelet's last word on it. */
export interface FailedProbe {
  name: ProbeName;
  probe: Probe;
  message: string;
}

function eventsAbout(cluster: Cluster, pod: Pod, { name }: Container): Event[] {
  return cluster
    .eventsOf(pod)
    .filter(({ involvedObject: { fieldPath } }) => fieldPath === "" || fieldPath.endsWith(`{${name}}`));
}

export function failedProbe(
  cluster: Cluster,
  pod: Pod,
  container: Container,
  name: ProbeName,
): FailedProbe | undefined {
  const probe = container[`${name}Probe`];
  const messages = eventsAbout(cluster, pod, container)
    .map(({ message }) => message)
    .filter((message) => message.toLowerCase().startsWith(`${name} probe `));
  // A probe that meets a container as it restarts is refused, whatever else is wrong with it.
  return probe && { name, probe, message: messages.find((message) => !NO_LISTENER.test(message)) ?? messages[0] ?? "" };
}

/** The probe for which the kubelet ended a container. One that dies by itself fails its probes too. */
export function killingProbe(
  cluster: Cluster,
  pod: Pod,
  container: Container,
  ending: Ending,
): FailedProbe | undefined {
  const events = eventsAbout(cluster, pod, container);
  const failed = (["startup", "liveness"] as const).flatMap((name) => failedProbe(cluster, pod, container, name) ?? []);
  const stated = failed.find(({ name }) =>
    events.some(({ message }) => message.includes(`Container ${container.name} failed ${name} probe`)),
  );
  if (stated || ![0, ...KILLED].includes(ending.exitCode)) return stated;
  return (
    failed.findLast(({ message }) => message) ??
    failed.find(({ probe }) => KILLED.includes(ending.exitCode) && isStrayPort(pod, container, probe)) ??
    failed.find(({ probe }) => events.length === 0 && fitsKillingBy(probe, ending))
  );
}

/** Where there are no events, the signal and the length of the run are all that shows it. */
function fitsKillingBy(probe: Probe, ending: Ending): boolean {
  const earliestMs = patienceOf(probe) - 2 * probe.periodSeconds * SECOND;
  const isLongEnough = ending.startedAt > 0 && ending.finishedAt - ending.startedAt >= earliestMs;
  return KILLED.includes(ending.exitCode) && isLongEnough && diedAtFirstChance(probe, ending);
}

/** The kubelet gives a container 30 s to stop, and a probe's turn may come late. */
function diedAtFirstChance(probe: Probe, { startedAt, finishedAt }: Ending): boolean {
  return finishedAt - startedAt <= patienceOf(probe) + 45 * SECOND;
}

/** What is wrong with the probe itself: its protocol, port or path. */
export function flawOf(
  pod: Pod,
  container: Container,
  { name, probe, message }: FailedProbe,
  log: Log,
): Cause | undefined {
  const port = portOf(container, probe);
  const siblings = PROBES.flatMap((other) => container[`${other}Probe`] ?? []).filter(
    (other) => portOf(container, other) === port,
  );
  const isProbedOtherwise =
    siblings.some((other) => protocolOf(other) !== protocolOf(probe)) ||
    container.ports.some((each) => each.containerPort === port && each.name.includes("grpc"));
  const isHttpPort = siblings.some(({ httpGet }) => httpGet);
  const isCutOff = /EOF|connection reset|statuscode: 4(?:00|15)/.test(message);
  // With no event to go by, it is enough that another probe speaks gRPC to the port.
  const isAtGrpc = message === "" && siblings.some(({ grpc }) => grpc);
  const isMismatch = probe.httpGet
    ? isAtGrpc || (isProbedOtherwise && isCutOff)
    : probe.grpc && isHttpPort && message !== "";
  if (WRONG_PROTOCOL.test(message) || isMismatch) {
    const why = `uses the wrong protocol: it speaks ${protocolOf(probe)} to port ${port}, which speaks another`;
    return { why, next: `Change the ${name} probe's scheme or kind to what the port serves.` };
  }

  const listening = listeningIn(log);
  const isUnanswered =
    message === "" || NO_LISTENER.test(message) || /i\/o timeout|strconv\.Atoi|port \S{1,15} not found/.test(message);
  const isElsewhere =
    listening.length > 0
      ? NO_LISTENER.test(message) || isStrayPort(pod, container, probe)
      : isStrayPort(pod, container, probe);
  if (port !== undefined && isUnanswered && isElsewhere && !log.lines.some((line) => mentionsPort(line, port))) {
    const actual =
      listening.length > 0
        ? `listens on ${listening.join(", ")}`
        : `has port ${knownPorts(container, probe).join(", ")}`;
    return {
      why: `uses the wrong port: it tries ${port}, and the container ${actual}`,
      next: `Correct the ${name} probe's port.`,
    };
  }
  const [, status] = message.match(/statuscode: (40[1345])/) ?? [];
  if (!status) return undefined;
  const why = `uses the wrong path: ${probe.httpGet?.path.split("?")[0]} answers ${status}`;
  return { why, next: `Point the ${name} probe at a path that exists and needs no login.` };
}

/** Why a probe fails that is aimed at the right place. `ending` is given if the kubelet killed the container for it. */
export function symptomOf(container: Container, { name, probe, message }: FailedProbe, ending?: Ending): Cause {
  const { initialDelaySeconds, periodSeconds, failureThreshold, timeoutSeconds } = probe;
  const isEarly =
    NO_LISTENER.test(message) || message === "" || (patienceOf(probe) <= 10 * SECOND && !/statuscode/.test(message));
  if (ending && diedAtFirstChance(probe, ending) && isEarly) {
    return {
      why: `${message ? "comes" : "seems to come"} too early, before the program has started: its initial delay is ${initialDelaySeconds} s, then ${failureThreshold} × ${periodSeconds} s`,
      next: name === "startup" ? "Raise its failureThreshold." : "Raise initialDelaySeconds, or add a startup probe.",
    };
  }
  if (NO_LISTENER.test(message)) return { why: `finds nothing listening on port ${portOf(container, probe)}` };
  if (TOO_SLOW.test(message)) {
    const { cpu } = container.resources.limits;
    return {
      why: `gets no answer within its timeout of ${timeoutSeconds} s${cpu ? `, with a CPU limit of ${cpu}` : ""}`,
      next: "See what slows the program, or raise timeoutSeconds.",
    };
  }
  return { why: `fails${message && `: ${quoted(message.slice(message.indexOf(":") + 1))}`}` };
}

export function evidenceOf({ message }: FailedProbe): string[] {
  return seen("Unhealthy", message);
}

/** How long after a container's start the probe gives up. */
export function patienceOf(probe: Probe | undefined): number {
  return probe ? (probe.initialDelaySeconds + probe.periodSeconds * probe.failureThreshold) * SECOND : 0;
}

export function probedPorts(container: Container): number[] {
  return PROBES.map((name) => portOf(container, container[`${name}Probe`])).filter((port) => typeof port === "number");
}

/** Whether a container's arguments or variables hold a port's number, as they do when it is told to listen there. */
export function isToldOfPort({ command, args, env }: Container, port: number | string): boolean {
  const ofOtherHosts = /\b(?!localhost)[a-z][\w.-]{0,252}:\d{2,5}/gi;
  const texts = [...command, ...args, ...env.map(({ value }) => value)];
  return texts.some((text) => mentionsPort(text, port) && mentionsPort(text.replace(ofOtherHosts, ""), port));
}

export function mentionsPort(text: string, port: number | string): boolean {
  return (
    text.includes(String(port)) && text.split(/[^\w.]/).some((word) => word === String(port) || word === `${port}.`)
  );
}

/** Nothing else in the pod knows of the probe's port, though the container has others. */
function isStrayPort(pod: Pod, container: Container, probe: Probe): boolean {
  const port = portOf(container, probe);
  if (port === undefined || knownPorts(container, probe).length === 0) return false;
  return !containersOf(pod).some(
    (each) => each.ports.some(({ containerPort }) => containerPort === port) || isToldOfPort(each, port),
  );
}

function knownPorts(container: Container, except: Probe): number[] {
  const ports = [...container.ports.map(({ containerPort }) => containerPort), ...probedPorts(container)];
  return [...new Set(ports)].filter((port) => port !== portOf(container, except));
}

function portOf({ ports }: Container, probe: Probe | undefined): number | string | undefined {
  const port = (probe?.httpGet ?? probe?.tcpSocket ?? probe?.grpc)?.port;
  return typeof port === "string"
    ? (ports.find(({ name }) => name === port)?.containerPort ?? (Number(port) || port))
    : port;
}

function protocolOf({ httpGet, grpc }: Probe): string {
  return httpGet?.scheme ?? (grpc ? "gRPC" : "its own protocol");
}
