import type { Cluster } from "./cluster.ts";
import { type Cause, type Meaning, meaningOf, quoted, seen } from "./fault.ts";
import { amountOf, type Named, named, titleOf } from "./objects.ts";

const RAISE_QUOTA = "Raise the namespace's quota, or lower what its workloads ask for.";

// biome-ignore format: a table reads best with one row on each line
const REFUSALS: Meaning[] = [
  [/serviceaccount "([^"]{1,253})" not found/, "its service account $1 does not exist", "Create the ServiceAccount $1, or correct serviceAccountName."],
  [/failed quota: ([^:]{1,253}): must specify (.{1,150})/, "the ResourceQuota $1 demands that it specify $2", "Give each container the requests and limits that the quota counts."],
  [/((?:m(?:in|ax)imum \S{1,80} usage|\S{1,80} max limit to request ratio) per [^\]]{1,150})/, "it breaks the namespace's LimitRange: $1", "Bring its requests and limits within `kubectl get limitrange`, or widen the range."],
  [/violates PodSecurity (.{1,180})/, "it violates the namespace's PodSecurity level $1", "Change its securityContext as the message asks, or the namespace's pod-security label."],
  [/admission webhook "([^"]{1,253})" denied the request:? ?(.{0,150})/, "the admission webhook $1 denies them: $2", "Change the pod as the webhook asks, or change its policy."],
  [/failed calling webhook "([^"]{1,253})"/, "the admission webhook $1 cannot be reached", "Bring the webhook's server back, or remove its configuration."],
  [/ValidatingAdmissionPolicy '([^']{1,253})'/, "the ValidatingAdmissionPolicy $1 denies them", "Change the pod as the policy asks, or change the policy."],
  [/no PriorityClass with name (\S{1,253})/, "its PriorityClass $1 does not exist", "Create the class, or correct priorityClassName."],
  [/RuntimeClass "([^"]{1,253})" not found/, "its RuntimeClass $1 does not exist", "Create the class, or correct runtimeClassName."],
  [/because it is being terminated/, "its namespace is being deleted", "See what holds the namespace up, and make it again."],
];

/** Why the API server refuses a workload's pods, from the message that the controller passes on. */
export function causeOfRefusal(cluster: Cluster, workload: Named, message: string): Cause {
  const evidence = seen("FailedCreate", message);
  const [, quota, requested = "", used, limited] =
    message.match(/exceeded quota: ([^,]{1,253}), requested: (\S{1,500}), used: (\S{1,500}), limited: (\S{1,500})/) ??
    [];
  if (quota) {
    const resources = requested.split(",").map((pair) => pair.split("=")[0]);
    return {
      culprit: named("ResourceQuota", workload.metadata.namespace, quota),
      why: `is exceeded for ${resources.join(" and ")}, so ${titleOf(workload)} cannot create pods: requested ${requested}, used ${used}, limited to ${limited}`,
      next: RAISE_QUOTA,
      evidence,
    };
  }
  const meaning = meaningOf(message, REFUSALS);
  const [, service = "", namespace = ""] = message.match(/https:\/\/([\w-]{1,63})\.([\w-]{1,63})\.svc\b/) ?? [];
  const webhook = service ? cluster.find("services", namespace, service) : undefined;
  return {
    why: `cannot create pods: ${meaning?.why ?? quoted(message)}`,
    next: meaning?.next ?? "Correct what the API server objects to.",
    needs: webhook && [webhook],
    evidence,
  };
}

/** A quota that refuses a Service or a claim leaves no event, so all that shows is that it is used up. */
export function usedUpQuota(
  cluster: Cluster,
  namespace: string,
  resources: RegExp,
  missing: string,
): (Cause & { culprit: Named }) | undefined {
  for (const quota of cluster.list("resourcequotas").filter(({ metadata }) => metadata.namespace === namespace)) {
    const { hard, used } = quota.status;
    const full = Object.keys(hard).find((name) => resources.test(name) && amountOf(used[name]) >= amountOf(hard[name]));
    if (!full) continue;
    const why = `is used up for ${full} (${used[full]} of ${hard[full]}), so ${missing} cannot be created`;
    return { culprit: quota, why, next: RAISE_QUOTA };
  }
  return undefined;
}
