import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { alertmanagerBody } from "../support/alerts.ts";
import { ROOT } from "../support/cli.ts";
import { freePort, startKubernetes, startPostgres, startPrometheus } from "../support/daemons.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

/** One patrol with no model. `before` is a program that runs the rest of its arguments. */
async function patrol(name, env, before = []) {
  const [program, ...args] = [...before, process.execPath, `${ROOT}.build/cli.js`, "patrol", name, "--json"];
  const { stdout } = await execa(program, args, {
    cwd: scratch(),
    extendEnv: false,
    env: { PATH: process.env.PATH, AGENT_REACH_STATE_DIR: scratch(), ...env },
    reject: false,
  });
  const { outcome, checks, findings } = JSON.parse(stdout);
  const known = findings.filter(({ explainedBy }) => explainedBy === "known").map(({ summary }) => summary);
  return { outcome, known: known.join("\n"), ...Object.fromEntries(checks.map((check) => [check.name, check])) };
}

it("linux-host finds a full mount that is not the root, and the file that fills it", async () => {
  const mount = join(scratch(), "my data");
  mkdirSync(mount);
  const fill = 'mount -t tmpfs -o size=4m tmpfs "$0" && head -c 4000000 /dev/zero > "$0/app.log" && exec "$@"';
  const { disk, known } = await patrol("linux-host", {}, ["unshare", "-rm", "sh", "-c", fill, mount]);
  expect(disk).toMatchObject({ state: "failing", reason: expect.stringContaining(`${mount} is 96% full (limit 90)`) });
  expect(known).toContain(`${mount}/app.log`);
});

it("http-endpoint says that nothing listens", async () => {
  const port = await freePort();
  const { known } = await patrol("http-endpoint", { PATROL_URL: `http://127.0.0.1:${port}/` });
  expect(known).toContain(`127.0.0.1 takes no connection on port ${port}`);
});

it("an alert's own query, without its threshold, is drawn on the incident's page", async () => {
  const url = await startPrometheus({}, [{ alert: "Late", expr: "vector(time() % 1000) > 5000" }]);
  const values = { alert: "${{ alert.labels.alertname }}", time: "${{ alert.startsAt }}" };
  const playbook = {
    on: { alert: {} },
    use: [{ prometheus: { url } }],
    gather: { chart: { call: "prometheus_around_alert", with: values } },
  };
  const server = await startServe(["p.yml"], { cwd: scratch({ "p.yml": JSON.stringify(playbook) }) });
  const alerts = [{ startsAt: new Date().toISOString() }];
  const { body } = await server.post("/alerts/alertmanager", alertmanagerBody({ name: "Late", alerts }));
  await server.finished(body.runs[0]);
  const [{ id }] = await server.get("/api/incidents");
  const page = await server.request(`/incidents/${id}`, { headers: { ...server.authorization, accept: "text/html" } });
  expect(page.body.match(/<polyline points="([^"]*)"/)[1].split(" ")).toHaveLength(41);
});

