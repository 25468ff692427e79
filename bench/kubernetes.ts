// A patrol of 5,000 pods, 20 of whose 500 Deployments crash, beside a bare parse of the same JSON.
// kubectl is a script that prints files, so the time of the real one and of the API server is not counted.
// Usage: tsx bench/kubernetes.ts [ROUNDS]
import { statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { ago, crashes, runs, statusOf } from "../test/support/kubernetes/fates.ts";
import { container, service, variables, WEB } from "../test/support/kubernetes/manifests.ts";
import { compare, DIST, PRINT_PEAK, temporaryFolder } from "./timing.ts";

const [APPS, REPLICAS, NODES, CRASHING] = [500, 10, 100, 20];
const folder = temporaryFolder();
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

const apps = times(APPS, (index) => {
  const [name, namespace] = [`app${index}`, `team-${index % 25}`];
  const labels = { app: name, "app.kubernetes.io/part-of": namespace, "pod-template-hash": "5d8f7c9b6" };
  const settings = Object.fromEntries(times(20, (each) => [`SETTING_${each}`, `the value of setting ${each}`]));
  const volumes = times(4, (each) => ({
    name: `files-${each}`,
    configMap: { name: `files-${each}`, defaultMode: 420 },
  }));
  const fields = {
    ...{ ...WEB, ...variables({ ...settings, NEXT_URL: `http://app${(index + 25) % APPS}:80` }) },
    resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    volumeMounts: volumes.map((volume) => ({ name: volume.name, mountPath: `/etc/${volume.name}`, readOnly: true })),
  };
  const metadata = { name, namespace, labels, creationTimestamp: ago(86_400) };
  const template = { metadata: { labels }, spec: { containers: [container("app", fields)], volumes } };
  return { name, metadata, template, isCrashing: index < CRASHING };
});
const ownedBy = (kind, name) => ({ ownerReferences: [{ kind, name }] });

const lists = {
  pods: apps.flatMap(({ name, metadata, template, isCrashing }) =>
    times(REPLICAS, (index) => {
      const pod = {
        metadata: { ...metadata, name: `${name}-5d8f7c9b6-${index}`, ...ownedBy("ReplicaSet", `${name}-5d8f7c9b6`) },
        spec: { ...template.spec, nodeName: `node-${index}` },
      };
      return { ...pod, status: statusOf(pod, isCrashing ? crashes("") : runs()) };
    }),
  ),
  deployments: apps.map(({ metadata, template, isCrashing }) => ({
    ...{ metadata, spec: { replicas: REPLICAS, template } },
    status: { replicas: REPLICAS, updatedReplicas: REPLICAS, readyReplicas: isCrashing ? 0 : REPLICAS },
  })),
  replicasets: apps.flatMap(({ name, metadata, template }) =>
    times(3, (index) => ({
      metadata: { ...metadata, name: `${name}-${index}`, ...ownedBy("Deployment", name) },
      spec: { template },
    })),
  ),
  services: apps.map(({ name, metadata }) => ({ ...service(name, { targetPort: 8080 }), metadata })),
  nodes: times(NODES, (index) => ({ metadata: { name: `node-${index}` } })),
  events: times(5000, (index) => ({
    involvedObject: { kind: "Pod", name: `old-${index}` },
    message: "Started container app",
  })),
};
for (const [kind, items] of Object.entries(lists))
  writeFileSync(join(folder, `${kind}.json`), JSON.stringify({ items }, null, 4));
const script = `#!/bin/sh
[ "$1" = logs ] && exec echo 'Error: listen EADDRINUSE: address already in use :::8080'
cat "${folder}/$2.json" 2>/dev/null || echo '{"items": []}'
`;
writeFileSync(join(folder, "kubectl"), script, { mode: 0o755 });

let round = 0;
const peaks = new Map();
/** Not `time`, since a patrol that finds a fault exits with 1. */
async function run(name, args, expected) {
  const env = { PATH: `${folder}:${process.env.PATH}`, AGENT_REACH_STATE_DIR: join(folder, `state-${round++}`) };
  const options = { cwd: folder, env, extendEnv: false, reject: false };
  const { stdout, stderr, durationMs } = await execa(process.execPath, ["--import", PRINT_PEAK, ...args], options);
  if (!stdout.includes(expected)) throw new Error(`${name} did not print "${expected}": ${stdout}${stderr}`);
  peaks.set(name, Math.round(Number(stderr.match(/peak (\d+)/)[1]) / 1024));
  return { ms: durationMs };
}
const patrol = () => run("patrol", [`${DIST}/cli.js`, "patrol", "kubernetes-workloads", "--json"], "already in use");
const PARSE = 'process.argv.slice(1).map((kind) => JSON.parse(fs.readFileSync(kind + ".json", "utf8"))).length';
const parse = () => run("parse", ["-p", PARSE, ...Object.keys(lists)], String(Object.keys(lists).length));

console.log(`${lists.pods.length} pods, ${Math.round(statSync(join(folder, "pods.json")).size / 2 ** 20)} MB of JSON`);
await compare("A patrol", Number(process.argv[2] ?? 3), patrol, parse);
console.log(`Peak memory: ${peaks.get("patrol")} MB against ${peaks.get("parse")} MB`);
