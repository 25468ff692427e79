// A shop of eleven services that call each other, with the untidiness of a real one, and what its programs log.
import { ago } from "../../test/support/kubernetes/fates.ts";

export const SERVICES = {
  storefront: { runtime: "node", port: 3000, calls: ["catalog", "cart", "checkout", "search"] },
  search: { runtime: "python", port: 8000, calls: ["catalog"] },
  catalog: { runtime: "go", port: 3550, isGrpc: true, calls: ["postgres"] },
  cart: { runtime: "dotnet", port: 7070, isGrpc: true, calls: ["redis"], needs: "redis" },
  checkout: { runtime: "go", port: 5050, isGrpc: true, calls: ["cart", "payments", "shipping", "orders"] },
  payments: { runtime: "java", port: 8080, calls: [] },
  orders: { runtime: "java", port: 8081, calls: ["postgres", "mailer"], needs: "postgres" },
  shipping: { runtime: "python", port: 50051, isGrpc: true, calls: [] },
  mailer: { runtime: "node", port: 8025, calls: [] },
  postgres: { runtime: "postgres", port: 5432, calls: [] },
  redis: { runtime: "redis", port: 6379, calls: [] },
};

const STARTED = {
  node: ["> node server.js", "(node:1) [DEP0040] DeprecationWarning: The `punycode` module is deprecated.", "ready"],
  python: [
    "WARNING:root:tracing is off: jaeger: [Errno -2] Name or service not known",
    "INFO:     Started server process [1]",
  ],
  go: ['level=warn msg="dependency is not up yet, retrying" error="connection refused"', 'level=info msg="serving"'],
  dotnet: ["info: Microsoft.Hosting.Lifetime[0]", "      Application started. Press Ctrl+C to shut down."],
  java: ["INFO 1 --- [main] shop.Application : Started Application in 41.2 seconds (process running for 43.0)"],
  postgres: [
    "LOG:  database system is ready to accept connections",
    "ERROR:  duplicate key value violates unique constraint",
  ],
  redis: ["1:M # WARNING Memory overcommit must be enabled!", "1:M * Ready to accept connections tcp"],
};

/** What each runtime's client says when `name` refuses it. Some give only the address that the name resolved to. */
const REFUSED = {
  node: ({ ip, port, isGrpc }) =>
    isGrpc
      ? `Error: 14 UNAVAILABLE: No connection established. Last error: connect ECONNREFUSED ${ip}:${port}`
      : `TypeError: fetch failed\n    at node:internal/deps/undici/undici:13502:13 {\n  [cause]: Error: connect ECONNREFUSED ${ip}:${port}\n}`,
  python: ({ ip, port }) =>
    `grpc._channel._InactiveRpcError: <_InactiveRpcError of RPC that terminated with:\n\tstatus = StatusCode.UNAVAILABLE\n\tdetails = "failed to connect to all addresses; last error: UNKNOWN: ipv4:${ip}:${port}: Failed to connect to remote host: Connection refused"\n>`,
  go: ({ ip, port, isGrpc }) =>
    JSON.stringify({
      level: "error",
      msg: "request failed",
      error: isGrpc
        ? `rpc error: code = Unavailable desc = connection error: desc = "transport: Error while dialing: dial tcp ${ip}:${port}: connect: connection refused"`
        : `dial tcp ${ip}:${port}: connect: connection refused`,
    }),
  dotnet: ({ name, port }) =>
    `fail: Grpc.AspNetCore.Server.ServerCallHandler[6]\n      StackExchange.Redis.RedisConnectionException: It was not possible to connect to the redis server(s). UnableToConnect on ${name}:${port}/Interactive, Initializing/NotStarted\n         at StackExchange.Redis.ConnectionMultiplexer.ConnectImpl(ConfigurationOptions configuration)`,
  java: ({ name, port }) =>
    name === "postgres"
      ? `org.postgresql.util.PSQLException: Connection to ${name}:${port} refused. Check that the hostname and port are correct and that the postmaster is accepting TCP/IP connections.\n\tat org.postgresql.Driver.connect(Driver.java:305)\nCaused by: java.net.ConnectException: Connection refused`
      : `org.springframework.web.client.ResourceAccessException: I/O error on POST request for "http://${name}:${port}/send": Connection refused`,
};

const SERVED = Array.from({ length: 12 }, (_, index) => `GET /healthz 200 ${index + 1}ms`);
const logOf = (name, ...rest) => `${[...STARTED[SERVICES[name].runtime], ...SERVED, ...rest].join("\n")}\n`;
const running = { running: { startedAt: ago(600) } };

