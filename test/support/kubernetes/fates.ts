// What becomes of a pod once it has a node: its containers' state, the kubelet's events and the log. The reasons and the
// frames of the messages are those of kubelet 1.34. What a runtime or a program says inside a frame is the caller's.

export const ago = (seconds) => new Date(Date.now() - seconds * 1000).toISOString().replace(/\.\d+/, "");

const running = (seconds) => ({ running: { startedAt: ago(seconds) } });
const ended = (reason, exitCode, ranSeconds, message?) => ({
  terminated: { reason, exitCode, message, startedAt: ago(20 + ranSeconds), finishedAt: ago(20) },
});

export const runs = (log = "") => ({ phase: "Running", ready: true, state: running(600), log });
export const starts = () => ({ phase: "Pending", state: { waiting: { reason: "ContainerCreating" } }, seconds: 0 });
export const succeeds = () => ({ phase: "Succeeded", state: ended("Completed", 0, 5) });
export const fails = (log) => ({ phase: "Failed", state: ended("Error", 1, 5), log });

export const crashes = (log, { reason = "Error", exitCode = 1, ranSeconds = 2, message = undefined } = {}) => ({
  phase: "Running",
  state: { waiting: { reason: "CrashLoopBackOff", message: "back-off 2m40s restarting failed container=app" } },
  lastState: ended(reason, exitCode, ranSeconds, message),
  restartCount: 5,
  events: [["BackOff", "Back-off restarting failed container app"]],
  log,
});
export const runsOutOfMemory = () => crashes("", { reason: "OOMKilled", exitCode: 137 });
export const cannotStart = (message) => crashes("", { reason: "StartError", exitCode: 128, message });

export const failsReadiness = (output, log = "") => ({
  ...runs(log),
  ready: false,
  events: [["Unhealthy", `Readiness probe failed: ${output}`]],
});
export const failsLiveness = (output, { log = "", ranSeconds = 30 } = {}) => ({
  ...crashes(log, { exitCode: 137, ranSeconds }),
  events: [
    ["Unhealthy", `Liveness probe failed: ${output}`],
    ["Killing", "Container app failed liveness probe, will be restarted"],
  ],
});

export const waits = (reason, message?, events = []) => ({
  phase: "Pending",
  state: { waiting: { reason, message } },
  events,
});
export const cannotPull = (image, error) =>
  waits("ImagePullBackOff", `Back-off pulling image "${image}"`, [
    ["Failed", `Failed to pull image "${image}": failed to pull and unpack image "${image}": ${error}`],
    ["Failed", "Error: ErrImagePull"],
  ]);
export const cannotMount = (volume, error) =>
  waits("ContainerCreating", undefined, [
    ["FailedMount", `MountVolume.SetUp failed for volume "${volume}" : ${error}`],
  ]);
export const hasNoSandbox = (error) =>
  waits("ContainerCreating", undefined, [
    ["FailedCreatePodSandBox", `Failed to create pod sandbox: rpc error: code = Unknown desc = ${error}`],
  ]);

export const isEvicted = (secondsAgo, message = "The node was low on resource: memory. ") => ({
  phase: "Failed",
  reason: "Evicted",
  message,
  seconds: secondsAgo,
});

/** The status that the kubelet would post. The fate is that of the container `app`, and any other runs. */
export function statusOf(pod, { phase, reason, message, seconds = 600, ...own }) {
  const containerStatuses = pod.spec.containers.map(({ name, image }) => {
    const { ready = false, restartCount = 0, state, lastState } = name === "app" ? own : runs();
    return { name, image, imageID: "", ready, restartCount, state, lastState };
  });
  const status = containerStatuses.every(({ ready }) => ready) ? "True" : "False";
  const conditions = [
    { type: "PodScheduled", status: "True" },
    { type: "ContainersReady", status },
    { type: "Ready", status },
  ].map((condition) => ({ ...condition, lastTransitionTime: ago(seconds) }));
  const common = { phase, reason, message, startTime: ago(seconds), conditions, podIP: "10.244.0.7" };
  return own.state ? { ...common, containerStatuses } : common;
}
