import { stat } from "node:fs/promises";
import { UsageError } from "../../core/errors.ts";
import { judgePath } from "../../playbook/guard/paths.ts";
import type { McpSetting } from "./tool.ts";

/** The path of a log that the caller may read, judged as a playbook's path slot is. */
export async function allowedPath(path: string, { cwd, env, roots }: McpSetting): Promise<string> {
  if (path === "-") throw new UsageError("Standard input carries the protocol. Save the log in a file, and name that.");
  const slot = { type: "path", within: [".", ...roots], allow_secrets: false, allow_dash: false } as const;
  const judged = await judgePath(path, { ...slot, within: [...slot.within] }, { cwd, env });
  if ("fault" in judged) throw new UsageError(`The path ${judged.fault}. Other folders are allowed with --root.`);
  // Reading a pipe or a device would never end.
  const stats = await stat(judged.text).catch(() => undefined);
  if (stats && !stats.isFile() && !stats.isDirectory()) throw new UsageError(`${path} is not a file.`);
  return judged.text;
}
