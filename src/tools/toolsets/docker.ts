import type { BuiltIn } from "./built-in.ts";

export const commands = {
  /** docker passes on what the container wrote to stderr as its own stderr, where `expect` would not look. */
  async logs(call, container, lines) {
    const argv = ["docker", "logs", "--timestamps", `--tail=${lines}`, container];
    const merged = 'said=$("$@" 2>&1) || { printf "%s\\n" "$said" >&2; exit 1; }; printf "%s" "$said"';
    const log = await call.run(["sh", "-c", merged, "sh", ...argv]);
    return log === "" ? [] : [log];
  },
} satisfies Record<string, BuiltIn>;
