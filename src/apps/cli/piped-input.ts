import { once } from "node:events";
import { fstatSync } from "node:fs";

const PIPE_NOTICE_MS = 3000;
const SOCKET_WAIT_MS = 500;

/**
 * Whether standard input holds anything. A shell's `|` is a pipe, and we wait for it however slow its writer is.
 * Programs that spawn us mostly leave a socket open and never write to it, so that wait is short.
 */
export async function hasPipedInput(onLongWait: () => void): Promise<boolean> {
  const stats = fstatSync(0);
  if (!stats.isFIFO() && !stats.isSocket()) return stats.isFile() && stats.size > 0;
  const signal = stats.isSocket() ? AbortSignal.timeout(SOCKET_WAIT_MS) : undefined;
  const notice = setTimeout(onLongWait, PIPE_NOTICE_MS);
  await once(process.stdin, "readable", { signal }).catch(() => {});
  clearTimeout(notice);
  if (process.stdin.readableLength > 0) return true;
  process.stdin.destroy();
  return false;
}
