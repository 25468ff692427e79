import { addressesOf, isWrong, networkErrorsIn, onePodEach, wrongAddressIn } from "./addresses.ts";
import { type Cluster, HOUR } from "./cluster.ts";
import { type Cause, type Fault, quoted, seen } from "./fault.ts";
import { conditionOf, isReady, type Pod, titleOf } from "./objects.ts";
import { LOGIN_REFUSED } from "./program-errors.ts";
import { changedVariablesOf } from "./rollout.ts";

const LAST_LINES = 30;
/** A login that is refused once or twice may be a user's, or a server's that was still starting. */
const REPEATED = 3;

/**
 * Pods that are ready, and yet log that they cannot do their work. A log is read only for a reason: an address that leads
 * nowhere, or variables that have just changed.
 */
export function readyPodFaults(cluster: Cluster): Fault[] {
  const rolledOut = new Set(
    cluster
      .list("deployments")
      .filter(({ metadata }) => Number(metadata.annotations["deployment.kubernetes.io/revision"]) > 1)
      .filter((deployment) => cluster.agoOf(conditionOf(deployment, "Progressing")?.lastUpdateTime ?? 0) < HOUR)
      .map(titleOf),
  );
  return onePodEach(cluster, cluster.list("pods").filter(isReady)).flatMap((pod) => {
    const owner = cluster.ownerOf(pod);
    const changed = rolledOut.has(titleOf(owner)) ? changedVariablesOf(cluster, pod) : [];
    const wrong = addressesOf(cluster, pod).filter(isWrong);
    const lines = pod.spec.containers
      .filter(({ name }) => changed.length > 0 || wrong.some(({ container }) => container === name))
      .map(({ name }) => cluster.logOf(pod, name, { isOptional: true }).lines);
    const [cause] = lines.flatMap((log) => wrongAddress(cluster, pod, log) ?? refusedLogin(changed, log) ?? []);
    return cause ? { culprit: owner, ...cause, victims: [{ object: pod, state: "Running, and logs errors" }] } : [];
  });
}

function wrongAddress(cluster: Cluster, pod: Pod, log: string[]): Cause | undefined {
  for (const line of networkErrorsIn(log)) {
    const cause = wrongAddressIn(cluster, pod, line);
    if (cause) return { ...cause, why: `cannot reach a service: ${cause.why}`, evidence: seen("Log", line) };
  }
  return undefined;
}

function refusedLogin(changed: string[], log: string[]): Cause | undefined {
  const variable = changed.find((name) => /USER|PASS|PWD|SECRET|TOKEN|AUTH|DSN|UR[LI]/i.test(name));
  const refusals = log.slice(-LAST_LINES).filter((line) => LOGIN_REFUSED.test(line));
  const line = refusals.at(-1);
  if (!variable || !line || refusals.length < REPEATED) return undefined;
  return {
    why: `has its login refused (wrong credentials) since its variable ${variable} changed: ${quoted(line)}`,
    next: `Correct the variable ${variable}, or roll back.`,
    evidence: seen("Log", line),
  };
}
