import {
  cannotMount,
  cannotPull,
  cannotStart,
  crashes,
  fails,
  failsLiveness,
  failsReadiness,
  hasNoSandbox,
  isEvicted,
  runs,
  runsOutOfMemory,
  succeeds,
  waits,
} from "./fates.ts";
import {
  claim,
  container,
  daemonSet,
  deployment,
  job,
  limitRange,
  mounting,
  networkPolicy,
  quota,
  service,
  statefulSet,
  storageClass,
  variables,
  volume,
  WEB,
} from "./manifests.ts";
import { until } from "./rig.ts";

// Each planting has a namespace of its own name. `says` is what its one fault must match, with NS for that name.

const IMAGE = "registry.example.com/shop/app:1";
const REFUSED = (port) =>
  `Get "http://10.244.0.7:${port}/ready": dial tcp 10.244.0.7:${port}: connect: connection refused`;
const OCI = "OCI runtime create failed: runc create failed: unable to start container process";
const requesting = (requests) => ({ app: { resources: { requests } } });
const live = (probe) => ({ app: { ...WEB, livenessProbe: probe } });

/** The Deployment `cart`, whose pods meet this fate. */
const cart =
  (options, fate?, ...others) =>
  (ns) => {
    ns.fate("cart", fate);
    return ns.apply(...others, deployment("cart", options));
  };

const stored = (claimOptions, volumeOptions) => (ns) =>
  ns.apply(
    volume(ns.name, ns.name, volumeOptions),
    claim("data", ns.name, claimOptions),
    deployment("cart", { pod: mounting("data") }),
  );

const withQuota = (hard, options) => async (ns) => {
  await ns.apply(quota("limits", hard));
  await until(async () => (await ns.api("GET", `/api/v1/namespaces/${ns.name}/resourcequotas/limits`)).status.used);
  await ns.apply(deployment("cart", options));
};

/** `web` runs, is given the address of the Service `cart`, and logs what `line` makes of that Service's IP. */
const called =
  (line, ...objects) =>
  async (ns) => {
    await ns.apply(...objects);
    const { spec } = await ns.api("GET", `/api/v1/namespaces/${ns.name}/services/cart`);
    ns.fate("web", runs(`${line(spec.clusterIP)}\n`));
    await ns.apply(deployment("web", { app: variables({ CART_ADDR: "cart:80" }) }));
  };

/** A sound workload is given an image that meets this fate, while its old pods serve. */
const rollout =
  (make, fate, options = {}) =>
  async (ns) => {
    ns.fate("cart", (pod) => (pod.spec.containers[0].image === IMAGE ? runs() : fate));
    await ns.apply(make("cart", options));
    await ns.started(2);
    const app = { image: "registry.example.com/shop/app:2", ...variables({ MODE: "hidden-value" }) };
    await ns.apply(make("cart", { ...options, app }));
  };

const onOwnNode = (harm) => async (ns) => {
  await ns.apply(deployment("cart", { pod: await ns.ownNode() }));
  await ns.started();
  await harm(ns);
};

/** A sound Deployment has a variable changed, and its new pod is ready and logs this. */
const reconfigured =
  (name, [before, after], log) =>
  async (ns) => {
    ns.fate("cart", (pod) => runs(pod.spec.containers[0].env[0].value === after ? log : ""));
    await ns.apply(deployment("cart", { app: variables({ [name]: before }) }));
    await ns.started();
    await ns.apply(deployment("cart", { app: variables({ [name]: after }) }));
  };

