/** After a signal, the main thread must answer this often. */
const ANSWER_WITHIN_MS = 3000;

export interface Watchdog {
  /** For a signal that came before the thread was listening. */
  startCountdown(): void;
  /** The group is killed with us, until the returned function is called. */
  addProcessGroup(pid: number): () => void;
}

/**
 * Node gives signals to the main thread alone, and has no public way to hear them in another. So this uses the internal
 * module that the main thread uses. If a later Node drops it, the countdown still starts from the main thread.
 */
const THREAD = `
const { parentPort, workerData: { signals, deadlineMs, answerWithinMs } } = require("node:worker_threads");
const groups = new Set();
let isCounting = false;
let hasAnswered = false;

function kill(reason) {
  try { require("node:fs").writeSync(2, "agent-reach: killed after a signal, because " + reason + ".\\n"); } catch {}
  for (const pid of groups) try { process.kill(-pid, "SIGKILL"); } catch {}
  process.kill(process.pid, "SIGKILL");
}

function startCountdown() {
  if (isCounting) return;
  isCounting = true;
  setTimeout(kill, deadlineMs, "it did not stop within " + deadlineMs / 1000 + " s");
  parentPort.postMessage("ping");
  setInterval(() => {
    if (!hasAnswered) kill("it was too busy to stop");
    hasAnswered = false;
    parentPort.postMessage("ping");
  }, answerWithinMs);
}

parentPort.on("message", ({ type, pid }) => {
  if (type === "answer") hasAnswered = true;
  if (type === "signal") startCountdown();
  if (type === "add") groups.add(pid);
  if (type === "remove") groups.delete(pid);
});

try {
  const { startListeningIfSignal } = require("internal/process/signal");
  for (const name of signals) {
    startListeningIfSignal(name);
    process.once(name, () => {
      startCountdown();
      // npm and timeout pass on a signal that we get anyway, which is not a second one.
      setTimeout(() => process.once(name, () => kill("the signal came twice")), 500);
    });
  }
} catch {}
`;

/**
 * A handler for a signal runs only when the main thread is free, so by catching one we could become impossible to stop.
 * This thread hears the signal too. It kills the process if the main thread is stuck, the deadline passes, or the signal
 * comes again.
 */
export function startWatchdog(signals: NodeJS.Signals[], deadlineMs: number): Watchdog {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const workerData = { signals, deadlineMs, answerWithinMs: ANSWER_WITHIN_MS };
  const thread = new Worker(THREAD, { eval: true, workerData, env: {}, execArgv: ["--expose-internals"] });
  thread.on("message", () => thread.postMessage({ type: "answer" }));
  // A machine with no thread to spare still gets its run.
  thread.on("error", () => {});
  thread.unref();
  return {
    startCountdown: () => thread.postMessage({ type: "signal" }),
    addProcessGroup(pid) {
      thread.postMessage({ type: "add", pid });
      return () => thread.postMessage({ type: "remove", pid });
    },
  };
}
