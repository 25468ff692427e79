import { z } from "zod";
import { CouldNotSee } from "../built-in.ts";
import { describeFault } from "./describe.ts";
import { objectsOf } from "./diagnose.ts";
import { type Examination, gapsIn } from "./examine.ts";
import { type Named, named, titleOf } from "./objects.ts";

/** What an alert may name: its kind, and the list that it is found in. A CronJob is known by its Jobs. */
const SUBJECTS = {
  pod: ["Pod", "pods"],
  deployment: ["Deployment", "deployments"],
  statefulset: ["StatefulSet", "statefulsets"],
  daemonset: ["DaemonSet", "daemonsets"],
  job: ["Job", "jobs"],
  cronjob: ["CronJob", "jobs"],
  ingress: ["Ingress", "ingresses"],
  persistentvolumeclaim: ["PersistentVolumeClaim", "persistentvolumeclaims"],
  service: ["Service", "services"],
  node: ["Node", "nodes"],
} as const;
export const Subject = z.enum(Object.keys(SUBJECTS) as (keyof typeof SUBJECTS)[]);

/** The faults that trouble one object. If there are none, a sentence that says what was seen. */
export function describeSubject(
  { snapshot, cluster, faults }: Examination,
  subject: z.infer<typeof Subject>,
  namespace: string,
  name: string,
): string[] {
  const [kind, listed] = SUBJECTS[subject];
  const title = titleOf(named(kind, kind === "Node" ? "" : namespace, name));
  const linesAbout = (isMeant: (object: Named) => boolean) =>
    faults.filter((fault) => objectsOf(fault).some(isMeant)).flatMap(describeFault);

  const own = linesAbout((object) =>
    kind === "CronJob"
      ? object.kind === "Job" && withoutLast(1, object.metadata.name) === name
      : titleOf(object) === title,
  );
  if (own.length > 0) return [...own, ...gapsIn(snapshot)];
  const gaps = gapsIn(snapshot, [listed]);
  if (gaps.length > 0) throw new CouldNotSee(gaps.join(" "));
  if (kind === "CronJob" || cluster.find(listed, kind === "Node" ? "" : namespace, name)) {
    return [`No fault was found in ${title}.`, ...gapsIn(snapshot)];
  }
  // By the time that an alert is sent, its pod has often been replaced by one that fails in the same way.
  const ofSuccessor = kind === "Pod" ? linesAbout((object) => madePod(object, name)) : [];
  return [...ofSuccessor, `${title} does not exist now.`];
}

/** A pod is named after its workload, with one more word, or for a Deployment two. */
function madePod({ kind, metadata }: Named, pod: string): boolean {
  if (kind === "Deployment") return withoutLast(2, pod) === metadata.name;
  return ["StatefulSet", "DaemonSet", "Job"].includes(kind) && withoutLast(1, pod) === metadata.name;
}

function withoutLast(words: number, name: string): string {
  return name.split("-").slice(0, -words).join("-");
}
