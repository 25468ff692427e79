import type { Alert } from "../../../core/alert.ts";
import { type Topic, topicOf } from "./topics.ts";

/** What an alert is about, by its labels. It only chooses among things that our own settings name. */
export interface Subject {
  /** The kinds of check that bear on it. A database in a pod has two. */
  realms: Realm[];
  topic?: Topic;
  object?: { kind: string; name: string };
  namespace?: string;
  host?: string;
  mount?: string;
  unit?: string;
  /** The database's own host, which its exporter need not share. */
  server?: string;
  /** What Prometheus may have failed to scrape. */
  scrape?: { job: string; instance: string };
}

export type Realm = "cluster" | "host" | "database";

/** In order: an alert about a workload or a claim may also carry the pod that measured it. */
const KIND_BY_LABEL = {
  deployment: "deployment",
  statefulset: "statefulset",
  daemonset: "daemonset",
  job_name: "job",
  cronjob: "cronjob",
  persistentvolumeclaim: "persistentvolumeclaim",
  ingress: "ingress",
  pod: "pod",
  service: "service",
};
export const HOST_LABELS = ["host", "hostname", "nodename", "instance", "node"];
/** Prometheus labels a series with the pod and the service that it was scraped from. */
const EXPORTER = /kube-state-metrics|node-exporter|^kubelet$|-kubelet$/;
/** These say what kind of thing fails, or who measured it, and not which thing. */
const DESCRIPTIVE =
  /^(?:alertname|severity|priority|urgency|job|fstype|prometheus|endpoint|reason|condition|status|state|phase|mode|team|env|environment|metrics_path)$/;

export function subjectOf({ labels, annotations }: Pick<Alert, "labels" | "annotations">): Subject {
  const { alertname = "", job = "", instance = "", mountpoint: mount, node } = labels;
  const isOfHost =
    mount !== undefined || /^node(?:[-_]?exporter)?$/.test(job) || (/^(?:Node|Host)/.test(alertname) && !node);
  const isScrape = job !== "" && /down|unreachable|absent|missing/i.test(alertname);
  const namespace = labels.exported_namespace ?? labels.namespace;
  const object = isOfHost && !/Target|Exporter/.test(alertname) ? undefined : objectOf(labels, namespace);
  const isOfCluster = object !== undefined || /^Kube/.test(alertname) || (namespace !== undefined && !isOfHost);
  const isOfDatabase = /postgres|pgsql|^pg[_-]/i.test(`${alertname} ${job}`) || Object.hasOwn(labels, "datname");
  // In a cluster, `instance` is the address of an exporter's pod.
  const address = isOfCluster && !isOfHost ? undefined : HOST_LABELS.map((name) => labels[name]).find(Boolean);
  const host = address && hostIn(address);
  const realms: (Realm | false)[] = [
    isOfCluster && "cluster",
    isOfDatabase && "database",
    (host !== undefined || mount !== undefined) && "host",
  ];
  return {
    realms: realms.filter((realm) => realm !== false),
    topic: topicOf(alertname) ?? (mount ? "disk" : topicOf(annotations.summary ?? "")),
    object,
    namespace: isOfCluster ? namespace : undefined,
    host,
    mount,
    unit: labels.unit ?? (/systemd|service|unit/i.test(alertname) && !isOfCluster ? labels.name : undefined),
    server: isOfDatabase && labels.server ? hostIn(labels.server) : undefined,
    scrape: isScrape ? { job, instance } : undefined,
  };
}

function objectOf(labels: Alert["labels"], namespace: string | undefined): Subject["object"] {
  const { alertname = "", node } = labels;
  if (node && /^(?:KubeNode|Kubelet|Node)/.test(alertname)) return { kind: "node", name: node };
  for (const [label, kind] of namespace ? Object.entries(KIND_BY_LABEL) : []) {
    const name = labels[`exported_${label}`] ?? labels[label];
    const mayBeExporter = (kind === "pod" || kind === "service") && !/Pod|Container|Target|Exporter/.test(alertname);
    if (name && !(mayBeExporter && EXPORTER.test(name))) return { kind, name };
  }
  return node && /^Kube/.test(alertname) ? { kind: "node", name: node } : undefined;
}

/** `db7` of `db7:9100`, `https://db7/health` or `ops@db7`. */
export function hostIn(address: string): string {
  const host = URL.parse(address.includes("://") ? address : `//${address}`, "ssh://base")?.hostname || address;
  return host.toLowerCase().replace(/^\[|\]$|\.$/g, "");
}

/** What the first line of a message must name. */
export function nameOfSubject({ object, namespace, host, mount, scrape }: Subject): string | undefined {
  if (object) return object.kind === "node" ? object.name : `${namespace}/${object.name}`;
  if (scrape) return scrape.instance || scrape.job;
  return mount && host ? `${mount} on ${host}` : (mount ?? host);
}

/** The values of `${{ alert.subject.NAME }}`. */
export function placeholdersOf({ object, namespace, mount, unit, scrape }: Subject): [string, string][] {
  const values = {
    ...object,
    // Kubernetes keeps a node's events in this namespace.
    namespace: object?.kind === "node" ? "default" : namespace,
    pod: object?.kind === "pod" ? object.name : undefined,
    mount,
    unit,
    ...scrape,
  };
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : [[`alert.subject.${name}`, value]],
  );
}

/** The values of the labels that may name the failing thing. */
export function namesIn(labels: Alert["labels"]): string[] {
  return Object.entries(labels).flatMap(([label, value]) => (DESCRIPTIVE.test(label) || !value ? [] : value));
}

/** Whether a text has the name as a whole word, or at the end of a path such as `shop/cart`. */
export function mentions(text: string, name: string): boolean {
  for (let at = text.indexOf(name); at >= 0 && name !== ""; at = text.indexOf(name, at + 1)) {
    const [before = " ", after] = [text[at - 1], text.slice(at + name.length, at + name.length + 2)];
    if (!/[\w.-]/.test(before) && !/^(?:[\w/-]|\.\w)/.test(after)) return true;
  }
  return false;
}
