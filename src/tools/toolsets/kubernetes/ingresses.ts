import type { Cluster } from "./cluster.ts";
import type { Fault } from "./fault.ts";
import type { Item, Service } from "./objects.ts";

type Ingress = Item<"ingresses">;

export function ingressFaults(cluster: Cluster): Fault[] {
  if (!cluster.isWhole("services")) return [];
  return cluster.list("ingresses").flatMap((ingress) => {
    const deadEnds = backendsOf(ingress).flatMap(({ name, port }) => {
      const spec = cluster.find("services", ingress.metadata.namespace, name)?.spec;
      if (!spec) return `Service ${name}, which does not exist`;
      const hasPort = spec.ports.some((each) => (port.name ? each.name === port.name : each.port === port.number));
      if (hasPort || spec.type === "ExternalName") return [];
      return `Service ${name}, which has no port ${port.name || port.number}`;
    });
    if (deadEnds.length === 0) return [];
    return {
      culprit: ingress,
      why: `leads to ${[...new Set(deadEnds)].join(", and to ")}`,
      next: "Correct the Ingress's backend, or bring the Service back.",
      victims: [],
    };
  });
}

export function ingressesTo(cluster: Cluster, { metadata }: Service): Ingress[] {
  return cluster
    .list("ingresses")
    .filter(
      (ingress) =>
        ingress.metadata.namespace === metadata.namespace &&
        backendsOf(ingress).some(({ name }) => name === metadata.name),
    );
}

function backendsOf({ spec }: Ingress) {
  const backends = [spec.defaultBackend, ...spec.rules.flatMap(({ http }) => http.paths.map(({ backend }) => backend))];
  // AWS's load balancer controller reads such a backend from an annotation.
  return backends.map(({ service }) => service).filter(({ name, port }) => name && port.name !== "use-annotation");
}
