import { MINUTE } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import type { Cause } from "./fault.ts";
import { named } from "./objects.ts";

const COMPONENTS = {
  "kube-scheduler": "the scheduler is not running, so no new pod is given a node",
  "kube-controller-manager": "the controller manager is not running, so no pod is made or replaced",
};
type Component = keyof typeof COMPONENTS;

/** A leader renews its lease every few seconds. */
const STALE_LEASE_MS = MINUTE;

/** The components whose leases have run out, even if nothing waits for them yet. */
export function stoppedComponents(cluster: Cluster): Cause[] {
  const components = Object.keys(COMPONENTS) as Component[];
  return components
    .filter((name) => leaseOf(cluster, name) === "stale")
    .flatMap((name) => stopped(cluster, name) ?? []);
}

/** For work that a component should have done long ago. Nothing, if the component is seen to be alive. */
export function stopped(cluster: Cluster, component: Component): Cause | undefined {
  const lease = leaseOf(cluster, component);
  if (lease === "current") return undefined;
  return {
    culprit: named("ControlPlane", "", component),
    why: `${lease === "stale" ? "has stopped" : "seems to have stopped"}: ${COMPONENTS[component]}`,
    next: `Check ${component} on the control plane's nodes, and its manifest in /etc/kubernetes/manifests.`,
    evidence:
      lease === "stale" ? [`Lease kube-system/${component} is no longer renewed`] : missingPod(cluster, component),
  };
}

/** Where the API server runs as a pod, so do the other components. */
function missingPod(cluster: Cluster, component: Component): string[] {
  const runs = (name: string) => cluster.podsIn("kube-system").some(({ metadata }) => metadata.name.startsWith(name));
  return runs("kube-apiserver") && !runs(component) ? [`kube-system has no pod of ${component}`] : [];
}

/** It is compared with the other leases, so that the difference between our clock and the cluster's does not count. */
function leaseOf(cluster: Cluster, component: Component): "current" | "stale" | "unseen" {
  const leases = cluster.list("leases");
  const own = leases.find(({ metadata }) => metadata.name === component);
  if (!own) return "unseen";
  if (leases.some(({ spec }) => spec.renewTime - own.spec.renewTime > STALE_LEASE_MS)) return "stale";
  return cluster.agoOf(own.spec.renewTime) < STALE_LEASE_MS / 2 ? "current" : "unseen";
}
