import { constants } from "node:os";
import { startWatchdog, type Watchdog } from "./watchdog.ts";

/** A run that is over by then never pays for the watchdog's thread, unless it has something to clean up. */
const CATCH_AFTER_MS = 1000;

interface Options {
  signals?: NodeJS.Signals[];
  /** How long the cleaning up may take. */
  deadlineMs?: number;
}

let startCatching: (() => Watchdog) | undefined;
let watchdog: Watchdog | undefined;

/**
 * Aborts on Ctrl-C or SIGTERM, so that children end and scratch files go before we do. Until `catchSignals` is called,
 * or a second has passed, a signal simply ends the process.
 */
export function interruption(options: Options = {}): AbortSignal {
  const { signals = ["SIGINT", "SIGTERM", "SIGHUP"], deadlineMs = 10_000 } = options;
  const controller = new AbortController();
  startCatching = () => {
    const started = startWatchdog(signals, deadlineMs);
    for (const name of signals) {
      process.once(name, () => {
        started.startCountdown();
        controller.abort(new Interrupted(128 + constants.signals[name]));
      });
    }
    return started;
  };
  setTimeout(catchSignals, CATCH_AFTER_MS).unref();
  return controller.signal;
}

/** Call it before making anything that must be cleaned up. It does nothing in a process with no `interruption`. */
export function catchSignals(): Watchdog | undefined {
  watchdog ??= startCatching?.();
  return watchdog;
}

export class Interrupted extends Error {
  readonly exitCode: number;

  constructor(exitCode: number) {
    super("Interrupted.");
    this.exitCode = exitCode;
  }
}
