import { existsSync } from "node:fs";
import { chmod, mkdtemp, readdir, realpath, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { catchSignals } from "../../../core/run/interruption.ts";

export async function withTemporaryFolder<T>(use: (folder: string) => Promise<T>): Promise<T> {
  catchSignals();
  const folder = await realpath(await mkdtemp(join(tmpdir(), "agent-reach-fix-")));
  try {
    return await use(folder);
  } finally {
    await removeFolder(folder);
  }
}

export async function removeFolder(folder: string): Promise<void> {
  if (!existsSync(folder)) return;
  await makeWritable(folder);
  await rm(folder, { recursive: true, force: true });
}

/** Go's module cache is made of read-only folders, which nobody but root can empty. */
async function makeWritable(folder: string): Promise<void> {
  await chmod(folder, 0o700);
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await makeWritable(join(folder, entry.name));
  }
}
