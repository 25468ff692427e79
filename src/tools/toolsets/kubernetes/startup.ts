import { MINUTE, SECOND, timeOf } from "./clock.ts";
import type { Cluster } from "./cluster.ts";
import { type Cause, type Meaning, meaningOf, quoted, seen } from "./fault.ts";
import { amountOf, type Container, containersOf, type Pod } from "./objects.ts";

// The patterns are the words of the kubelet, containerd, CRI-O, Docker and runc.

const CHECK_NAME = "Correct the image's name or tag, or push the image.";
const CHECK_CREDENTIALS = "Give the pod an imagePullSecret that may read this image.";

// biome-ignore format: a table reads best with one row on each line
const PULLS: Meaning[] = [
  [/InvalidImageName|invalid reference format/, "its name is not a valid image reference", "Correct the image's name."],
  [/ErrImageNeverPull/, "it is not on the node, and imagePullPolicy is Never", "Change imagePullPolicy, or load the image onto the node."],
  [/no such host|server misbehaving|name resolution|lookup \S{1,253} on /, "the name of its registry does not resolve in DNS", "Correct the registry's host in the image's name, or the node's DNS."],
  [/x509:|tls: |HTTP response to HTTPS client/, "the node does not trust its registry's TLS", "Mend the registry's certificate, or have the runtime trust it."],
  [/toomanyrequests|Too Many Requests|rate limit|pull QPS exceeded/i, "its registry limits the rate of pulls", "Pull with an account, or through a mirror."],
  [/no match for platform|no matching manifest/, "it is not built for the node's platform", "Build the image for the node's architecture."],
  [/no space left on device/, "the node's disk is full", "Free the node's disk, or enlarge it."],
  [/i\/o timeout|connection refused|no route to host|unreachable|deadline exceeded|Client\.Timeout|handshake timeout|connection reset/, "its registry cannot be reached over the network", "Check the registry, and the node's route and proxy to it."],
  [/repository does not exist or may require/, "its registry denies access: either the repository's name is wrong, or it needs credentials", "Check the image's name. If the repository is private, give the pod an imagePullSecret."],
  [/unauthorized|forbidden|authentication required|no basic auth|failed to authorize|authorization failed|denied/i, "its registry refuses the credentials (unauthorized)", CHECK_CREDENTIALS],
  [/not ?found|manifest unknown|name unknown/i, "its registry has no image of that name and tag (not found)", CHECK_NAME],
];

const CREATE_IT = "Create it, or correct the name in the pod.";
const ADD_KEY = "Add the key, or correct its name in the pod.";

// biome-ignore format: a table reads best with one row on each line
const STARTS: Meaning[] = [
  [/\bsecrets? "([^"]{1,253})" not found/, "the Secret $1 does not exist", CREATE_IT],
  [/\bconfigmaps? "([^"]{1,253})" not found/, "the ConfigMap $1 does not exist", CREATE_IT],
  [/couldn't find key (\S{1,253}) in (\w{1,20} \S{1,320})/, "the $2 has no key $1", ADD_KEY],
  [/non-existent (config|secret) key: (\S{1,253})/, "the $1 key $2 does not exist", ADD_KEY],
  [/runAsNonRoot|non-root policy/, "it has runAsNonRoot, and its user is root or not a number", "Set runAsUser to a user other than 0."],
  [/executable file not found|exec: "[^"]{1,300}": (?:stat |no such file)/, "its command does not exist in the image", "Correct the container's command."],
  [/exec: "[^"]{1,300}": permission denied/, "its command may not be executed (permission denied)", "Make the file executable in the image."],
  [/PostStartHook/, "its postStart hook fails", "Correct the hook, or remove it."],
  [/hostPath type check failed: (.{1,200})/, "the hostPath $1", "Create the path on the node, or correct it."],
  [/Multi-Attach error/, "the volume is still attached to another node (Multi-Attach)", "End the pod that holds it. A Deployment with a ReadWriteOnce volume needs the strategy Recreate."],
  [/driver name (\S{1,253}) not found/, "the CSI driver $1 does not run on its node", "Check the driver's pod on that node."],
  [/no IP addresses available|failed to (?:allocate for range|assign an IP)/, "the network plugin has no IP address left", "Enlarge the pod network's range, or free leaked addresses."],
  [/no runtime for "([^"]{1,253})"/, "its node has no runtime handler $1", "Correct runtimeClassName, or install the runtime."],
  [/failed to (?:setup|set up) (?:pod )?network|network is not ready|networkPlugin cni failed/, "the network plugin (CNI) fails", "Check the network plugin's pod on its node."],
  [/containerd\.sock|crio\.sock|Docker daemon/, "the container runtime of its node does not answer", "Check containerd or CRI-O on that node."],
];

const TOO_LITTLE_MEMORY =
  /OOM-killed|memory limit too low|unable to set memory limit|minimum memory limit|memory limit \d{1,20} too low|cannot allocate memory/i;
/** The kernel kills runc's child, and an older runc reports only that the child went silent. */
const DIED_SILENTLY = /init-p: |child's pid from pipe|procReady not received|signal: killed|failed to write "\d{1,20}"/;
const TINY_MEMORY = /^(?:\d{1,7}|\d{1,4}(?:k|Ki)|1?\dMi?|\d{1,12}m)$/;
/** runc itself needs about this much. */
const RUNC_BYTES = 6 * 2 ** 20;
const RAISE_LIMIT = "Raise the limit, and check its unit: 128Mi is mebibytes, 128m is a fraction of a byte.";

