import { z } from "zod";
import { type BuiltIn, type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { WORKLOAD_KINDS } from "./cluster.ts";
import { describeEffect, describeFault, describePod, describeVictim } from "./describe.ts";
import { objectsOf } from "./diagnose.ts";
import { type Examination, examineAll, examineNodes, gapsIn } from "./examine.ts";
import type { Fault, Victim } from "./fault.ts";
import { kubectl } from "./kubectl.ts";
import { type Kind, type Named, nameOf, SCHEMAS, titleOf } from "./objects.ts";
import { withoutSecretsOf } from "./secrets.ts";
import { describeSubject, Subject } from "./subject.ts";

/** What each check is about, and what it must have read whole to be healthy. Other kinds only explain a fault. */
const TOPICS = {
  pods: { about: ["Pod"], reads: ["pods"] },
  workloads: { about: ["Deployment", "StatefulSet", "DaemonSet", "Job"], reads: [...WORKLOAD_KINDS, "pods"] },
  services: { about: ["Service"], reads: ["services", "pods"] },
  claims: { about: ["PersistentVolumeClaim"], reads: ["persistentvolumeclaims"] },
  ingresses: { about: ["Ingress"], reads: ["ingresses", "services"] },
  nodes: { about: ["Node", "ControlPlane"], reads: ["nodes"] },
} satisfies Record<string, { about: string[]; reads: Kind[] }>;
type Topic = keyof typeof TOPICS;
const ALL_TOPICS = Object.keys(TOPICS) as Topic[];
const Topic = z.enum(ALL_TOPICS);

export const commands = {
  /** Each fault that troubles the topic, under the object at the end of its chain. */
  async causes(call, of, context, namespace?: string) {
    const examination = await examineAll(call, { context, namespace });
    const topics =
      of === "anything" ? ALL_TOPICS.filter((topic) => topic !== "nodes" || !namespace) : [Topic.parse(of)];
    const faults = faultsOf(call, examination, topics);
    // One fault often fails several checks, and its details are worth reading once.
    const isToldHere = (fault: Fault) => topics.includes(ALL_TOPICS.find((topic) => concerns(fault, topic)) ?? "nodes");
    const lines = faults.flatMap((fault) =>
      isToldHere(fault) ? describeFault(fault) : unwellIn(fault, topics).map((victim) => describeEffect(victim, fault)),
    );
    return faults.some(isToldHere) ? [...lines, ...gapsIn(examination.snapshot)] : lines;
  },

  /** One line for each unwell object of the topic. */
  async unwell(call, of, context, namespace?: string) {
    const topic = Topic.parse(of);
    const examination = await (topic === "nodes" ? examineNodes : examineAll)(call, { context, namespace });
    return faultsOf(call, examination, [topic]).flatMap((fault) =>
      unwellIn(fault, [topic]).map((victim) => describeVictim(victim, fault)),
    );
  },

  async diagnose(call, subject, context, namespace, name) {
    const examination = await (subject === "node" ? examineNodes : examineAll)(call, { context, namespace });
    return describeSubject(examination, Subject.parse(subject), namespace, name);
  },

  async pod(call, context, namespace, name) {
    const json = await call.run(kubectl({ context }, "get", "pod", name, `--namespace=${namespace}`, "--output=json"));
    const pod = SCHEMAS.pods.parse(JSON.parse(json));
    return describePod(pod).map((line) => withoutSecretsOf(pod, line));
  },
} satisfies Record<string, BuiltIn>;

/** That there are none is an answer only if all that the topics need was read. */
function faultsOf(call: BuiltInCall, { snapshot, cluster, faults }: Examination, topics: Topic[]): Fault[] {
  const all = faults.filter((fault) => topics.some((topic) => concerns(fault, topic)));
  const found = all.filter(({ isLeftBehind }) => !isLeftBehind);
  for (const object of all.filter(({ isLeftBehind }) => isLeftBehind).flatMap(objectsOf)) call.setAside(nameOf(object));
  const gaps = gapsIn(
    snapshot,
    topics.flatMap((topic): Kind[] => TOPICS[topic].reads),
  );
  if (gaps.length > 0 && found.length === 0) throw new CouldNotSee(gaps.join(" "));
  for (const gap of [...gaps, ...(topics.includes("services") ? cluster.doubts.values() : [])]) call.sawOnlyPart(gap);
  return found;
}

function isAbout(topic: Topic, { kind }: Named): boolean {
  return TOPICS[topic].about.includes(kind);
}

function concerns(fault: Fault, topic: Topic): boolean {
  return objectsOf(fault).some((object) => isAbout(topic, object));
}

function unwellIn({ culprit, victims }: Fault, topics: Topic[]): Victim[] {
  const isListed = victims.some(({ object }) => titleOf(object) === titleOf(culprit));
  const all = isListed ? victims : [{ object: culprit, state: "at fault" }, ...victims];
  return all.filter(({ object }) => topics.some((topic) => isAbout(topic, object)));
}