const NEVER_CREATED = {
  "quota-claims": {
    plant: withQuota({ persistentvolumeclaims: "0" }, { pod: mounting("data") }),
    says: /^Cause: ResourceQuota NS\/limits is used up for persistentvolumeclaims.*claim data/,
  },
  "quota-cpu": {
    plant: withQuota({ "requests.cpu": "100m" }, requesting({ cpu: "200m" })),
    says: /^Cause: ResourceQuota NS\/limits is exceeded for requests.cpu.*\n {2}Deployment NS\/cart: 0 of 1/s,
  },
  "quota-pods": {
    plant: withQuota({ pods: "1" }, { replicas: 2 }),
    says: /^Cause: ResourceQuota NS\/limits is exceeded for pods/,
  },
  "limit-range": {
    plant: cart(
      { app: { resources: { limits: { memory: "2Gi" } } } },
      undefined,
      limitRange("small", { max: { memory: "1Gi" } }),
    ),
    says: /^Cause: Deployment NS\/cart cannot create pods: .*LimitRange: maximum memory/,
  },
  account: {
    plant: cart({ pod: { serviceAccountName: "robot" } }, undefined, service("cart")),
    says: /^Cause: Deployment NS\/cart cannot create pods: its service account robot does not exist.*Service NS\/cart/s,
  },
  "account-of-set": {
    plant: (ns) => ns.apply(statefulSet("db", { pod: { serviceAccountName: "robot" } })),
    says: /^Cause: StatefulSet NS\/db cannot create pods: its service account robot/,
  },
  "pod-security": {
    async plant(ns) {
      await ns.kubectl(["label", "namespace", ns.name, "pod-security.kubernetes.io/enforce=baseline"]);
      await ns.apply(daemonSet("agent", { pod: { hostPID: true } }));
    },
    says: /^Cause: DaemonSet NS\/agent cannot create pods: .*PodSecurity/,
  },
};

const IN_ZONE_B = {
  nodeAffinity: {
    required: { nodeSelectorTerms: [{ matchExpressions: [{ key: "zone", operator: "In", values: ["b"] }] }] },
  },
};

