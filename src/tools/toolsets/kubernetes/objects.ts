import { z } from "zod";

// The fields that the diagnosis reads. Kubernetes leaves out what is empty and writes null for an unset time, so each
// field has a default. Everything else is dropped as it is read, which keeps a large cluster small.

const or = <T extends z.ZodType>(schema: T, fallback: unknown) => z.preprocess((value) => value ?? fallback, schema);
const optional = <T extends z.ZodType>(schema: T) => z.preprocess((value) => value ?? undefined, schema.optional());
const object = <T extends z.ZodRawShape>(shape: T) => or(z.object(shape), {});
const list = <T extends z.ZodType>(item: T) => or(z.array(item), []);
const text = or(z.coerce.string(), "");
const number = (fallback = 0) => or(z.number(), fallback);
const flag = or(z.boolean(), false);
const strings = or(z.record(z.string(), text), {});
/** Milliseconds since 1970, or 0 when it is not given. */
const time = text.transform((written) => Date.parse(written) || 0);
/** A number, or the name of a container's port. */
const port = optional(z.union([z.number(), z.string()]));

const metadata = z.object({
  name: z.string(),
  namespace: text,
  uid: text,
  generation: number(),
  creationTimestamp: time,
  deletionTimestamp: time,
  labels: strings,
  annotations: object({
    "deployment.kubernetes.io/revision": text,
    "deployment.kubernetes.io/revision-history": text,
    "endpoints.kubernetes.io/last-change-trigger-time": time,
    "batch.kubernetes.io/job-completion-index": text,
  }),
  finalizers: list(text),
  ownerReferences: list(object({ kind: text, name: text })),
});
const resource = <T extends z.ZodRawShape>(kind: string, shape: T) =>
  z.object({ kind: or(z.string(), kind), metadata, ...shape });

const conditions = list(
  object({ type: text, status: text, reason: text, message: text, lastTransitionTime: time, lastUpdateTime: time }),
);
const Requirement = object({ key: text, operator: text, values: list(text) });
const Selector = object({ matchLabels: strings, matchExpressions: list(Requirement) });
const nodeTerms = object({
  nodeSelectorTerms: list(object({ matchExpressions: list(Requirement), matchFields: list(Requirement) })),
});
const podTerms = object({
  requiredDuringSchedulingIgnoredDuringExecution: list(object({ labelSelector: Selector, topologyKey: text })),
});

const Probe = z.object({
  httpGet: optional(z.object({ port, path: text, scheme: or(z.string(), "HTTP") })),
  tcpSocket: optional(z.object({ port })),
  grpc: optional(z.object({ port })),
  initialDelaySeconds: number(),
  periodSeconds: number(10),
  timeoutSeconds: number(1),
  failureThreshold: number(3),
});

const Container = object({
  name: text,
  image: text,
  restartPolicy: text,
  // These three are searched for addresses, and never shown.
  command: list(text),
  args: list(text),
  env: list(object({ name: text, value: text })),
  ports: list(object({ name: text, containerPort: number(), hostPort: number(), protocol: or(z.string(), "TCP") })),
  resources: object({ requests: strings, limits: strings }),
  startupProbe: optional(Probe),
  livenessProbe: optional(Probe),
  readinessProbe: optional(Probe),
});

const Ending = z.object({ reason: text, message: text, exitCode: number(), startedAt: time, finishedAt: time });
const state = object({
  waiting: optional(z.object({ reason: text, message: text })),
  running: optional(z.object({ startedAt: time })),
  terminated: optional(Ending),
});
const ContainerStatus = object({ name: text, ready: flag, restartCount: number(), state, lastState: state });

const Pod = resource("Pod", {
  spec: object({
    nodeName: text,
    schedulerName: or(z.string(), "default-scheduler"),
    schedulingGates: list(object({ name: text })),
    readinessGates: list(object({ conditionType: text })),
    dnsPolicy: text,
    hostNetwork: flag,
    imagePullSecrets: list(object({ name: text })),
    nodeSelector: strings,
    affinity: object({
      nodeAffinity: object({ requiredDuringSchedulingIgnoredDuringExecution: nodeTerms }),
      podAffinity: podTerms,
      podAntiAffinity: podTerms,
    }),
    tolerations: list(object({ key: text, operator: text, value: text, effect: text })),
    volumes: list(
      object({ name: text, persistentVolumeClaim: object({ claimName: text }), ephemeral: optional(z.object({})) }),
    ),
    initContainers: list(Container),
    containers: list(Container),
  }),
  status: object({
    phase: text,
    reason: text,
    message: text,
    startTime: time,
    nominatedNodeName: text,
    conditions,
    initContainerStatuses: list(ContainerStatus),
    containerStatuses: list(ContainerStatus),
  }),
});

const workload = (kind: string) =>
  resource(kind, {
    spec: object({
      replicas: number(1),
      paused: flag,
      suspend: flag,
      updateStrategy: object({ type: text, rollingUpdate: object({ partition: number() }) }),
      template: object({ metadata: object({ labels: strings }) }),
    }),
    status: object({
      observedGeneration: optional(z.number()),
      conditions,
      replicas: number(),
      readyReplicas: number(),
      updatedReplicas: number(),
      currentRevision: text,
      updateRevision: text,
      desiredNumberScheduled: number(),
      currentNumberScheduled: number(),
      updatedNumberScheduled: optional(z.number()),
      numberReady: number(),
      active: number(),
      failed: number(),
      succeeded: number(),
    }),
  });

/** Kept as JSON, since few of them are ever compared. */
const template = z
  .unknown()
  .optional()
  .transform((value) => JSON.stringify(value ?? {}));

