// Thirty faults of the shop, five of each kind. `component` and `cause` are the labels: the first line must name that
// component before any other, and match that cause. The kubelet's words are those of Kubernetes 1.34, containerd 2.1 and
// runc 1.3. `change` edits the service `on` (the component by default), and may return objects to make before it.
import { dies, isUnready, object, serves, waits } from "./shop.ts";

const quota = (hard) => [object("v1", "ResourceQuota", "budget", { spec: { hard } })];
const set = (target, fields) => void Object.assign(target, fields);
const setVariable = (app, name, value) =>
  set(
    app.env.find((each) => each.name === name),
    { value },
  );

const cannotPull = (why) => (pod) => {
  const { image } = pod.spec.containers[0];
  const error = `failed to pull and unpack image "${image}": failed to resolve reference "${image}": ${why.replace("IMAGE", image)}`;
  const events = [
    ["Failed", `Failed to pull image "${image}": ${error}`],
    ["Failed", "Error: ErrImagePull"],
    ["Failed", "Error: ImagePullBackOff"],
  ];
  return waits("ImagePullBackOff", `Back-off pulling image "${image}"`, ...events);
};

function storage({ pod, namespace }, wanted, offered) {
  pod.volumes = [{ name: "data", persistentVolumeClaim: { claimName: "data" } }];
  const common = { storageClassName: `disk-${namespace}`, accessModes: ["ReadWriteOnce"] };
  return [
    object("v1", "PersistentVolume", `disk-${namespace}`, {
      spec: { ...common, capacity: { storage: "20Gi" }, hostPath: { path: "/mnt/disk" }, ...offered },
    }),
    object("v1", "PersistentVolumeClaim", "data", {
      spec: { ...common, resources: { requests: { storage: "10Gi" } }, ...wanted },
    }),
  ];
}
const inZone = (zone) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key: "topology.kubernetes.io/zone", operator: "In", values: [zone] }] }],
});
const notReady = (message) => ({ type: "Ready", status: "False", reason: "KubeletNotReady", message });

