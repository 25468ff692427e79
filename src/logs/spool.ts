import { createWriteStream } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { catchSignals } from "../core/run/interruption.ts";

/** Saves a stream to a private file, so that it can be read more than once, and gives the path. */
export type Spool = (stream: Readable) => Promise<string>;

/** The files hold text that is not redacted yet, so they last only as long as `work`. `signal` ends a wait for input. */
export async function withSpool<Result>(
  work: (spool: Spool) => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  let folder: Promise<string> | undefined;
  let count = 0;
  try {
    return await work(async (stream) => {
      catchSignals();
      folder ??= mkdtemp(join(tmpdir(), "agent-reach-"));
      const path = join(await folder, `${++count}.log`);
      await pipeline(stream, createWriteStream(path, { mode: 0o600 }), { signal });
      return path;
    });
  } catch (error) {
    throw signal?.aborted ? signal.reason : error;
  } finally {
    if (folder) await rm(await folder, { recursive: true, force: true });
  }
}