const NEVER_PLACED = {
  "no-cpu": {
    plant: cart(requesting({ cpu: "64" })),
    says: /^Cause: Deployment NS\/cart .*enough cpu.*requests 64.*has 4/,
  },
  "node-selector": {
    plant: cart({ pod: { nodeSelector: { disk: "ssd" } } }),
    says: /^Cause: Deployment NS\/cart .*nodeSelector \(disk=ssd\)/,
  },
  "anti-affinity": {
    plant: cart({
      replicas: 3,
      pod: {
        affinity: {
          podAntiAffinity: {
            requiredDuringSchedulingIgnoredDuringExecution: [
              { labelSelector: { matchLabels: { app: "cart" } }, topologyKey: "kubernetes.io/hostname" },
            ],
          },
        },
      },
    }),
    says: /^Cause: Deployment NS\/cart .*pod anti-affinity \(app=cart/,
  },
  taint: {
    plant: async (ns) => ns.apply(deployment("cart", { pod: { ...(await ns.ownNode()), tolerations: [] } })),
    says: /^Cause: Deployment NS\/cart .*no toleration for the taint own=taint/,
  },
  cordon: {
    plant: async (ns) => ns.apply(deployment("cart", { pod: await ns.ownNode({ unschedulable: true }) })),
    says: /^Cause: Node NS is cordoned/,
  },
  "claim-size": {
    plant: stored({ size: "5Gi" }, {}),
    says: /^Cause: PersistentVolumeClaim NS\/data .*capacity of 1Gi where the claim asks for 5Gi.*Pod NS\/cart/s,
  },
  "claim-mode": {
    plant: stored({ accessModes: ["ReadWriteMany"] }, {}),
    says: /^Cause: PersistentVolumeClaim NS\/data .*access mode ReadWriteOnce/,
  },
  "claim-selector": {
    plant: stored({ selector: { matchLabels: { tier: "gold" } } }, {}),
    says: /^Cause: PersistentVolumeClaim NS\/data .*selector \(tier=gold\)/,
  },
  "claim-taken": {
    plant: stored({}, { claimRef: { namespace: "old", name: "other" } }),
    says: /^Cause: PersistentVolumeClaim NS\/data .*bound to the claim old\/other/,
  },
  "claim-class": {
    plant: cart({ pod: mounting("data") }, undefined, claim("data", "fast")),
    says: /^Cause: PersistentVolumeClaim NS\/data .*storage class fast, which does not exist/,
  },
  "claim-missing": {
    plant: cart({ pod: mounting("data") }),
    says: /^Cause: Deployment NS\/cart .*PersistentVolumeClaim data does not exist/,
  },
  "local-volume": {
    async plant(ns) {
      const lazy = { provisioner: "kubernetes.io/no-provisioner", volumeBindingMode: "WaitForFirstConsumer" };
      await ns.apply(storageClass(ns.name, lazy));
      await stored({}, IN_ZONE_B)(ns);
    },
    says: /^Cause: PersistentVolumeClaim NS\/data .*node affinity of the volume NS \(zone In \(b\)\) matches no node/,
  },
  "volume-affinity": {
    plant: stored({}, IN_ZONE_B),
    says: /^Cause: Deployment NS\/cart .*node affinity of its volume NS \(zone In \(b\)\)/,
  },
};

const unresolved = (error) => cannotPull(IMAGE, `failed to resolve reference "${IMAGE}": ${error}`);
const TINY = { app: { resources: { limits: { memory: "1Mi" } } } };

const NEVER_STARTED = {
  "image-name": {
    plant: cart({}, unresolved(`${IMAGE}: not found`)),
    says: /^Cause: Deployment NS\/cart .*no image of that name and tag/,
  },
  "image-registry": {
    plant: cart(
      {},
      unresolved("failed to do request: dial tcp: lookup registry.example.com on 127.0.0.53:53: no such host"),
    ),
    says: /^Cause: Deployment NS\/cart .*registry does not resolve in DNS/,
  },
  "image-login": {
    plant: cart({}, unresolved("pull access denied: authorization failed: no basic auth credentials")),
    says: /^Cause: Deployment NS\/cart .*refuses the credentials.*no imagePullSecret/,
  },
  mount: {
    plant: cart({}, cannotMount("settings", 'configmap "cart" not found')),
    says: /^Cause: Deployment NS\/cart cannot mount.*ConfigMap cart does not exist/,
  },
  "secret-key": {
    plant: cart({}, waits("CreateContainerConfigError", "couldn't find key url in Secret secret-key/db")),
    says: /^Cause: Deployment NS\/cart .*Secret NS\/db has no key url/,
  },
  sandbox: {
    plant: cart(
      {},
      hasNoSandbox(
        'failed to setup network for sandbox "3f": plugin type="bridge" failed (add): failed to allocate for range 0: no IP addresses available in range set',
      ),
    ),
    says: /^Cause: Deployment NS\/cart .*sandbox.*no IP address left/,
  },
  "tiny-memory": {
    plant: cart(TINY, hasNoSandbox(`${OCI}: container init was OOM-killed (memory limit too low?): unknown`)),
    says: /^Cause: Deployment NS\/cart .*memory limit of 1Mi is too small/,
  },
  command: {
    plant: cart({}, cannotStart(`${OCI}: exec: "srve": executable file not found in $PATH: unknown`)),
    says: /^Cause: Deployment NS\/cart .*command does not exist/,
  },
};

const DYING = {
  oom: {
    plant: cart(
      { replicas: 2, app: { resources: { limits: { memory: "64Mi" } } } },
      runsOutOfMemory(),
      service("cart"),
    ),
    says: /^Cause: Deployment NS\/cart was killed for lack of memory.*64Mi.*Pod NS.*Pod NS/s,
  },
  "readiness-port": {
    plant: cart({ app: { ...WEB, readinessProbe: { httpGet: { port: 8081 } } } }, failsReadiness(REFUSED(8081))),
    says: /^Cause: Deployment NS\/cart .*readiness probe .*wrong port: it tries 8081.*8080/,
  },
  "liveness-protocol": {
    plant: cart(
      live({ httpGet: { port: 8080, scheme: "HTTPS" } }),
      failsLiveness('Get "https://10.244.0.7:8080/": http: server gave HTTP response to HTTPS client'),
    ),
    says: /^Cause: Deployment NS\/cart .*liveness probe .*wrong protocol/,
  },
  "liveness-path": {
    plant: cart(
      live({ httpGet: { port: 8080, path: "/helth" } }),
      failsLiveness("HTTP probe failed with statuscode: 404"),
    ),
    says: /^Cause: Deployment NS\/cart .*liveness probe .*wrong path: \/helth/,
  },
  "liveness-delay": {
    plant: cart(
      live({ httpGet: { port: 8080 }, periodSeconds: 1 }),
      failsLiveness(REFUSED(8080), { log: "Loading the index\n" }),
    ),
    says: /^Cause: Deployment NS\/cart .*liveness probe .*too early/,
  },
  login: {
    plant: cart(
      { app: variables({ DB_PASSWORD: "hidden-value" }) },
      crashes('Starting\nerror: password authentication failed for user "cart" (tried hidden-value)\n'),
    ),
    says: /^Cause: Deployment NS\/cart crashes .*login is refused/,
  },
  "port-in-use": {
    plant: cart(
      { pod: { containers: [container("app"), container("proxy")] } },
      crashes("2026/01/05 10:00:00 listen tcp :8080: bind: address already in use\n"),
    ),
    says: /^Cause: Deployment NS\/cart crashes .*port .*already in use/,
  },
  permission: {
    plant: cart(
      {},
      crashes(
        `Traceback (most recent call last):\n  File "/app/main.py", line 3, in <module>\n    open("/data/db", "w")\nPermissionError: [Errno 13] Permission denied: '/data/db'\n`,
      ),
    ),
    says: /^Cause: Deployment NS\/cart crashes .*lacks a permission.*\/data\/db/,
  },
  "wrong-address": {
    plant: cart({ app: variables({ DB_HOST: "orders-bd" }) }, crashes("Error: getaddrinfo ENOTFOUND orders-bd\n")),
    says: /^Cause: Deployment NS\/cart .*variable DB_HOST does not resolve/,
  },
  "database-port": {
    plant: cart(
      { app: variables({ DB_HOST: "db", DB_PORT: "3307" }) },
      crashes("com.mysql.cj.jdbc.exceptions.CommunicationsException: Communications link failure\n"),
      statefulSet("db"),
      service("db", { port: 3306 }),
    ),
    says: /^Cause: Deployment NS\/cart .*DB_HOST has the wrong port for Service NS\/db, which serves 3306/,
  },
  "dead-database": {
    plant(ns) {
      ns.fate("db", runsOutOfMemory());
      return cart(
        {},
        crashes("panic: dial tcp db:5432: connect: connection refused\n"),
        statefulSet("db"),
        service("db", { port: 5432 }),
      )(ns);
    },
    says: /^Cause: StatefulSet NS\/db was killed for lack of memory.*Deployment NS\/cart/s,
  },
};

const refused = (ip) => `error: dial tcp ${ip}:80: connect: connection refused`;

const UNREACHABLE = {
  "new-address": {
    plant: reconfigured("PAY_ADDR", ["pay.example.com:443", "10.9.9.9:443"], "dial tcp 10.9.9.9:443: i/o timeout\n"),
    says: /^Cause: Deployment NS\/cart .*new address in its variable PAY_ADDR does not answer/,
  },
  "new-password": {
    plant: reconfigured("DB_PASSWORD", ["first", "hidden-value"], "ERROR Access denied for user 'cart'\n".repeat(3)),
    says: /^Cause: Deployment NS\/cart has its login refused .*changed the variable DB_PASSWORD/,
  },
  selector: {
    plant: cart({ app: WEB }, undefined, service("cart", { targetPort: 8080 }, { selector: { app: "carts" } })),
    says: /^Cause: Service NS\/cart .*selector \(app=carts\) matches no pod.*app=cart\b/,
  },
  "target-port": {
    plant: cart({ app: WEB }, undefined, service("cart", { targetPort: 8088 })),
    says: /^Cause: Service NS\/cart has the wrong targetPort.*8088.*8080/,
  },
  protocol: {
    plant: cart({ app: WEB }, undefined, service("cart", { targetPort: 8080, protocol: "UDP" })),
    says: /^Cause: Service NS\/cart uses the wrong protocol.*UDP/,
  },
  "scaled-to-zero": {
    plant: called(refused, deployment("cart", { replicas: 0 }), service("cart")),
    says: /^Cause: Deployment NS\/cart is scaled to zero.*Pod NS\/web/s,
  },
  policy: {
    plant: called(
      (ip) => `error: dial tcp ${ip}:80: i/o timeout`,
      deployment("cart"),
      service("cart"),
      networkPolicy("closed", { podSelector: {}, policyTypes: ["Ingress"] }),
    ),
    says: /^Cause: NetworkPolicy NS\/closed blocks traffic to Service NS\/cart/,
  },
};

const CHANGED =
  "Changed just before: revision 2 .*app:1 to .*app:2; these fields differ: containers\\[app\\].env\\[MODE\\]";
const afterRollout = (kind) => new RegExp(`^Cause: ${kind} NS/cart crashes .*\\n {2}${CHANGED}`);
const BROKEN = crashes("Error: unknown mode\n");
const SLOW = waits("ContainerCreating", undefined, [["Pulling", 'Pulling image "registry.example.com/shop/app:2"']]);

const ROLLOUTS_AND_JOBS = {
  "rollout-deployment": { plant: rollout(deployment, BROKEN, { replicas: 2 }), says: afterRollout("Deployment") },
  "rollout-statefulset": { plant: rollout(statefulSet, BROKEN, { replicas: 2 }), says: afterRollout("StatefulSet") },
  "rollout-daemonset": { plant: rollout(daemonSet, BROKEN), says: afterRollout("DaemonSet") },
  "rollout-deadline": {
    plant: rollout(deployment, SLOW, { replicas: 2, progressDeadlineSeconds: 5 }),
    says: /^Cause: Deployment NS\/cart has a rollout that is past its deadline, with 1 of 2 replicas updated and 2 ready/,
  },
  "job-failed": {
    plant(ns) {
      ns.fate("backup", fails("tar: /backup/db.tar: Cannot write: No space left on device\n"));
      return ns.apply(job("backup", { backoffLimit: 0 }));
    },
    says: /^Cause: Job NS\/backup .*disk is full/,
  },
  "job-without-pods": {
    plant: (ns) => ns.apply(job("backup", { activeDeadlineSeconds: 2 })),
    says: /^Cause: Job NS\/backup has failed \(DeadlineExceeded\)/,
  },
};

const notReady = (message) =>
  onOwnNode((ns) => ns.kubelet.report(ns.name, { type: "Ready", status: "False", reason: "KubeletNotReady", message }));

const NODES = {
  "kubelet-down": {
    plant: onOwnNode((ns) => ns.kubelet.silence(ns.name)),
    says: /^Cause: Node NS is NotReady: its kubelet has stopped.*Pod NS\/cart/s,
  },
  "runtime-down": {
    plant: notReady("container runtime is down"),
    says: /^Cause: Node NS is NotReady: its container runtime is down.*Pod NS\/cart/s,
  },
};

export const FAULTS = {
  ...NODES,
  ...NEVER_CREATED,
  ...NEVER_PLACED,
  ...NEVER_STARTED,
  ...DYING,
  ...UNREACHABLE,
  ...ROLLOUTS_AND_JOBS,
};

/** What a sound cluster is full of. None of it is a fault. */
export const UNTIDINESS = {
  async "evicted-long-ago"(ns) {
    const fates = [isEvicted(21 * 86_400)];
    ns.fate("cart", () => fates.pop());
    await ns.apply(deployment("cart", { app: WEB }), service("cart", { targetPort: 8080 }));
    await ns.started(2);
  },
  "old-warnings": cart({ app: WEB }, { ...runs(), restartCount: 7, events: failsLiveness(REFUSED(8080)).events }),
  parked: called(() => "Served 200", deployment("cart", { replicas: 0 }), service("cart")),
  "harmless-change": reconfigured("DB_PASSWORD", ["first", "second"], "Access denied for user 'cart'\nConnected\n"),
  "unused-address": cart({ app: variables({ TRACING_URL: "http://jaeger:4317" }) }),
  "undeclared-port": cart(
    { app: { ports: [{ containerPort: 9090 }] } },
    undefined,
    service("cart", { targetPort: 8080 }),
  ),
  "full-quota": withQuota({ pods: "1" }, {}),
  "unused-claim": (ns) =>
    ns.apply(
      storageClass("lazy", { provisioner: "example.com/disk", volumeBindingMode: "WaitForFirstConsumer" }),
      claim("spare", "lazy"),
    ),
  async "retried-job"(ns) {
    const fates = [succeeds(), fails("Error: try again\n")];
    ns.fate("report", () => fates.pop());
    await ns.apply(job("report"));
    await ns.started(2);
  },
};
