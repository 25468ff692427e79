import { type BuiltIn, type BuiltInCall, CouldNotSee } from "../built-in.ts";
import { mounts } from "./mounts.ts";

export const commands = {
  mounts,

  async memory_used(call) {
    const figures = await call.run(["cat", "/proc/meminfo"]);
    const all = numberIn(figures, /^MemTotal: +(\d+)/m, "/proc/meminfo has no MemTotal.");
    const available = numberIn(figures, /^MemAvailable: +(\d+)/m, "/proc/meminfo has no MemAvailable.");
    return [(100 - (100 * available) / all).toFixed(0)];
  },

  async load(call) {
    const figures = await call.run(["cat", "/proc/loadavg", "/proc/stat"]);
    const processors = figures.match(/^cpu\d/gm)?.length;
    if (!processors) throw new CouldNotSee("/proc/stat lists no processor.");
    return [(numberIn(figures, /^\S+ ([\d.]+)/, "/proc/loadavg has no figures.") / processors).toFixed(2)];
  },

  /** Where /proc is mounted with hidepid, pgrep counts only this user's processes and says nothing of the rest. */
  async process_count(call, name) {
    const [total, isHidden] = await Promise.all([call.run(["pgrep", "-c", "-x", "--", name]), hidesProcesses(call)]);
    if (isHidden)
      call.sawOnlyPart("/proc hides other users' processes. Add this user to the group of its gid= option.");
    return [total.trim()];
  },
} satisfies Record<string, BuiltIn>;

/** Process 1 always exists, and is root's. */
async function hidesProcesses(call: BuiltInCall): Promise<boolean> {
  return (await call.shared("process 1", () => call.run(["cat", "/proc/1/stat"]))) === "";
}

function numberIn(text: string, pattern: RegExp, otherwise: string): number {
  const found = text.match(pattern)?.[1];
  if (found === undefined) throw new CouldNotSee(otherwise);
  return Number(found);
}