export const FAULTS = {
  "never created": [
    {
      ...{
        name: "a quota wants limits that are not set",
        component: "payments",
        cause: /quota.*(must specify|limits)/i,
      },
      change({ app }) {
        delete app.resources.limits;
        return quota({ "limits.memory": "20Gi" });
      },
    },
    {
      name: "the quota of pods is used up",
      component: "postgres",
      cause: /quota.*pods/i,
      change: () => quota({ pods: "10" }),
    },
    {
      ...{ name: "a limit range caps the ratio", component: "catalog", cause: /limit ?range/i },
      change: () => [
        object("v1", "LimitRange", "ratios", {
          spec: { limits: [{ type: "Container", maxLimitRequestRatio: { memory: "2" } }] },
        }),
      ],
    },
    {
      ...{
        name: "a rollout names a missing account",
        component: "checkout",
        cause: /service ?account.*(not found|not exist|missing)/i,
        isRollout: true,
      },
      change: ({ pod }) => set(pod, { serviceAccountName: "order-placer" }),
    },
    {
      ...{ name: "a webhook outlived its Service", component: "shipping", cause: /webhook.*gate\.example\.com/i },
      change: ({ namespace }) => [
        object("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", "gate", {
          webhooks: [
            {
              ...{ name: "gate.example.com", sideEffects: "None", admissionReviewVersions: ["v1"] },
              clientConfig: { service: { namespace: "default", name: "gate" } },
              namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": namespace } },
              rules: [{ apiGroups: [""], apiVersions: ["v1"], operations: ["CREATE"], resources: ["pods"] }],
            },
          ],
        }),
      ],
    },
  ],
  "never placed": [
    {
      ...{
        name: "Gi for Mi",
        component: "search",
        cause: /(insufficient|enough|more|free).*memory|memory.*(free|more than)/i,
      },
      change: ({ app }) => set(app, { resources: { requests: { memory: "512Gi" } } }),
    },
    {
      ...{ name: "a zone with no nodes", component: "redis", cause: /affinity/i },
      change: ({ pod }) =>
        set(pod, { affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: inZone("west-9") } } }),
    },
    {
      ...{
        name: "three replicas must not share two nodes",
        component: "storefront",
        cause: /anti-?affinity/i,
        isServing: true,
      },
      change({ pod, workload }) {
        const apart = { topologyKey: "kubernetes.io/hostname", labelSelector: workload.spec.selector };
        pod.affinity = { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } };
        workload.spec.replicas = 3;
      },
    },
    {
      ...{
        name: "a claim's mode fits no volume",
        on: "postgres",
        component: "postgres|data",
        cause: /ReadWriteMany|access mode/i,
      },
      change: (parts) => storage(parts, { accessModes: ["ReadWriteMany"] }),
    },
    {
      ...{
        name: "the volume is in another zone",
        on: "postgres",
        component: "postgres|data|disk-shop",
        cause: /volume.*(affinity|zone)/i,
      },
      change: (parts) => storage(parts, {}, { nodeAffinity: { required: inZone("east-1") } }),
    },
  ],
  "never started": [
    {
      ...{
        name: "a tag that was never pushed",
        component: "cart",
        cause: /(image|tag).*(not exist|not found|no such)/i,
        isRollout: true,
      },
      change: ({ app }) => set(app, { image: "registry.example.com/shop/cart:2.4.2" }),
      fate: cannotPull("IMAGE: not found"),
    },
    {
      ...{
        name: "a private image with no credentials",
        component: "payments",
        cause: /credential|pull ?secret|login/i,
      },
      fate: cannotPull(
        "failed to authorize: failed to fetch anonymous token: unexpected status from GET request to https://registry.example.com/token?scope=repository%3Ashop%2Fpayments%3Apull: 403 Forbidden",
      ),
    },
    {
      ...{ name: "a misspelled registry", component: "mailer", cause: /registry.*(resolve|DNS)/i },
      change: ({ app }) => set(app, { image: "regisrty.example.com/shop/mailer:2.4.1" }),
      fate: cannotPull(
        'failed to do request: Head "https://regisrty.example.com/v2/shop/mailer/manifests/2.4.1": dial tcp: lookup regisrty.example.com on 127.0.0.53:53: no such host',
      ),
    },
    {
      ...{
        name: "a mounted key is not in its ConfigMap",
        component: "redis",
        cause: /key.*server\.conf|server\.conf.*key/i,
      },
      change: ({ pod }) =>
        set(pod, {
          volumes: [
            { name: "conf", configMap: { name: "tuning", items: [{ key: "server.conf", path: "server.conf" }] } },
          ],
        }),
      fate: () =>
        waits("ContainerCreating", undefined, [
          "FailedMount",
          'MountVolume.SetUp failed for volume "conf" : configmap references non-existent config key: server.conf',
        ]),
    },
    {
      ...{
        name: "too little memory for the sandbox",
        component: "shipping",
        cause: /memory.*(too (low|small|little))|too little memory/i,
      },
      change: ({ app }) => set(app, { resources: { limits: { memory: "1Mi" } } }),
      fate: () =>
        waits("ContainerCreating", undefined, [
          "FailedCreatePodSandBox",
          'Failed to create pod sandbox: rpc error: code = Unknown desc = failed to start sandbox "9f2c": failed to create containerd task: failed to create shim task: OCI runtime create failed: runc create failed: unable to start container process: container init was OOM-killed (memory limit too low?)',
        ]),
    },
  ],
  "dying or never ready": [
    {
      ...{ name: "Spring's login is refused", component: "orders", cause: /login|password authentication/i },
      fate: dies(
        1,
        `INFO 1 --- [main] com.zaxxer.hikari.HikariDataSource : HikariPool-1 - Starting...
WARN 1 --- [main] ConfigServletWebServerApplicationContext : Exception encountered during context initialization - cancelling refresh attempt
ERROR 1 --- [main] o.s.boot.SpringApplication : Application run failed

org.springframework.beans.factory.BeanCreationException: Error creating bean with name 'entityManagerFactory' defined in class path resource: Unable to obtain connection from database
\tat org.springframework.beans.factory.support.AbstractBeanFactory.doGetBean(AbstractBeanFactory.java:326)
Caused by: org.postgresql.util.PSQLException: FATAL: password authentication failed for user "shop"
\tat org.postgresql.core.v3.ConnectionFactoryImpl.doAuthentication(ConnectionFactoryImpl.java:711)
\t... 21 common frames omitted
`,
      ),
    },
    {
      ...{ name: "a sidecar has Kestrel's port", component: "cart", cause: /in use/i },
      change: ({ pod }) =>
        void pod.containers.push({
          name: "metrics",
          image: "registry.example.com/exporter:1",
          args: ["--listen=:7070"],
        }),
      fate: dies(
        139,
        `fail: Microsoft.Extensions.Hosting.Internal.Host[11]
      Hosting failed to start
Unhandled exception. System.IO.IOException: Failed to bind to address http://[::]:7070: address already in use.
 ---> Microsoft.AspNetCore.Connections.AddressInUseException: Address already in use
 ---> System.Net.Sockets.SocketException (98): Address already in use
   at System.Net.Sockets.Socket.DoBind(EndPoint endPointSnapshot, SocketAddress socketAddress)
   --- End of inner exception stack trace ---
   at Program.<Main>$(String[] args) in /src/Program.cs:line 31
`,
      ),
    },
    {
      ...{ name: "Python may not write its index", component: "search", cause: /permission/i },
      change: ({ pod }) => set(pod, { securityContext: { runAsUser: 10001 } }),
      fate: dies(
        1,
        `WARNING:root:tracing is off: jaeger: [Errno -2] Name or service not known
Traceback (most recent call last):
  File "/app/main.py", line 18, in <module>
    os.makedirs(INDEX, exist_ok=True)
  File "<frozen os>", line 225, in makedirs
PermissionError: [Errno 13] Permission denied: '/var/lib/index'
`,
      ),
    },
    {
      ...{
        name: "liveness kills a slow JVM",
        component: "payments",
        cause: /liveness.*(delay|too (soon|early)|before it)/i,
      },
      change: ({ app }) => set(app.livenessProbe, { initialDelaySeconds: 2, periodSeconds: 5 }),
      fate: dies(
        143,
        "INFO 1 --- [main] shop.Application : Starting Application using Java 21.0.4 with PID 1\nINFO 1 --- [main] o.s.b.w.embedded.tomcat.TomcatWebServer : Tomcat initialized with port 8080 (http)\n",
        ...["Readiness", "Liveness"].map((probe) => [
          "Unhealthy",
          `${probe} probe failed: Get "http://10.244.0.7:8080/healthz": dial tcp 10.244.0.7:8080: connect: connection refused`,
        ]),
      ),
    },
    {
      ...{ name: "an HTTP probe of a gRPC port", component: "catalog", cause: /readiness.*(protocol|gRPC|HTTP\/2)/i },
      change: ({ app }) => set(app, { readinessProbe: { httpGet: { path: "/", port: 3550 } } }),
      fate: () =>
        isUnready(serves("catalog").log, [
          "Unhealthy",
          String.raw`Readiness probe failed: Get "http://10.244.0.7:3550/": net/http: HTTP/1.x transport connection broken: malformed HTTP response "\x00\x00\x06\x04\x00\x00\x00\x00\x00\x00\x05\x00\x00@\x00"`,
        ]),
    },
  ],
  "traffic cannot arrive": [
    {
      name: "a selector with one label too many",
      component: "redis",
      cause: /select/i,
      change: ({ service }) => set(service.spec.selector, { tier: "cache" }),
    },
    {
      name: "a target port that nothing serves",
      component: "payments",
      cause: /target ?port|port 8090/i,
      change: ({ service }) => set(service.spec.ports[0], { targetPort: 8090 }),
    },
    {
      name: "UDP for TCP",
      component: "shipping",
      cause: /UDP/,
      change: ({ service }) => set(service.spec.ports[0], { protocol: "UDP" }),
    },
    {
      name: "scaled to zero",
      component: "catalog",
      cause: /zero|0 replicas/i,
      change: ({ workload }) => set(workload.spec, { replicas: 0 }),
    },
    {
      ...{ name: "a variable has the wrong port", component: "checkout", cause: /ORDERS_ADDR/, isServing: true },
      change: ({ app }) => setVariable(app, "ORDERS_ADDR", "orders:8080"),
      fate: () =>
        serves(
          "checkout",
          ...Array(3).fill(
            String.raw`{"level":"error","msg":"could not place the order","error":"Post \"http://orders:8080/orders\": context deadline exceeded (Client.Timeout exceeded while awaiting headers)"}`,
          ),
        ),
    },
  ],
  // Each of these is seen from every namespace, so they are planted one at a time, in this order.
  "nodes and the control plane": [
    {
      ...{ name: "containerd is down", on: "redis", component: "node", cause: /runtime/i },
      breakNode: (kubelet, node) =>
        kubelet.report(
          node,
          notReady(
            "[container runtime is down, PLEG is not healthy: pleg was last seen active 4m2s ago; threshold is 3m0s]",
          ),
        ),
    },
    {
      ...{
        name: "a full disk evicts the database",
        on: "postgres",
        component: "node",
        cause: /disk/i,
        isEvicted: true,
      },
      breakNode: (kubelet, node) =>
        kubelet.report(
          node,
          { type: "Ready", status: "True" },
          {
            type: "DiskPressure",
            status: "True",
            reason: "KubeletHasDiskPressure",
            message: "kubelet has disk pressure",
          },
        ),
    },
    {
      name: "a kubelet has stopped",
      on: "payments",
      component: "node",
      cause: /kubelet/i,
      breakNode: (kubelet, node) => kubelet.silence(node),
    },
    {
      name: "the scheduler has stopped",
      on: "cart",
      component: "scheduler",
      cause: /stopped|not running|down/i,
      stops: "stopScheduler",
    },
    {
      name: "the controller manager has stopped",
      on: "orders",
      component: "controller.manager",
      cause: /stopped|not running|down/i,
      stops: "stopControllerManager",
    },
  ],
};
