import { Agent } from "node:https";
import fetch from "node-fetch";
import { cli } from "../cli.ts";
import { daemon, startKubernetes } from "../daemons.ts";
import { scratch } from "../scratch.ts";
import { eventually } from "../serve.ts";
import { startKubelet } from "./kubelet.ts";

/**
 * A real API server, scheduler and controller manager, with two workers and a cordoned master whose kubelets are a
 * stand-in. See README.md for how to plant a fault.
 */
export async function startCluster() {
  const { kubectl, server, adminConfig, readerConfig } = await startKubernetes({
    "disable-admission-plugins": "",
    "service-cluster-ip-range": "10.0.0.0/22",
  });
  const api = clientOf(server);
  const start = (program, ...flags) =>
    daemon(
      program,
      [`--kubeconfig=${adminConfig}`, "--secure-port=0", "--kube-api-qps=200", "--kube-api-burst=400", ...flags],
      {
        stdio: "ignore",
        isReady: () => api("GET", `/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/${program}`),
      },
    );
  const [stopScheduler, stopControllerManager] = await Promise.all([
    start("kube-scheduler"),
    start("kube-controller-manager", "--pvclaimbinder-sync-period=2s"),
  ]);

  const fates = new Map();
  const kubelet = await startKubelet(api, (pod) => {
    const fate = fates.get(`${pod.metadata.namespace}/${pod.metadata.labels?.app}`);
    return typeof fate === "function" ? fate(pod) : fate;
  });
  const master = "node-role.kubernetes.io/control-plane";
  const taints = [{ key: master, effect: "NoSchedule" }];
  await kubelet.addNode("master", { labels: { [master]: "" }, unschedulable: true, taints });
  for (const name of ["worker-1", "worker-2"]) await kubelet.addNode(name);

  /** Makes a namespace, and gives what a fault is planted in it with. */
  async function namespace(name) {
    await api("POST", "/api/v1/namespaces", { metadata: { name } });
    await until(() => api("GET", `/api/v1/namespaces/${name}/serviceaccounts/default`));
    const pods = async () => (await api("GET", `/api/v1/namespaces/${name}/pods`)).items;
    const inside = (args, input?) => kubectl([...args, `--namespace=${name}`], input);
    return {
      ...{ name, pods, api, kubelet, kubectl: inside },
      apply: (...items) => inside(["apply", "--validate=false", "-f", "-"], { apiVersion: "v1", kind: "List", items }),
      /** Of the app's pods that get a node from now on: one of fates.ts, or a function from the pod to one. */
      fate: (app, fate) => fates.set(`${name}/${app}`, fate),
      /** Waits until this many of its pods have been given their fate. */
      started: (count = 1) =>
        until(async () => (await pods()).filter(({ status }) => status.startTime).length >= count),
      /** A node that only the pods with the returned spec use, so that its troubles stay in this namespace. */
      async ownNode(spec = {}) {
        await kubelet.addNode(name, { taints: [{ key: "own", value: name, effect: "NoSchedule" }], ...spec });
        return { nodeSelector: { "kubernetes.io/hostname": name }, tolerations: [{ key: "own", value: name }] };
      },
    };
  }

  /** Runs the CLI with no model, with its clock `minutes` ahead, so that a test need not wait until a state has lasted. */
  function agentReach(args, { minutes = 0, config = adminConfig, ...options } = {}) {
    const ahead = `const{now}=Date;Date.now=()=>now()+${minutes * 60_000}`;
    const env = {
      KUBECONFIG: config,
      AGENT_REACH_STATE_DIR: scratch(),
      NODE_OPTIONS: `--import=data:text/javascript,${ahead}`,
    };
    return cli(args, { cwd: scratch(), env, ...options });
  }

  return {
    ...{ kubectl, namespace, agentReach, adminConfig, readerConfig, stopScheduler, stopControllerManager },
    patrol: async (options?) =>
      JSON.parse((await agentReach(["patrol", "kubernetes-workloads", "--json"], options)).stdout),
    /** Each fault of the cluster as it is printed: its first line, and those under it. */
    async faults(options?) {
      const { stdout } = await agentReach(["call", "kubernetes-workloads", "kubernetes_all_causes"], options);
      return stdout.match(/^(?:Cause|Symptom): .*(?:\n {2}.*)*/gm) ?? [];
    },
  };
}

export const until = (isSo) => eventually(() => isSo().catch(() => false), 180_000);

/** Faster than a kubectl for each request. */
function clientOf(server) {
  const agent = new Agent({ rejectUnauthorized: false, keepAlive: true });
  return async (method, path, body?) => {
    const type = method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const headers = { authorization: "Bearer admin-token", "content-type": type };
    const response = await fetch(server + path, { method, agent, headers, body: body && JSON.stringify(body) });
    const answer = await response.json();
    if (!response.ok) throw new Error(`${method} ${path}: ${answer.message}`);
    return answer;
  };
}
