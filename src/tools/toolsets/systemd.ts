import type { BuiltIn } from "./built-in.ts";

export const commands = {
  /** journalctl exits with 0 for a unit that does not exist, and for one whose journal this user may not read. */
  async journal(call, unit, lines) {
    const log = await call.run([
      "journalctl",
      "--quiet",
      "--no-pager",
      "--output=short-iso",
      `--lines=${lines}`,
      `--unit=${unit}`,
    ]);
    if (log !== "") return [log.trimEnd()];
    call.sawOnlyPart(
      `The journal shows nothing of ${unit}. Check its name, and that this user is in the group systemd-journal.`,
    );
    return [];
  },
} satisfies Record<string, BuiltIn>;
