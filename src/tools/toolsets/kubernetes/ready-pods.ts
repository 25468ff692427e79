import { addressesOf, changedAddressIn, isWrong, mayBeAddress, onePodEach, wrongAddressIn } from "./addresses.ts";
import type { Cluster } from "./cluster.ts";
import { type Cause, type Fault, quoted, seen } from "./fault.ts";
import { isReady, type Pod } from "./objects.ts";
import { LOGIN_REFUSED, networkErrorsIn, TELEMETRY } from "./program-errors.ts";
import { changedVariablesOf, rolloutBefore } from "./rollout.ts";

const LAST_LINES = 30;
/** What fails once or twice may be a user's login, or a server that was restarting. */
const REPEATED = 3;
const CREDENTIAL = /USER|PASS|PWD|SECRET|TOKEN|AUTH|DSN|UR[LI]/i;

/**
 * Pods that are ready, and yet log that they cannot do their work. A log is read only for a reason: an address that leads
 * nowhere, or an address or login that the last rollout changed. If that reason expired, the fault would seem to recover.
 */
export function readyPodFaults(cluster: Cluster): Fault[] {
  return onePodEach(cluster, cluster.list("pods").filter(isReady)).flatMap((pod) => {
    const owner = cluster.ownerOf(pod);
    const deployment =
      owner.kind === "Deployment"
        ? cluster.find("deployments", owner.metadata.namespace, owner.metadata.name)
        : undefined;
    const isRevised = Number(deployment?.metadata.annotations["deployment.kubernetes.io/revision"]) > 1;
    const changed = isRevised ? changedVariablesOf(cluster, pod).filter((name) => isForConnecting(pod, name)) : [];
    const wrong = addressesOf(cluster, pod).filter((address) => isWrong(address) && !TELEMETRY.test(address.host));
    const lines = pod.spec.containers
      .filter(({ name }) => changed.length > 0 || wrong.some(({ container }) => container === name))
      .map(({ name }) => cluster.logOf(pod, name, { isOptional: true }).lines);
    const [cause] = lines.flatMap((log) => wrongAddress(cluster, pod, log) ?? refusedLogin(changed, log) ?? []);
    return cause ? { culprit: owner, ...cause, victims: [{ object: pod, state: "Running, and logs errors" }] } : [];
  });
}

/** Other variables, such as a version, change with every rollout. */
function isForConnecting({ spec }: Pod, variable: string): boolean {
  const value = spec.containers.flatMap(({ env }) => env).find(({ name }) => name === variable)?.value ?? "";
  return CREDENTIAL.test(variable) || mayBeAddress(variable, value);
}

function wrongAddress(cluster: Cluster, pod: Pod, log: string[]): Cause | undefined {
  const errors = networkErrorsIn(log).filter((line) => !TELEMETRY.test(line));
  // Just after a rollout, one failure to reach its new address is enough.
  const isTelling = errors.length >= REPEATED || (errors.length > 0 && rolloutBefore(cluster, cluster.ownerOf(pod)));
  for (const line of errors) {
    const cause = wrongAddressIn(cluster, pod, line) ?? (isTelling && changedAddressIn(cluster, pod, line));
    if (cause) return { ...cause, why: `cannot reach a service: ${cause.why}`, evidence: seen("Log", line) };
  }
  return undefined;
}

function refusedLogin(changed: string[], log: string[]): Cause | undefined {
  const variable = changed.find((name) => CREDENTIAL.test(name));
  const refusals = log.slice(-LAST_LINES).filter((line) => LOGIN_REFUSED.test(line));
  const line = refusals.at(-1);
  if (!variable || !line || refusals.length < REPEATED) return undefined;
  return {
    why: `has its login refused (wrong credentials), and its last rollout changed the variable ${variable}: ${quoted(line)}`,
    next: `Correct the variable ${variable}, or roll back.`,
    evidence: seen("Log", line),
  };
}
