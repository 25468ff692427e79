import { hostname } from "node:os";
import { expect, it } from "vitest";
import { isThisMachine } from "../../../src/flows/monitor/subject/reach.ts";
import { mentions, nameOfSubject, subjectOf } from "../../../src/flows/monitor/subject/subject.ts";

const labelsOf = (text) => Object.fromEntries(`alertname=${text}`.split(" ").map((pair) => pair.split("=")));
const STATE = "job=kube-state-metrics instance=10.1.2.3:8080 service=kube-state-metrics";
const EXPORTER = "job=node-exporter namespace=monitoring pod=node-exporter-x1 instance=10.0.0.7:9100";

it.each([
  [`KubePodCrashLooping namespace=shop pod=cart-1 ${STATE}`, "cluster", "pod", "shop/cart-1", undefined],
  [
    `KubeDeploymentRolloutStuck namespace=shop deployment=cart pod=kube-state-metrics-1 ${STATE}`,
    "cluster",
    "deployment",
    "shop/cart",
    undefined,
  ],
  [`KubeJobFailed namespace=shop job_name=backup ${STATE}`, "cluster", "job", "shop/backup", undefined],
  [
    `KubeHpaMaxedOut namespace=shop horizontalpodautoscaler=cart pod=kube-state-metrics-1 ${STATE}`,
    "cluster",
    undefined,
    undefined,
    undefined,
  ],
  [
    `KubeNodeNotReady node=w1 namespace=monitoring pod=kube-state-metrics-1 ${STATE}`,
    "cluster",
    "node",
    "w1",
    undefined,
  ],
  [
    "PodRestarts namespace=monitoring pod=agent-1 exported_namespace=shop exported_pod=cart-1",
    "cluster",
    "pod",
    "shop/cart-1",
    undefined,
  ],
  [`NodeFilesystemSpaceFillingUp mountpoint=/var ${EXPORTER}`, "host", undefined, "/var on 10.0.0.7", "disk"],
  [`NodeFilesystemFilesFillingUp mountpoint=/var ${EXPORTER}`, "host", undefined, "/var on 10.0.0.7", "inodes"],
  [`NodeDiskIOSaturation ${EXPORTER}`, "host", undefined, "10.0.0.7", "device"],
  [`NodeNetworkInterfaceDown ${EXPORTER}`, "host", undefined, "10.0.0.7:9100", undefined],
  [`NodeClockSkewDetected ${EXPORTER}`, "host", undefined, "10.0.0.7", undefined],
  ["HostOomKillDetected instance=[fd00::7]:9100", "host", undefined, "fd00::7", "memory"],
  ["PostgresAcquiredTooManyLocks instance=DB7:9187", "database host", undefined, "db7", "locks"],
  ["PostgreSQLDown job=postgres namespace=shop pod=db-0", "cluster database", "pod", "shop/db-0", undefined],
  ["TargetDown job=search", "", undefined, "search", undefined],
  ["ProbeFailed instance=https://shop.example.com/health", "host", undefined, "shop.example.com", undefined],
])("%s", (text, realms, kind, name, topic) => {
  const subject = subjectOf({ labels: labelsOf(text), annotations: {} });
  const found = [subject.realms.join(" "), subject.object?.kind, nameOfSubject(subject), subject.topic];
  expect(found).toEqual([realms, kind, name, topic]);
});

it.each([
  ["web-1", {}, true],
  ["web-1.example.com", {}, true],
  ["web-10", {}, false],
  [hostname().toLowerCase(), {}, true],
  ["localhost", {}, true],
  ["localhost", { PROMETHEUS_URL: "http://127.0.0.1:9090" }, true],
  ["localhost", { PROMETHEUS_URL: "http://metrics.example.com" }, false],
])("%s with %j is this machine: %s", (host, env, isSo) => {
  expect(isThisMachine(host, { AGENT_REACH_MACHINE: "web-1", ...env })).toBe(isSo);
});

it.each([
  ["/var: 96% used", "/var", true],
  ["/var/log: 96% used", "/var", false],
  ["/mnt/var: 96% used", "/var", false],
  ["/var: 96% used", "/", false],
  ["Pod shop/cart-1 is down.", "cart-1", true],
  ["Pod shop/cart-12", "cart-1", false],
])("%s names %s: %s", (text, name, isSo) => expect(mentions(text, name)).toBe(isSo));