export const serves = (name, ...lines) => ({
  phase: "Running",
  ready: true,
  state: running,
  log: logOf(name, ...lines),
});
export const isUnready = (log, ...events) => ({ phase: "Running", state: running, log, events });
export const waits = (reason, message, ...events) => ({
  phase: "Pending",
  state: { waiting: { reason, message } },
  events,
});
export const dies =
  (exitCode, log, ...events) =>
  ({ metadata: { name, namespace, uid } }) => {
    const pod = `${name}_${namespace}(${uid})`;
    const message = `back-off 2m40s restarting failed container=app pod=${pod}`;
    return {
      ...{ phase: "Running", restartCount: 6, log, state: { waiting: { reason: "CrashLoopBackOff", message } } },
      lastState: { terminated: { reason: "Error", exitCode, startedAt: ago(70), finishedAt: ago(40) } },
      events: [...events, ["BackOff", `Back-off restarting failed container app in pod ${pod}`]],
    };
  };

/** A caller logs its failed calls. If it needs the service that is down, it crashes (Java) or is not ready (.NET). */
export function victimOf(name, down, line = REFUSED[SERVICES[name].runtime](down)) {
  const { needs, runtime } = SERVICES[name];
  if (needs !== down.name) return serves(name, line, SERVED[0], line, line);
  if (runtime === "java")
    return dies(1, `ERROR 1 --- [main] o.s.boot.SpringApplication : Application run failed\n${line}\n`);
  return isUnready(logOf(name, line, line), [
    "Unhealthy",
    'Readiness probe failed: service unhealthy (responded with "NOT_SERVING")',
  ]);
}

export const object = (apiVersion, kind, name, rest) => ({ apiVersion, kind, metadata: { name }, ...rest });

/** One service's objects, with short ways to the parts that faults change. */
export function partsOf(name) {
  const { port, isGrpc, calls, runtime } = SERVICES[name];
  const isStore = runtime === name;
  const probe = () => {
    if (isGrpc) return { grpc: { port } };
    return isStore ? { tcpSocket: { port } } : { httpGet: { path: "/healthz", port } };
  };
  const addresses = calls.map((other) => [`${other.toUpperCase()}_ADDR`, `${other}:${SERVICES[other].port}`]);
  const unused = { TRACING_ADDR: "jaeger:4317", ADMIN_URL: "http://old-admin:9000", DB_PASSWORD: "tr0ub4dor-horse" };
  const app = {
    ...{ name: "app", image: `registry.example.com/shop/${name}:2.4.1`, ports: [{ containerPort: port }] },
    env: [["PORT", `${port}`], ...addresses, ...Object.entries(unused)].map(([name, value]) => ({ name, value })),
    resources: { requests: { cpu: "5m", memory: "16Mi" }, limits: { cpu: "20m", memory: "256Mi" } },
    ...{ readinessProbe: probe(), livenessProbe: { ...probe(), initialDelaySeconds: 60 } },
  };
  const [labels, pod] = [{ app: name }, { containers: [app] }];
  const workload = object("apps/v1", name === "postgres" ? "StatefulSet" : "Deployment", name, {
    spec: { replicas: 1, selector: { matchLabels: labels }, template: { metadata: { labels }, spec: pod } },
  });
  const service = object("v1", "Service", name, {
    spec: { selector: { ...labels }, ports: [{ port, targetPort: port }] },
  });
  return { app, pod, workload, service };
}

/** What explains no symptom: a retired service, a claim that waits for a user, a roomy quota and two old warnings. */
export function leftovers(namespace) {
  const { workload, service } = JSON.parse(
    JSON.stringify(partsOf("mailer")).replaceAll("mailer", "old-admin").replaceAll("8025", "9000"),
  );
  workload.spec.replicas = 0;
  const warning = (kind, name, reason, message) =>
    object("v1", "Event", `${name}.old`, {
      ...{ type: "Warning", reason, message, count: 3, firstTimestamp: ago(3300), lastTimestamp: ago(3000) },
      involvedObject: { kind, name, namespace },
    });
  return [
    ...[workload, service],
    object("storage.k8s.io/v1", "StorageClass", "late", {
      provisioner: "kubernetes.io/no-provisioner",
      volumeBindingMode: "WaitForFirstConsumer",
    }),
    object("v1", "PersistentVolumeClaim", "exports", {
      spec: { storageClassName: "late", accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } },
    }),
    object("v1", "ResourceQuota", "objects", { spec: { hard: { secrets: "50" } } }),
    warning("Pod", "postgres-0", "FailedScheduling", "0/3 nodes are available: 3 Insufficient cpu."),
    warning("Pod", "cart-6d5f7c8b9-x2x4z", "Unhealthy", "Liveness probe failed: context deadline exceeded"),
  ];
}
