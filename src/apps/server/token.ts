import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, link, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { messageOf, UsageError } from "../../core/errors.ts";
import { stateFolder, TOKEN_FILE } from "../../core/state-folder.ts";

const OWNER_ONLY = 0o600;
const FITS_A_HEADER = /^[\x21-\x7e]+$/;

export interface ServerToken {
  token: string;
  /** Where it is kept, unless it came from the environment. */
  file?: string;
}

/** AGENT_REACH_TOKEN, or else a token that we make once and keep in the state folder. */
export async function serverToken(env: NodeJS.ProcessEnv): Promise<ServerToken> {
  const given = env.AGENT_REACH_TOKEN?.trim();
  if (given) {
    if (FITS_A_HEADER.test(given)) return { token: given };
    throw new UsageError("AGENT_REACH_TOKEN travels in a header, so it may hold only ASCII characters and no spaces.");
  }
  const file = join(stateFolder(env), TOKEN_FILE);
  const token = await readOrCreate(file).catch((error) => {
    throw new UsageError(
      `The server's token cannot be kept in ${file} (${messageOf(error)}). ` +
        "Set AGENT_REACH_TOKEN, or set AGENT_REACH_STATE_DIR to a folder of your own.",
    );
  });
  if (FITS_A_HEADER.test(token)) return { token, file };
  throw new UsageError(`${file} does not hold a token: one word of ASCII characters. Delete it to get a new one.`);
}

export function pingToken(env: NodeJS.ProcessEnv, serverToken: string): string | undefined {
  const given = env.AGENT_REACH_PING_TOKEN?.trim();
  if (!given) return undefined;
  if (given === serverToken)
    throw new UsageError("AGENT_REACH_PING_TOKEN is the server's own token, which opens everything. Make another.");
  if (FITS_A_HEADER.test(given)) return given;
  throw new UsageError(
    "AGENT_REACH_PING_TOKEN travels in a header, so it may hold only ASCII characters and no spaces.",
  );
}

async function readOrCreate(file: string): Promise<string> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  // A link appears whole and replaces nothing, so servers that start together end up with the same token.
  const draft = `${file}.${randomBytes(8).toString("hex")}`;
  try {
    await writeFile(draft, `${randomBytes(32).toString("hex")}\n`, { mode: OWNER_ONLY, flag: "wx" });
    await link(draft, file);
  } catch (error) {
    if (!existsSync(file)) throw error;
  } finally {
    await rm(draft, { force: true });
  }
  // A backup may have restored it with a wider mode.
  await chmod(file, OWNER_ONLY);
  return (await readFile(file, "utf8")).trim();
}
