import { createReadStream } from "node:fs";
import { type FileHandle, open, stat } from "node:fs/promises";
import { pipeline, type Readable } from "node:stream";
import { encodingOf } from "../core/decode.ts";
import { messageOf, UsageError } from "../core/errors.ts";
import type { Redact } from "../core/evidence/redact.ts";
import type { Source } from "../core/evidence/source.ts";
import { logSource } from "./lines.ts";
import type { Spool } from "./spool.ts";

const CHUNK_BYTES = 128 * 1024;
const GZIP_MAGIC = 0x1f8b;
const ZIP_MAGIC = 0x504b0304;

interface LogFile {
  path: string;
  name: string;
  url?: string;
  redact: Redact;
}

/** A plain or gzipped log, as cleaned and redacted lines. Each read streams the file again. */
export async function openLog({ path, name, url, redact }: LogFile): Promise<Source> {
  const gzipped = (await magicOf(path, name)) >>> 16 === GZIP_MAGIC;
  async function* text(): AsyncIterable<string> {
    try {
      let decoder: InstanceType<typeof TextDecoder> | undefined;
      for await (const bytes of await bytesOf(path, gzipped)) {
        decoder ??= new TextDecoder(encodingOf(bytes));
        yield decoder.decode(bytes, { stream: true });
      }
    } catch (error) {
      throw unreadable(name, error);
    }
  }
  await requireText(name, text());
  return { ...logSource(name, text, redact), url };
}

/** A log named on the command line: a file, a run's log archive, a pipe, or `-` for standard input. */
export async function openLogArgument(argument: string, spool: Spool, redact: Redact): Promise<Source> {
  const { path, name } = await fileOf(argument, spool);
  if ((await magicOf(path, name)) !== ZIP_MAGIC) return openLog({ path, name, redact });
  const { unpackLogArchive } = await import("./archive.ts");
  return openLog({ ...(await unpackLogArchive(path, name, spool)), redact });
}

async function fileOf(argument: string, spool: Spool) {
  if (argument === "-") {
    if (process.stdin.isTTY) throw new UsageError("Nothing is piped to standard input. Pipe a log in, or name a file.");
    return { path: await spool(process.stdin), name: "standard input" };
  }
  const stats = await stat(argument).catch(() => undefined);
  const readsOnce = stats?.isFIFO() || stats?.isSocket();
  return { path: readsOnce ? await spool(createReadStream(argument)) : argument, name: argument };
}

/** The file's first four bytes. */
async function magicOf(path: string, name: string): Promise<number> {
  let file: FileHandle | undefined;
  try {
    file = await open(path);
    return (await file.read(Buffer.alloc(4), 0, 4, 0)).buffer.readUInt32BE();
  } catch (error) {
    throw unreadable(name, error);
  } finally {
    await file?.close();
  }
}

async function bytesOf(path: string, gzipped: boolean): Promise<Readable> {
  const gunzip = gzipped && (await import("node:zlib")).createGunzip({ chunkSize: CHUNK_BYTES });
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  // An error reaches the reader through the last stream, so the callback has nothing to do.
  return gunzip ? pipeline(file, gunzip, () => {}) : file;
}

async function requireText(name: string, chunks: AsyncIterable<string>): Promise<void> {
  for await (const chunk of chunks) {
    if (isBinary(chunk.slice(0, 8192))) {
      throw new UsageError(`${name} is binary, not a text log. Give UTF-8, or UTF-16 with a BOM, plain or gzipped.`);
    }
    if (/\S/.test(chunk)) return;
  }
  throw new UsageError(`${name} is empty. Give the log of a failed build.`);
}

/** Real logs hold a stray NUL, and text in an old encoding holds none. */
function isBinary(sample: string): boolean {
  const share = (char: string) => (sample.split(char).length - 1) / sample.length;
  return share("\0") > 0.02 || (share("\0") > 0 && share("\ufffd") > 0.1);
}

function unreadable(name: string, error: unknown): UsageError {
  const { code } = error as NodeJS.ErrnoException;
  if (code === "ENOENT") return new UsageError(`${name} does not exist. Check the path.`);
  if (code === "EISDIR") return new UsageError(`${name} is a folder. Name one log file in it.`);
  if (code?.startsWith("Z_")) return new UsageError(`${name} is a damaged gzip file. Download it again.`);
  return new UsageError(`Cannot read ${name}: ${messageOf(error)}`);
}
