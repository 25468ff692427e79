import { distance } from "fastest-levenshtein";
import type { Cluster } from "./cluster.ts";
import { type Cause, type Fault, seen } from "./fault.ts";
import { containersOf, isReady, named, type Pod, type Service, titleOf } from "./objects.ts";
import { mentionsPort } from "./probes.ts";
import { UNREACHABLE, UNRESOLVED } from "./program-errors.ts";
import { rolloutBefore } from "./rollout.ts";

/** An address inside the cluster, as a container's variable gives it. Only the variable's name is ever shown. */
interface Address {
  container: string;
  variable: string;
  host: string;
  port?: number;
  service?: Service;
}

const ADDRESS = /^(?:[a-z][\w+:]{1,30}:\/\/(?:[^@/]{0,200}@)?)?([a-z][a-z\d.-]{0,252})(?::(\d{1,5}))?(?:[/?,]|$)/i;
const ADDRESS_NAME = /(?:HOST|HOSTNAME|ADDR|ADDRESS|URL|URI|ENDPOINT|SERVER)S?$/i;
const CLUSTER_DNS = named("Service", "kube-system", "kube-dns");

export function addressesOf(cluster: Cluster, pod: Pod): Address[] {
  return containersOf(pod).flatMap(({ name: container, env }) =>
    env.flatMap(({ name: variable, value }) => {
      const [, host = "", written] = value.match(ADDRESS) ?? [];
      if (!host || host === "localhost" || !(written || value.includes("://") || ADDRESS_NAME.test(variable)))
        return [];
      const [name = "", namespace = pod.metadata.namespace, domain] = host.split(".");
      const service = domain === undefined || domain === "svc" ? cluster.find("services", namespace, name) : undefined;
      const canTell = cluster.isWhole("services") && (cluster.namespace ?? namespace) === namespace;
      if (!service && !(canTell && (domain === "svc" || !host.includes(".")))) return [];
      const beside = env.find((other) => other.name === variable.replace(/HOST(?:NAME)?$/, "PORT"))?.value;
      return { container, variable, host, port: Number(written ?? beside) || undefined, service };
    }),
  );
}

/** The Services that a text names, as a host or by their address. */
export function servicesNamedIn(cluster: Cluster, pod: Pod, text: string): Service[] {
  const words = new Set(text.split(/[^\w.-]/).map((word) => word.replace(/\.$/, "")));
  const byName = [...words].flatMap((word) => {
    const [name = "", namespace = pod.metadata.namespace] = word.split(".");
    return cluster.find("services", namespace, name) ?? [];
  });
  const byAddress = cluster
    .list("services")
    .filter(({ spec }) => spec.clusterIP.includes(".") && words.has(spec.clusterIP));
  // A program names itself in most of its lines.
  return [...new Set([...byAddress, ...byName])].filter((service) => !cluster.podsBehind(service).includes(pod));
}

/** What a pod's network error is about: an address of its own that is wrong, or a Service that it needs. */
export function dependencyIn(cluster: Cluster, pod: Pod, line: string): Partial<Cause> {
  const wrong = wrongAddressIn(cluster, pod, line);
  if (wrong) return wrong;
  const services = servicesNamedIn(cluster, pod, line);
  if (UNRESOLVED.test(line)) {
    const { dnsPolicy, hostNetwork } = pod.spec;
    const skipsClusterDns =
      dnsPolicy === "None" || dnsPolicy === "Default" || (hostNetwork && dnsPolicy !== "ClusterFirstWithHostNet");
    if (!skipsClusterDns) return { needs: [CLUSTER_DNS, ...services] };
    return {
      why: `a host name does not resolve, and with its dnsPolicy ${dnsPolicy} it does not ask the cluster's DNS`,
      next: "Set dnsPolicy to ClusterFirst, or with hostNetwork to ClusterFirstWithHostNet.",
    };
  }
  const namesNoServer = !/[a-z\d]:\d{2,5}\b/i.test(line.replace(/\d\d:\d\d(?::\d\d)?/g, ""));
  const given = addressesOf(cluster, pod).flatMap(({ service }) => service ?? []);
  return { needs: services.length === 0 && namesNoServer ? given : services };
}

function isWrong({ service, port }: Address): boolean {
  if (!service) return true;
  const { clusterIP, type, ports } = service.spec;
  const isProxied = clusterIP !== "None" && type !== "ExternalName";
  return isProxied && port !== undefined && !ports.some((each) => each.port === port);
}

/** Many a variable names a service that was never installed and is never called, so the error must be about this one. */
function wrongAddressIn(cluster: Cluster, pod: Pod, line: string): Pick<Cause, "why" | "next"> | undefined {
  for (const address of addressesOf(cluster, pod).filter(isWrong)) {
    const { variable, host, port, service } = address;
    const next = `Correct the variable ${variable}.`;
    if (service) {
      if (!UNREACHABLE.test(line) || !mentionsPort(line, port ?? "")) continue;
      const ports = service.spec.ports.map((each) => each.port).join(", ");
      return {
        why: `its variable ${variable} has the wrong port for ${titleOf(service)}, which serves ${ports}`,
        next,
      };
    }
    const meant = cluster.servicesIn(pod.metadata.namespace).find(({ metadata }) => isAlike(metadata.name, host));
    const isAbout = line.includes(host)
      ? UNRESOLVED.test(line) || UNREACHABLE.test(line)
      : // gRPC does not say which name it could not resolve.
        line.includes("produced zero addresses") &&
        (meant ||
          rolloutBefore(cluster, cluster.ownerOf(pod))?.fields.some((field) => field.endsWith(`[${variable}]`)));
    if (!isAbout) continue;
    return {
      why: `the address in its variable ${variable} does not resolve in DNS, since no Service has that name`,
      next: meant
        ? `Correct the variable ${variable}: ${titleOf(meant)} may be meant.`
        : `Correct the variable ${variable}, or create the Service.`,
    };
  }
  return undefined;
}

export function isAlike(one: string, other: string): boolean {
  const shortest = Math.min(one.length, other.length);
  return shortest > 3 && (one.startsWith(other) || other.startsWith(one) || distance(one, other) <= shortest / 5);
}

/** One pod of each workload, to stand for its replicas. */
export function onePodEach(cluster: Cluster, pods: Pod[]): Pod[] {
  return [...new Map(pods.map((pod) => [titleOf(cluster.ownerOf(pod)), pod])).values()];
}

/** Pods that are ready, and fail to reach an address that leads nowhere. */
export function addressFaults(cluster: Cluster): Fault[] {
  return onePodEach(cluster, cluster.list("pods").filter(isReady)).flatMap((pod) => {
    const containers = new Set(
      addressesOf(cluster, pod)
        .filter(isWrong)
        .map(({ container }) => container),
    );
    const running = pod.spec.containers.filter(({ name }) => containers.has(name));
    const lines = running.flatMap(({ name }) => networkErrorsIn(cluster.logOf(pod, name).lines));
    for (const line of lines) {
      const cause = wrongAddressIn(cluster, pod, line);
      if (!cause) continue;
      const victims = [{ object: pod, state: "Running, and logs errors" }];
      const why = `cannot reach a service: ${cause.why}`;
      return { ...cause, why, culprit: cluster.ownerOf(pod), evidence: seen("Log", line), victims };
    }
    return [];
  });
}

const RECENT_LINES = 100;

/** Newest first. */
export function networkErrorsIn(lines: string[]): string[] {
  return lines
    .slice(-RECENT_LINES)
    .filter((line) => UNREACHABLE.test(line) || UNRESOLVED.test(line))
    .reverse();
}
