// Plants each fault in a shop of its own on a real control plane, and scores the first line of the diagnosis, with no model.
// Usage: source .ci/env && npx vitest run --config bench/clusters/vitest.config.ts
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { afterAll, it } from "vitest";
import { startCluster } from "../../test/support/kubernetes/rig.ts";
import { FAULTS } from "./faults.ts";
import { leftovers, partsOf, SERVICES, serves, victimOf } from "./shop.ts";

const NAMES = Object.keys(SERVICES);
const COMPONENT = new RegExp(
  `\\b(${NAMES.join("|")}|old-admin|exports|data|disk-shop|node|scheduler|controller.manager)\\b`,
  "i",
);
const faults = Object.values(FAULTS)
  .flat()
  .map((fault, index) => ({ on: fault.component, ...fault, number: index + 1 }));
const scores = [];

async function plant(cluster, fault) {
  const ns = await cluster.namespace(`shop-${fault.number}`);
  const shop = Object.fromEntries(NAMES.map((name) => [name, partsOf(name)]));
  const { workload, service, pod } = shop[fault.on];
  const services = `/api/v1/namespaces/${ns.name}/services`;
  const { spec } = await ns.api("POST", services, service);
  const down = { name: fault.on, ip: spec.clusterIP, ...SERVICES[fault.on] };
  for (const name of NAMES) {
    const isVictim = !fault.isServing && !fault.isRollout && SERVICES[name].calls.includes(fault.on);
    ns.fate(name, isVictim ? victimOf(name, down) : serves(name));
  }
  if (fault.breakNode) Object.assign(pod, await ns.ownNode());
  const first = NAMES.filter((name) => name !== fault.on || fault.isRollout);
  await ns.apply(...leftovers(ns.name), ...first.flatMap((name) => [shop[name].workload, shop[name].service]));
  await ns.started(first.length);

  if (fault.stops) await cluster[fault.stops]();
  if (fault.fate) ns.fate(fault.on, fault.fate);
  const before = fault.change?.({ ...shop[fault.on], namespace: ns.name });
  // Admission learns of a new quota or webhook a moment after it is made.
  if (before) await ns.apply(...before).then(() => sleep(5000));
  await ns.api("PATCH", `${services}/${fault.on}`, service);
  await ns.apply(workload);
  if (fault.breakNode) {
    await ns.started(NAMES.length);
    await fault.breakNode(ns.kubelet, ns.name);
    if (fault.isEvicted) await sleep(3000).then(() => ns.kubectl(["delete", "pod", `--selector=app=${fault.on}`]));
  }
  return ns;
}

async function score(cluster, fault, ns) {
  const args = ["call", "kubernetes", "kubernetes_causes", `namespace=${ns.name}`];
  const { stdout, stderr } = await cluster.agentReach(args, { minutes: 3 });
  const [summary = ""] = stdout.match(/^(Cause|Symptom): .*/m) ?? [];
  if (!fault.cause) return console.log(`The sound shop: ${stdout}${stderr}`);
  // Advice may list causes that were not found, so it does not count.
  const [claim] = summary.split(" Next: ");
  const isNamed = new RegExp(`^(${fault.component})$`, "i").test(claim.match(COMPONENT)?.[0]);
  const isExplained = isNamed && !claim.startsWith("Symptom") && fault.cause.test(claim);
  scores.push({ isNamed, isExplained });
  console.log(`${fault.number} ${fault.name}: component ${isNamed}, cause ${isExplained}\n   ${summary}`);
}

async function oneAtATime(cluster, some) {
  for (const fault of some) {
    const ns = await plant(cluster, fault);
    // The controller manager misses a kubelet after 50 s.
    await sleep(fault.name.includes("kubelet") ? 65_000 : fault.stops ? 30_000 : 8000);
    await score(cluster, fault, ns);
    if (fault.breakNode) await ns.api("DELETE", `/api/v1/nodes/${ns.name}`).then(() => ns.kubelet.silence(ns.name));
  }
}

it("faults of one namespace, and then the controller manager", async () => {
  const cluster = await startCluster();
  const some = [{ number: 0, on: "mailer", isServing: true }, ...faults.slice(0, 25)];
  const planted = await pLimit(6).map(some, (fault) => plant(cluster, fault));
  await sleep(20_000);
  for (const [index, fault] of some.entries()) await score(cluster, fault, planted[index]);
  await oneAtATime(cluster, faults.slice(29));
});

it("nodes, and then the scheduler", async () => oneAtATime(await startCluster(), faults.slice(25, 29)));

afterAll(() => {
  const count = (key) => `${scores.filter((each) => each[key]).length} of ${scores.length}`;
  console.log(`Component named: ${count("isNamed")}. Cause given: ${count("isExplained")}.`);
});