it("postgres-server names the head of a lock queue, and who uses up the connections", async () => {
  const { env, url, sql } = await startPostgres();
  await sql("create table orders (id int); create role shop login connection limit 7; grant all on orders to shop");
  async function connect(connectionString) {
    const client = new pg.Client({ connectionString, application_name: "checkout" }).on("error", () => {});
    await client.connect();
    onTestFinished(() => client.end());
    return client;
  }
  const holder = await connect(url);
  await holder.query("begin; lock table orders");
  const waiters = await Promise.all([1, 2, 3, 4, 5, 6].map(() => connect(url)));
  const waiting = waiters.map((client) => client.query("begin; lock table orders; commit"));
  await eventually(async () => (await sql("select count(*) from pg_locks where not granted")) === "6");
  const piled = await patrol("postgres-server", env);
  expect(piled["blocked sessions"].state).toBe("failing");
  expect(piled.known).toMatch(new RegExp(`Session ${holder.processID} .*idle in transaction.* 6 others.*table orders`));
  await holder.query("commit");
  await Promise.all(waiting);

  for (let count = 0; count < 7; count++) await connect(url.replace("postgres@", "shop@"));
  expect((await patrol("postgres-server", env)).known).toMatch(
    /100% .*role shop.* 7 by user shop \(application checkout/,
  );

  while (await connect(url).catch(() => false));
  expect((await patrol("postgres-server", env)).known).toContain("its connections are used up");
});

it("kubernetes-workloads finds what leads nowhere, and lets a Job that later succeeded be", async () => {
  const { kubectl, readerConfig } = await startKubernetes();
  const env = { KUBECONFIG: readerConfig };
  async function allow(name, resources) {
    await kubectl(["create", "clusterrole", name, "--verb=get,list", `--resource=${resources}`]);
    await kubectl(["create", "clusterrolebinding", name, `--clusterrole=${name}`, "--user=reader"]);
  }
  const create = (apiVersion, kind, metadata, rest) =>
    kubectl(["create", "-f", "-"], { apiVersion, kind, metadata, ...rest });
  const containers = [{ name: "app", image: "shop:9", resources: { limits: { memory: "64Mi" } } }];
  async function pod(name, status, job?) {
    const ownerReferences = job && [{ apiVersion: "batch/v1", kind: "Job", name: job, uid: job }];
    await create("v1", "Pod", { name, ownerReferences }, { spec: { containers, restartPolicy: "Never" } });
    await kubectl(["patch", "pod", name, "--subresource=status", "--type=merge", "-p", JSON.stringify({ status })]);
  }
  const service = (name) =>
    create("v1", "Service", { name }, { spec: { selector: { app: name }, ports: [{ port: 80 }] } });
  const claim = (name, storageClassName) => {
    const spec = { storageClassName, accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
    return create("v1", "PersistentVolumeClaim", { name }, { spec });
  };

  await allow("pods", "pods,nodes,events,deployments.apps,statefulsets.apps,daemonsets.apps,jobs.batch");
  await pod("report-a", { phase: "Failed" }, "report-29000000");
  await pod("report-b", { phase: "Succeeded" }, "report-29000005");
  expect(await patrol("kubernetes-workloads", env)).toMatchObject({
    outcome: "healthy",
    services: { state: "skipped", reason: expect.stringContaining("Forbidden") },
  });

  await allow("rest", "services,endpointslices,persistentvolumeclaims,storageclasses,ingresses");
  await service("served");
  await create(
    "discovery.k8s.io/v1",
    "EndpointSlice",
    { name: "served-1", labels: { "kubernetes.io/service-name": "served" } },
    { addressType: "IPv4", endpoints: [{ addresses: ["10.1.0.1"], conditions: { ready: true } }] },
  );
  await service("paused");
  await kubectl(["create", "deployment", "paused", "--image=shop", "--replicas=0"]);
  const lazy = { provisioner: "example.com/disk", volumeBindingMode: "WaitForFirstConsumer" };
  await create("storage.k8s.io/v1", "StorageClass", { name: "lazy" }, lazy);
  await claim("unused", "lazy");
  await kubectl(["create", "ingress", "good", "--rule=a.example.com/=served:80"]);
  expect(await patrol("kubernetes-workloads", env)).toMatchObject({ outcome: "healthy", claims: { state: "healthy" } });

  // Each fault comes before those so far, by its check or else by its name.
  await kubectl(["create", "ingress", "bad", "--rule=b.example.com/=gone:80", "--rule=c.example.com/=served:81"]);
  expect((await patrol("kubernetes-workloads", env)).known).toMatch(
    /default\/bad .*gone, which does not exist.*no port 81/,
  );
  await claim("data", "fast");
  expect((await patrol("kubernetes-workloads", env)).known).toMatch(/default\/data .* fast, which does not exist/);
  await service("cart");
  expect((await patrol("kubernetes-workloads", env)).known).toMatch(/default\/cart has no endpoints.*app=cart/);
  const message = "0/3 nodes are available: 3 Insufficient cpu. preemption: none.";
  await pod("too-big", { phase: "Pending", conditions: [{ type: "PodScheduled", status: "False", message }] });
  expect((await patrol("kubernetes-workloads", env)).known).toMatch(/default\/too-big .* enough cpu\./);
  const unready = (state) => [{ name: "app", image: "shop:9", imageID: "", ready: false, restartCount: 0, state }];
  await pod("new", { phase: "Pending", containerStatuses: unready({ waiting: { reason: "ImagePullBackOff" } }) });
  expect((await patrol("kubernetes-workloads", env)).known).toContain("default/new cannot pull the image shop:9");
  const killed = unready({ terminated: { reason: "OOMKilled", exitCode: 137 } });
  await pod("backup-a", { phase: "Failed", containerStatuses: killed }, "backup");
  expect((await patrol("kubernetes-workloads", env)).known).toMatch(/^Job default\/backup was killed .* 64Mi/);
});
