import { distance } from "fastest-levenshtein";
import { usedUpQuota } from "./admission.ts";
import type { Cluster } from "./cluster.ts";
import type { Cause } from "./fault.ts";
import { containersOf, named, type Pod, type Service, titleOf } from "./objects.ts";
import { mentionsPort } from "./probes.ts";
import { UNREACHABLE, UNRESOLVED } from "./program-errors.ts";
import { changedVariablesOf } from "./rollout.ts";

/** An address inside the cluster, as a container's variable gives it. Only the variable's name is ever shown. */
interface Address {
  container: string;
  variable: string;
  host: string;
  port?: number;
  service?: Service;
}

const ADDRESS =
  /^(?:[a-z][\w+:]{1,30}:\/\/(?:[^@/]{0,200}@)?)?([a-z][a-z\d.-]{0,252}|(?:\d{1,3}\.){3}\d{1,3})(?::(\d{1,5}))?(?:[/?,]|$)/i;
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
  const wrong = wrongAddressIn(cluster, pod, line) ?? changedAddressIn(cluster, pod, line);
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
  if (services.length > 0 || !namesNoServer) return { needs: services };
  // Many a driver says only that it could not connect, so every address that the pod is given is in question.
  const addresses = addressesOf(cluster, pod);
  const [ofPort] = addresses
    .filter(isWrong)
    .flatMap(({ variable, service }) => (service ? wrongPort(variable, service) : []));
  return ofPort ?? { needs: addresses.flatMap(({ service }) => service ?? []) };
}

function wrongPort(variable: string, service: Service): Cause {
  const ports = service.spec.ports.map(({ port }) => port).join(", ");
  return {
    why: `the address in its variable ${variable} has the wrong port for ${titleOf(service)}, which serves ${ports}`,
    next: `Correct the port that goes with ${variable}.`,
  };
}

export function isWrong({ service, port }: Address): boolean {
  if (!service) return true;
  const { clusterIP, type, ports } = service.spec;
  const isProxied = clusterIP !== "None" && type !== "ExternalName";
  return isProxied && port !== undefined && !ports.some((each) => each.port === port);
}

/** Many a variable names a service that was never installed and is never called, so the error must be about this one. */
export function wrongAddressIn(cluster: Cluster, pod: Pod, line: string): Cause | undefined {
  for (const address of addressesOf(cluster, pod).filter(isWrong)) {
    const { variable, host, port, service } = address;
    if (service) {
      if (UNREACHABLE.test(line) && mentionsPort(line, port ?? "")) return wrongPort(variable, service);
      continue;
    }
    const meant = cluster.servicesIn(pod.metadata.namespace).find(({ metadata }) => isAlike(metadata.name, host));
    const isAbout = line.includes(host)
      ? UNRESOLVED.test(line) || UNREACHABLE.test(line)
      : // gRPC does not say which name it could not resolve.
        line.includes("produced zero addresses") && (meant || changedVariablesOf(cluster, pod).includes(variable));
    if (!isAbout) continue;
    const quota = !meant && usedUpQuota(cluster, pod.metadata.namespace, /^(?:count\/)?services$/, "a Service");
    const ofQuota = quota ? `. ${titleOf(quota.culprit)} ${quota.why}` : "";
    return {
      why: `the address in its variable ${variable} does not resolve in DNS, since no Service has that name${ofQuota}`,
      next: meant
        ? `Correct the variable ${variable}: ${titleOf(meant)} may be meant.`
        : `Correct the variable ${variable}, or create the Service.`,
    };
  }
  return undefined;
}

/** An address outside the cluster cannot be checked. It is blamed if the last rollout changed it, and the error names it. */
export function changedAddressIn(cluster: Cluster, pod: Pod, line: string): Cause | undefined {
  const inside = addressesOf(cluster, pod).map(({ variable }) => variable);
  const changed = containersOf(pod)
    .flatMap(({ env }) => env)
    .filter(({ name, value }) => !inside.includes(name) && mayBeAddress(name, value))
    .filter(({ value }) => {
      const [, host, port] = value.replace(/^localhost/, "127.0.0.1").match(ADDRESS) ?? [];
      return host && (line.includes(port ? `${host}:${port}` : host) || (UNRESOLVED.test(line) && line.includes(host)));
    })
    .find(({ name }) => changedVariablesOf(cluster, pod).includes(name));
  if (!changed) return undefined;
  const fault = UNRESOLVED.test(line) ? "does not resolve in DNS" : "does not answer";
  return {
    why: `the new address in its variable ${changed.name} ${fault}`,
    next: `Correct the variable ${changed.name}.`,
  };
}

export function mayBeAddress(variable: string, value: string): boolean {
  return ADDRESS_NAME.test(variable) || value.includes(":");
}

export function isAlike(one: string, other: string): boolean {
  const shortest = Math.min(one.length, other.length);
  return shortest > 3 && (one.startsWith(other) || other.startsWith(one) || distance(one, other) <= shortest / 5);
}

/** One pod of each workload, to stand for its replicas. */
export function onePodEach(cluster: Cluster, pods: Pod[]): Pod[] {
  return [...new Map(pods.map((pod) => [titleOf(cluster.ownerOf(pod)), pod])).values()];
}