const volumeTerms = { storageClassName: text, accessModes: list(text), volumeMode: or(z.string(), "Filesystem") };
const backend = object({ service: object({ name: text, port: object({ name: text, number: number() }) }) });

/** By the name that `kubectl get` and a role's rules know each kind by. */
export const SCHEMAS = {
  pods: Pod,
  deployments: workload("Deployment"),
  statefulsets: workload("StatefulSet"),
  daemonsets: workload("DaemonSet"),
  jobs: workload("Job"),
  replicasets: resource("ReplicaSet", { spec: object({ template }), status: object({ conditions }) }),
  controllerrevisions: resource("ControllerRevision", {
    revision: number(),
    data: object({ spec: object({ template }) }),
  }),
  nodes: resource("Node", {
    spec: object({ unschedulable: flag, taints: list(object({ key: text, value: text, effect: text })) }),
    status: object({
      allocatable: strings,
      conditions: list(
        object({ type: text, status: text, message: text, lastTransitionTime: time, lastHeartbeatTime: time }),
      ),
    }),
  }),
  leases: resource("Lease", { spec: object({ renewTime: time }) }),
  events: z.object({
    metadata: object({ creationTimestamp: time }),
    involvedObject: object({ kind: text, namespace: text, name: text, uid: text, fieldPath: text }),
    type: text,
    reason: text,
    message: text,
    count: number(1),
    lastTimestamp: time,
    eventTime: time,
    series: object({ lastObservedTime: time }),
  }),
  services: resource("Service", {
    spec: object({
      type: text,
      clusterIP: text,
      selector: strings,
      publishNotReadyAddresses: flag,
      ports: list(object({ name: text, port: number(), targetPort: port, protocol: or(z.string(), "TCP") })),
    }),
  }),
  endpointslices: resource("EndpointSlice", {
    endpoints: list(object({ conditions: object({ ready: or(z.boolean(), true) }) })),
  }),
  ingresses: resource("Ingress", {
    spec: object({
      defaultBackend: backend,
      rules: list(object({ http: object({ paths: list(object({ backend })) }) })),
    }),
  }),
  networkpolicies: resource("NetworkPolicy", {
    spec: object({
      podSelector: Selector,
      policyTypes: list(text),
      ingress: list(object({ from: list(object({ podSelector: Selector })) })),
    }),
  }),
  persistentvolumeclaims: resource("PersistentVolumeClaim", {
    spec: object({ ...volumeTerms, volumeName: text, selector: Selector, resources: object({ requests: strings }) }),
    status: object({ phase: text }),
  }),
  persistentvolumes: resource("PersistentVolume", {
    spec: object({
      ...volumeTerms,
      capacity: strings,
      claimRef: object({ namespace: text, name: text }),
      nodeAffinity: object({ required: nodeTerms }),
    }),
    status: object({ phase: text }),
  }),
  resourcequotas: resource("ResourceQuota", { status: object({ hard: strings, used: strings }) }),
  storageclasses: resource("StorageClass", { provisioner: text, volumeBindingMode: text }),
};

export type Kind = keyof typeof SCHEMAS;
export type Item<K extends Kind> = z.infer<(typeof SCHEMAS)[K]>;

export type Pod = Item<"pods">;
export type Workload = Item<"deployments">;
export type Node = Item<"nodes">;
export type Service = Item<"services">;
export type Claim = Item<"persistentvolumeclaims">;
export type Event = Item<"events">;
export type Container = z.infer<typeof Container>;
export type ContainerStatus = z.infer<typeof ContainerStatus>;
export type Ending = z.infer<typeof Ending>;
export type Probe = z.infer<typeof Probe>;
export type Selector = z.infer<typeof Selector>;
export type Requirement = z.infer<typeof Requirement>;
export type NodeTerms = z.infer<typeof nodeTerms>;

/** Enough to name an object. Every object above is one, but for an event. */
export interface Named {
  kind: string;
  metadata: { namespace: string; name: string; uid?: string };
}

export function named(kind: string, namespace: string, name: string): Named {
  return { kind, metadata: { namespace, name } };
}

/** `shop/cart`, or the bare name of what belongs to no namespace. */
export function nameOf({ metadata: { namespace, name } }: Named): string {
  return namespace ? `${namespace}/${name}` : name;
}

/** `Deployment shop/cart`, which is unique in a cluster. */
export function titleOf(object: Named): string {
  return `${object.kind} ${nameOf(object)}`;
}

export function conditionOf<T extends { type: string }>(object: { status: { conditions: T[] } }, type: string) {
  return object.status.conditions.find((condition) => condition.type === type);
}

export function containersOf({ spec }: Pod): Container[] {
  return [...spec.initContainers, ...spec.containers];
}

export function statusesOf({ status }: Pod): ContainerStatus[] {
  return [...status.initContainerStatuses, ...status.containerStatuses];
}

export function hasEnded({ status }: Pod): boolean {
  return status.phase === "Succeeded" || status.phase === "Failed";
}

export function isReady(pod: Pod): boolean {
  const condition = conditionOf(pod, "Ready");
  if (pod.status.phase !== "Running") return false;
  return condition?.status !== "False" && pod.status.containerStatuses.every(({ ready }) => ready);
}

const BINARY_UNITS = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];
const DECIMAL_UNITS = ["m", "", "k", "M", "G", "T", "P", "E"];

/** The number that a quantity such as 500m or 2Gi stands for. */
export function amountOf(quantity = "0"): number {
  const unit = quantity.match(/[a-zA-Z]{1,2}$/)?.[0] ?? "";
  const scale = BINARY_UNITS.includes(unit)
    ? 1024 ** (BINARY_UNITS.indexOf(unit) + 1)
    : 1000 ** (DECIMAL_UNITS.indexOf(unit) - 1);
  return Number.parseFloat(quantity) * scale;
}
