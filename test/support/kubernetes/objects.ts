// Objects as the API server would list them, for tests with no server. The workload is shop/cart, with two replicas.
import { ago, statusOf } from "./fates.ts";
import { container } from "./manifests.ts";

const metadata = (name, rest = {}) => ({ name, namespace: "shop", creationTimestamp: ago(40 * 86_400), ...rest });
const labels = { app: "cart" };

export const inShop = (object) => ({ ...object, metadata: metadata(object.metadata.name) });

export const workloadOf = (kind, status, spec = {}) => ({
  ...{ kind, metadata: metadata("cart"), status },
  spec: { replicas: 2, template: { metadata: { labels } }, ...spec },
});

export function podOf(kind, index, fate, app = {}) {
  const owner = kind === "Deployment" ? { kind: "ReplicaSet", name: "cart-5d8f" } : { kind, name: "cart" };
  const pod = {
    metadata: metadata(`${owner.name}-${index}`, { labels, ownerReferences: [owner] }),
    spec: { nodeName: "worker-1", containers: [container("app", app)] },
  };
  return { ...pod, status: statusOf(pod, fate) };
}

export function failedJob(name, secondsAgo, cronJob?) {
  const failure = {
    type: "Failed",
    status: "True",
    reason: "BackoffLimitExceeded",
    lastTransitionTime: ago(secondsAgo),
  };
  return {
    metadata: metadata(name, { ownerReferences: cronJob && [{ kind: "CronJob", name: cronJob }] }),
    status: { failed: 1, conditions: [{ ...failure, message: "Job has reached the specified backoff limit" }] },
  };
}
