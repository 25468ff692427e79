import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { runs, starts } from "../support/kubernetes/fates.ts";
import { deployment } from "../support/kubernetes/manifests.ts";
import { FAULTS, UNTIDINESS } from "../support/kubernetes/plantings.ts";
import { startCluster, until } from "../support/kubernetes/rig.ts";

/** Longer than the controller manager takes to miss a kubelet. */
const SETTLING_MS = 100_000;

async function grantDocumentedRole({ kubectl }) {
  const [, command] = readFileSync("docs/kubernetes.md", "utf8").match(/^kubectl (create clusterrole [^`]*)/m);
  await kubectl(command.replaceAll("\\\n", "").trim().split(" "));
  await kubectl(["create", "clusterrolebinding", "reader", "--clusterrole=agent-reach", "--user=reader"]);
}

it("names the object at fault and the cause of each planted fault, once", async () => {
  const cluster = await startCluster();
  await grantDocumentedRole(cluster);
  for (const [name, { plant }] of Object.entries(FAULTS)) await plant(await cluster.namespace(name));

  async function judge() {
    const faults = await cluster.faults({ minutes: 3, config: cluster.readerConfig });
    return Object.entries(FAULTS).map(([name, { says }]) => {
      const own = faults.filter((fault) => fault.includes(` ${name}/`) || fault.includes(`: Node ${name} `));
      const pattern = new RegExp(says.source.replaceAll(/\bNS\b/g, name), says.flags);
      return { name, own, pattern, isRight: own.length === 1 && pattern.test(own[0]) };
    });
  }
  const end = Date.now() + SETTLING_MS;
  let results = await judge();
  while (Date.now() < end && !results.every(({ isRight }) => isRight)) results = await judge();

  if (process.env.SHOW) console.log(results.flatMap(({ own }) => own).join("\n"));
  for (const { name, own, pattern } of results) expect.soft(own, name).toEqual([expect.stringMatching(pattern)]);
  expect(JSON.stringify(results)).not.toContain("hidden-value");
});

it("gives no alarm for an untidy cluster or a rollout that has just begun, and one for a stopped control plane", async () => {
  const cluster = await startCluster();
  const shop = await cluster.namespace("shop");
  await shop.apply(deployment("cart", { replicas: 2 }));
  for (const [name, plant] of Object.entries(UNTIDINESS)) await plant(await cluster.namespace(name));
  expect(await cluster.faults({ minutes: 3 })).toEqual([]);

  shop.fate("cart", starts());
  await shop.kubectl(["set", "image", "deployment/cart", "app=shop:2"]);
  await shop.started(3);
  const { outcome, checks } = await cluster.patrol();
  expect([outcome, ...new Set(checks.map(({ state }) => state))]).toEqual(["healthy", "healthy"]);

  const { checks: forbidden } = await cluster.patrol({ config: cluster.readerConfig });
  expect(forbidden.map(({ state }) => state)).toEqual([
    "unknown",
    "unknown",
    "unknown",
    "skipped",
    "skipped",
    "skipped",
  ]);

  shop.fate("cart", runs());
  const summary = async () => (await cluster.patrol()).findings[0]?.summary ?? "";
  await cluster.stopScheduler();
  await shop.apply(deployment("search"));
  await until(async () => (await summary()).startsWith("ControlPlane kube-scheduler has stopped"));
  await cluster.stopControllerManager();
  await shop.apply(deployment("mail"));
  await until(async () => /kube-controller-manager has stopped.*shop\/mail/s.test((await cluster.faults()).join()));
});
