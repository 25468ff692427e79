// The README's lines for alerts, with the real Prometheus, Alertmanager, PostgreSQL, Kubernetes control plane and sshd.
// The exporters and the kubelet are stand-ins.
import { statfsSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { expect, it, onTestFinished } from "vitest";
import { parse } from "yaml";
import { alertmanagerBody } from "../support/alerts.ts";
import { cli } from "../support/cli.ts";
import { freePort, startAlertmanager, startPostgres, startPrometheus, startSshd } from "../support/daemons.ts";
import { runsOutOfMemory } from "../support/kubernetes/fates.ts";
import { deployment } from "../support/kubernetes/manifests.ts";
import { startCluster } from "../support/kubernetes/rig.ts";
import { startReceiver } from "../support/receiver.ts";
import { scratch } from "../support/scratch.ts";
import { eventually, startServe } from "../support/serve.ts";

const fill = (mount) => `mount -t tmpfs -o size=4m tmpfs ${mount} && head -c 4000000 /dev/zero > ${mount}/app.log`;

async function blockTwoSessions({ url, sql }) {
  await sql("create table orders (id int)");
  const clients = [1, 2, 3].map(() => new pg.Client(url).on("error", () => {}));
  for (const client of clients) await client.connect();
  await clients[0].query("begin; lock table orders");
  for (const client of clients.slice(1)) client.query("select * from orders").catch(() => {});
  onTestFinished(() => void clients[0].end());
  return clients[0].processID;
}

it("a full disk, a crashing pod, a blocked database and a lost target each come back with their cause", async () => {
  const [cluster, database, slack] = await Promise.all([startCluster(), startPostgres(), startReceiver()]);
  const shop = await cluster.namespace("shop");
  shop.fate("cart", runsOutOfMemory());
  await shop.apply(deployment("cart", { app: { resources: { limits: { memory: "64Mi" } } } }));
  await shop.started();
  const pod = (await shop.pods())[0].metadata.name;
  const blocker = await blockTwoSessions(database);

  const [cwd, mount, prometheus, gone] = [scratch(), scratch(), await freePort(), await freePort()];
  const { stdout } = await cli(["init", "--alerts"], { cwd });
  const env = {
    ...{ SLACK_WEBHOOK_URL: slack.url, PROMETHEUS_URL: `http://127.0.0.1:${prometheus}` },
    ...{ KUBECONFIG: cluster.adminConfig, ...database.env },
  };
  const wrapper = ["unshare", "-rm", "sh", "-c", `${fill(mount)} && exec "$@"`, "sh"];
  const server = await startServe(["alerts"], { cwd, env, wrapper });

  const { route, receivers } = parse(stdout.slice(stdout.indexOf("route:")));
  const webhook = { ...receivers[0].webhook_configs[0], url: `${server.url}/alerts/alertmanager` };
  webhook.http_config.authorization.credentials_file = join(cwd, "state/token");
  const alertmanager = await startAlertmanager(webhook, { routes: route.routes });

  const { bavail, blocks } = statfsSync(`/proc/${server.pid}/root${mount}`);
  const waiting = await database.sql("select count(*) from pg_locks where not granted");
  const metrics = {
    node: `node_filesystem_avail_ratio{mountpoint="${mount}",fstype="ext4"} ${bavail / blocks}`,
    "kube-state-metrics": `kube_pod_container_status_waiting_reason{namespace="shop",pod="${pod}",container="app"} 1`,
    postgres: `pg_locks_waiting{datname="postgres"} ${waiting}`,
  };
  const at = (address) => ({ static_configs: [{ targets: [address] }] });
  const scrape_configs = [{ job_name: "search", ...at(`127.0.0.1:${gone}`) }];
  for (const [job_name, line] of Object.entries(metrics)) {
    const exporter = await startReceiver({ body: `${line}\n`, headers: { "content-type": "text/plain" } });
    scrape_configs.push({ job_name, ...at(new URL(exporter.url).host) });
  }
  const rule = (alert, expr, summary) => ({ alert, expr, annotations: { summary } });
  const rules = [
    rule("NodeFilesystemAlmostOutOfSpace", "node_filesystem_avail_ratio < 0.05", "Filesystem has less than 5% left."),
    rule("KubePodCrashLooping", "kube_pod_container_status_waiting_reason >= 1", "Pod is crash looping."),
    rule("PostgresAcquiredTooManyLocks", "pg_locks_waiting > 1", "PostgreSQL has many locks."),
    rule("TargetDown", "count by (job) (up == 0) > 0", "One or more targets are unreachable."),
    { alert: "Watchdog", expr: "vector(1)" },
  ];
  await startPrometheus({ scrape_configs, alerting: { alertmanagers: [at(alertmanager)] } }, rules, prometheus);

  const causes = [
    `${mount}/app.log`,
    `shop/${pod}: Deployment shop/cart was killed for lack of memory`,
    `Session ${blocker} (user postgres, idle in transaction`,
    `Prometheus cannot scrape 127.0.0.1:${gone}`,
  ];
  const told = () => JSON.stringify(slack.requests.map(({ body }) => body));
  await eventually(() => causes.every((cause) => told().includes(cause)), 90_000).catch(() => {});
  for (const cause of causes) expect(told()).toContain(cause);

  const incidents = await server.get("/api/incidents");
  expect(incidents).toHaveLength(4);
  for (const { id, title } of incidents) {
    const { expr } = rules.find(({ alert }) => title.startsWith(alert));
    expect(JSON.stringify(await server.get(`/api/incidents/${id}`))).toContain(`fires on: ${expr}`);
    if (process.env.SHOW) console.log(await server.get(`/incidents/${id}/markdown`));
  }
}, 300_000);

it("an alert about a target is looked into over ssh, and one about another host is not looked into here", async () => {
  const mount = scratch();
  const { target } = await startSshd(fill(mount));
  const playbook = { extends: "alerts", targets: [{ name: "db7", ...target }] };
  const server = await startServe(["ops.yml"], { cwd: scratch({ "ops.yml": JSON.stringify(playbook) }) });
  async function reportOn(instance) {
    const alerts = [{ labels: { instance, mountpoint: mount } }];
    const { body } = await server.post("/alerts/alertmanager", alertmanagerBody({ alerts, groupKey: instance }));
    return (await server.finished(body.runs[0])).report;
  }
  expect((await reportOn("db7:9100")).findings[0]).toMatchObject({
    summary: expect.stringContaining(`${mount}/app.log`),
    evidence: expect.arrayContaining([expect.objectContaining({ source: expect.stringMatching(/^disk on db7/) })]),
  });
  expect(await reportOn("db8:9100")).toMatchObject({ commands: [{ name: "prometheus_around_alert" }] });
});
