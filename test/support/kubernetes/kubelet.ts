import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execa } from "execa";
import { onTestFinished } from "vitest";
import { scratch } from "../scratch.ts";
import { ago, runs, statusOf } from "./fates.ts";

const LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases";
const ROOM = { cpu: "4", memory: "8Gi", pods: "250" };

/**
 * Stands in for the kubelets of all nodes, since a real one needs a container runtime. It runs nothing: it gives each pod
 * the fate that `fateOf` returns, serves its log to the API server, and keeps the nodes' leases fresh.
 */
export async function startKubelet(api, fateOf) {
  const logs = new Map();
  const port = await serveLogs(logs);
  const [alive, handled] = [new Set(), new Set()];

  async function post(pod, fate) {
    const { namespace, name, uid } = pod.metadata;
    logs.set(`${namespace}/${name}`, fate.log ?? "");
    for (const [reason, message] of fate.events ?? []) {
      await api("POST", `/api/v1/namespaces/${namespace}/events`, {
        metadata: { generateName: `${name}.` },
        involvedObject: { kind: "Pod", namespace, name, uid },
        ...{ type: "Warning", reason, message, count: 9, lastTimestamp: ago(5), source: { component: "kubelet" } },
      });
    }
    await api("PATCH", `/api/v1/namespaces/${namespace}/pods/${name}/status`, { status: statusOf(pod, fate) });
  }

  async function syncPods() {
    for (const pod of (await api("GET", "/api/v1/pods")).items) {
      const { namespace, name, uid, deletionTimestamp } = pod.metadata;
      if (!alive.has(pod.spec.nodeName)) continue;
      if (deletionTimestamp) await api("DELETE", `/api/v1/namespaces/${namespace}/pods/${name}?gracePeriodSeconds=0`);
      else if (!handled.has(uid)) await post(pod, fateOf(pod) ?? runs());
      handled.add(uid);
    }
  }

  const renewal = () => ({ spec: { renewTime: new Date().toISOString().replace("Z", "000Z") } });
  let isRunning = true;
  const loop = (async () => {
    for (let turn = 0; isRunning; turn++, await sleep(500)) {
      // A pod may be deleted between the list and the patch. The next turn tries again.
      await syncPods().catch(() => {});
      for (const name of turn % 10 === 0 ? alive : []) await api("PATCH", `${LEASES}/${name}`, renewal());
    }
  })();
  onTestFinished(async () => {
    isRunning = false;
    await loop;
  });

  async function report(name, ...conditions) {
    const times = { lastHeartbeatTime: ago(0), lastTransitionTime: ago(0) };
    await api("PATCH", `/api/v1/nodes/${name}/status`, {
      status: {
        ...{ capacity: ROOM, allocatable: ROOM, conditions: conditions.map((each) => ({ ...each, ...times })) },
        ...{
          addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
          daemonEndpoints: { kubeletEndpoint: { Port: port } },
        },
      },
    });
  }

  return {
    /** Replaces the node's conditions. */
    report,
    /** The controller manager notices after its grace period. */
    silence: (name) => alive.delete(name),
    async addNode(name, { labels = {}, ...spec } = {}) {
      await api("POST", "/api/v1/nodes", {
        metadata: { name, labels: { "kubernetes.io/hostname": name, ...labels } },
        spec,
      });
      await api("POST", LEASES, { metadata: { name }, ...renewal() });
      await report(name, { type: "Ready", status: "True", reason: "KubeletReady" });
      alive.add(name);
    },
  };
}

async function serveLogs(logs) {
  const cwd = scratch();
  const args = "req -x509 -newkey rsa:2048 -nodes -subj /CN=kubelet -keyout key -out cert";
  await execa("openssl", args.split(" "), { cwd });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(cwd, name)));
  const server = createServer({ key, cert }, ({ url }, response) => {
    const [, , namespace, pod] = url.split("/");
    response.end(logs.get(`${namespace}/${pod}`));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return server.address().port;
}
