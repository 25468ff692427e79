import { onePodEach } from "./addresses.ts";
import type { Cluster } from "./cluster.ts";
import type { Suspicion } from "./fault.ts";
import { containersOf, type Pod, type Service } from "./objects.ts";
import { isToldOfPort, mentionsPort, probedPorts } from "./probes.ts";
import { listeningIn } from "./program-errors.ts";

/** A container need not declare its ports, so a port that it does not declare is only a suspect. */
export function suspectPorts(cluster: Cluster, service: Service, pods: Pod[]): Suspicion | undefined {
  const containers = onePodEach(cluster, pods).flatMap(containersOf);
  const declared = containers.flatMap(({ ports }) => ports);
  const probed = containers.flatMap(probedPorts);
  const known = [...new Set([...declared.map(({ containerPort }) => containerPort), ...probed])];
  const byPort = service.spec.ports.map(({ name, port, targetPort = port, protocol }): Suspicion | undefined => {
    const target = Number(targetPort) || targetPort || port;
    const matches = declared.filter((each) => each.name === target || each.containerPort === target);
    if (matches.some((each) => each.protocol === protocol)) return undefined;
    const [other] = matches;
    const isProbed = probed.includes(other?.containerPort ?? Number(target));
    if (other || (isProbed && protocol !== "TCP")) {
      return {
        why: `uses the wrong protocol: its port ${port} is ${protocol}, and its pods serve ${target} over ${other?.protocol ?? "TCP"}`,
        next: "Correct the protocol of the Service's port.",
        isCertain: typeof target === "string" || (protocol !== "TCP" && (isProbed || /^(?:http|grpc|tcp)/.test(name))),
      };
    }
    const isNamed = typeof target === "string";
    if (!isNamed && (isProbed || known.length === 0 || containers.some((each) => isToldOfPort(each, target))))
      return undefined;
    const [pod] = pods as [Pod];
    const logs = isNamed ? [] : pod.spec.containers.map((each) => cluster.logOf(pod, each.name));
    const listening = logs.flatMap(listeningIn);
    const firstLines = logs.flatMap(({ lines }) => lines.slice(0, 20));
    if (listening.includes(Number(target)) || firstLines.some((line) => mentionsPort(line, target))) return undefined;
    // Templates declare port 80 whatever the program listens on, so that one proves nothing by itself.
    const confirmed = [...probed, ...listening, ...(port === 80 ? [] : [port])];
    const isSeenElsewhere = declared.some(({ containerPort }) => confirmed.includes(containerPort));
    return {
      why: `has the wrong targetPort: it sends port ${port} to ${target}, and its pods ${isNamed ? "have no port of that name" : `listen on ${known.join(", ")}`}`,
      next: "Correct the Service's targetPort.",
      isCertain: isNamed || isSeenElsewhere,
    };
  });
  const suspicions = byPort.filter((each) => each !== undefined);
  const [first] = suspicions;
  if (!first) return undefined;
  // A spare port, or a Service for metrics that nobody collects, may never be used.
  const isWhollyWrong = suspicions.length === service.spec.ports.length;
  return {
    ...first,
    soundPorts: service.spec.ports.filter((_, index) => !byPort[index]).map(({ port }) => port),
    isCertain: first.isCertain && isWhollyWrong && !/metric|monitor|debug|webhook/.test(service.metadata.name),
  };
}