const STAGES: Record<string, string> = {
  FailedMount: "cannot mount a volume",
  FailedAttachVolume: "cannot attach a volume",
  FailedMapVolume: "cannot map a volume",
  FailedCreatePodSandBox: "cannot create its pod sandbox",
  FailedCreatePodContainer: "cannot create its pod sandbox",
  NetworkNotReady: "cannot create its pod sandbox",
};
/** A first try at a mount or a sandbox often fails, and the next one works. */
const RETRYING_MS = 30 * SECOND;
const CREATING_MS = 5 * MINUTE;
const PULLING_MS = 15 * MINUTE;

export function causeOfPull(
  cluster: Cluster,
  pod: Pod,
  { image }: Container,
  waiting: { reason: string; message: string },
): Cause {
  const events = cluster.eventsOf(pod);
  // While it backs off, an older kubelet keeps the reason only in an event. Any replica's event will do.
  const messages = [pod, ...cluster.podsOf(cluster.ownerOf(pod)).slice(0, 10)]
    .flatMap((replica) => cluster.eventsOf(replica))
    .filter(({ reason, message }) => reason === "Failed" && message.includes(image))
    .map(({ message }) => message);
  const explained = [`${waiting.reason}: ${waiting.message}`, ...messages]
    .map((message) => ({ message, meaning: meaningOf(message.replaceAll(image, ""), PULLS) }))
    .find(({ meaning }) => meaning);
  const secrets = pod.spec.imagePullSecrets.map(({ name }) => name).join(", ");
  const isSecretMissing = events.some(({ reason }) => reason === "FailedToRetrieveImagePullSecret");
  const secretState = isSecretMissing ? "does not exist" : "is not accepted";
  const credentials = secrets ? `. Its imagePullSecret ${secrets} ${secretState}` : ". It has no imagePullSecret";
  const {
    why = `no event says why (${waiting.reason})`,
    next = "Check that the tag exists, and that the pod's pull secret may read it.",
  } = explained?.meaning ?? {};
  return {
    why: `cannot pull the image ${image}: ${why}${why.includes("credentials") ? credentials : ""}`,
    next,
    evidence: seen("Kubelet", explained?.message ?? messages[0] ?? waiting.message),
  };
}

/** For a container that the kubelet or the runtime could not create or start. */
export function causeOfStart(container: Container, reason: string, message: string): Cause {
  const cause = tooLittleMemory([container], message) ?? meaningOf(`${reason}: ${message}`, STARTS);
  return {
    why: `cannot start its container ${container.name}: ${cause?.why ?? quoted(message || reason)}`,
    next: cause?.next ?? (message ? "Correct what the container runtime objects to." : undefined),
    evidence: seen(reason, message),
  };
}

/** For a pod that has a node, and no container yet. Nothing, while that is usual. */
export function causeOfCreating(cluster: Cluster, pod: Pod, age: number): Cause | undefined {
  const events = cluster.eventsOf(pod);
  const pulling = events.find(({ reason }) => reason === "Pulling");
  // The kubelet pulls only once the volumes and the sandbox are there, so earlier warnings are over.
  const warnings = events.filter(
    (event) => Object.hasOwn(STAGES, event.reason) && (!pulling || timeOf(event) > timeOf(pulling)),
  );
  const warning = warnings.find(({ message }) => !message.startsWith("Unable to attach or mount")) ?? warnings[0];
  if (!warning) {
    const limits = limitsOf(containersOf(pod));
    if (events.length === 0 && age > RETRYING_MS && limits.some((limit) => amountOf(limit) < RUNC_BYTES)) {
      return {
        why: `has not started, and its memory limit of ${limits.join(" + ")} is too small to start in`,
        next: RAISE_LIMIT,
      };
    }
    if (age < (pulling ? PULLING_MS : CREATING_MS)) return undefined;
    if (pulling) return { why: "is still pulling its image", evidence: seen("Pulling", pulling.message) };
    return { why: `has not been started by the kubelet of ${pod.spec.nodeName}` };
  }
  const { reason, message, count } = warning;
  const ofMemory = reason.startsWith("FailedCreatePod") ? tooLittleMemory(containersOf(pod), message) : undefined;
  const isLasting = ofMemory || count > 2 || /not found|non-existent/.test(message);
  const isDetaching = message.includes("Multi-Attach") && age < 2 * MINUTE;
  if (isDetaching || (age < RETRYING_MS && !isLasting)) return undefined;
  const cause = ofMemory ?? meaningOf(message, STARTS);
  const [, volume] = message.match(/for volume "([^"]{1,253})"/) ?? [];
  const isOfNode = /network plugin|container runtime/.test(cause?.why ?? "");
  return {
    why: `${STAGES[reason]}${volume ? ` (${volume})` : ""}: ${cause?.why ?? quoted(message)}`,
    next: cause?.next ?? "Correct what the kubelet objects to.",
    needs: isOfNode ? networkPodsOn(cluster, pod.spec.nodeName) : [],
    evidence: seen(reason, message),
  };
}

function networkPodsOn(cluster: Cluster, node: string): Pod[] {
  return cluster
    .podsOn(node)
    .filter(({ metadata }) => /calico-node|cilium|flannel|weave|aws-node|cni/.test(metadata.name));
}

function limitsOf(containers: Container[]): string[] {
  return containers.flatMap(({ resources }) => resources.limits.memory ?? []);
}

function tooLittleMemory(containers: Container[], message: string): Cause | undefined {
  const limits = limitsOf(containers);
  const isTiny = limits.some((limit) => TINY_MEMORY.test(limit));
  if (!TOO_LITTLE_MEMORY.test(message) && !(isTiny && DIED_SILENTLY.test(message))) return undefined;
  return {
    why: `its memory limit of ${limits.join(" + ") || "none"} is too small to start in (OOM-killed)`,
    next: RAISE_LIMIT,
  };
}
