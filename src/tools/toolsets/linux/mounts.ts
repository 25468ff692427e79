import { existsSync, realpathSync } from "node:fs";
import { readFile, statfs } from "node:fs/promises";
import { isInside } from "../../../core/places.ts";
import { someOf } from "../../../core/report/phrases.ts";
import { type BuiltInCall, CouldNotSee } from "../built-in.ts";

const COLUMNS = { space: "pcent,size,avail", inodes: "ipcent,itotal,iavail" };
const ROW = /^ *(?<percent>\S+) +(?<size>\S+) +(?<free>\S+) +(?<type>\S+) +(?<path>\/.*)$/;
/** Images are always full. */
const IMAGE_TYPES = /^(devtmpfs|efivarfs|squashfs|erofs|iso9660|udf|cramfs|fuse\.snapfuse)$/;
const STORAGE_WITH_NO_DEVICE = /^(nfs4?|cifs|ceph|zfs)$/;

type Row = Record<"percent" | "size" | "free" | "type" | "path", string>;

interface Mount {
  source: string;
  path: string;
  type: string;
}

/** Every mount that can fill up, fullest first. */
export async function mounts(call: BuiltInCall, of: string): Promise<string[]> {
  const what = of === "inodes" ? "inodes" : "space";
  const [table, mounted] = await Promise.all([
    call.run(["df", "-h", `--output=${COLUMNS[what]},fstype,target`]),
    call.shared("mounts", () => call.run(["cat", "/proc/self/mounts"])),
  ]);
  const listed = table.split("\n").flatMap((line) => (line.match(ROW)?.groups as Row | undefined) ?? []);
  if (listed.length === 0) throw new CouldNotSee("df listed no mount. It must be that of GNU coreutils.");
  const rows = await withStateFolder(listed, call.statePaths(), what);
  const missed = leftOutByDf(mounted, rows);
  if (missed.length > 0) call.sawOnlyPart(`This user cannot read ${someOf(missed, 3)}, so its use is not known.`);

  // The tiny mounts that carry settings are always full. Some file systems have no fixed number of inodes.
  const measured = rows.filter(({ size }) => what === "inodes" || !size.endsWith("K")).filter(canFillUp);
  const percentOf = ({ percent }: Row) => Number.parseInt(percent, 10) || 0;
  return measured
    .filter(({ percent, path }) => percent !== "-" || (what === "inodes" && path === "/"))
    .sort((a, b) => percentOf(b) - percentOf(a))
    .map((row) => `${row.path}: ${percentOf(row)}% of ${what} used, ${row.free} of ${row.size} free`);
}

/** In the sandbox, df sees an empty disk in the place of our state folder, which may be a mount of its own. */
async function withStateFolder(listed: Row[], statePaths: string[], what: keyof typeof COLUMNS): Promise<Row[]> {
  const hidden = statePaths.filter(existsSync).map((path) => realpathSync(path));
  if (hidden.length === 0) return listed;
  const isHidden = ({ path }: Pick<Row, "path">) => hidden.some((folder) => isInside(path, folder));
  const own = (await readFile("/proc/self/mounts", "utf8")).trim().split("\n").map(parseMount).filter(isHidden);
  const measured = own.map(async ({ path, type }): Promise<Row> => {
    const { blocks, bfree, bavail, bsize, files, ffree } = await statfs(path);
    const [size, used, free] =
      what === "inodes" ? [files, files - ffree, ffree] : [blocks * bsize, (blocks - bfree) * bsize, bavail * bsize];
    const percent = size === 0 ? "-" : `${Math.ceil((100 * used) / (used + free))}%`;
    return { path, type, percent, size: shortened(size), free: shortened(free) };
  });
  return [...listed.filter((row) => !isHidden(row)), ...(await Promise.all(measured))];
}

/** As `df -h` writes a number. */
function shortened(amount: number): string {
  const power = Math.floor(Math.log2(Math.max(amount, 1)) / 10);
  return `${Math.ceil(amount / 1024 ** power)}${" KMGTPE".charAt(power).trim()}`;
}

/** A container's overlay repeats the disk below it. */
function canFillUp({ type, path }: Omit<Mount, "source">): boolean {
  return (
    !IMAGE_TYPES.test(type) && !/^\/(dev|proc|sys)(\/|$)/.test(path) && (!type.includes("overlay") || path === "/")
  );
}

/** df says nothing of a mount that it may not read. It also lists a device only once, wherever else it is mounted. */
export function leftOutByDf(mounted: string, listed: Pick<Row, "path">[]): string[] {
  const all = mounted.trim().split("\n").map(parseMount);
  const paths = new Set(listed.map(({ path }) => path));
  const seen = new Set(all.filter(({ path }) => paths.has(path)).map(({ source }) => source));
  const isStorage = ({ source, type }: Mount) => source.startsWith("/dev/") || STORAGE_WITH_NO_DEVICE.test(type);
  const isCovered = ({ path }: Mount, at: number) =>
    all.slice(at + 1).some((later) => path.startsWith(`${later.path}/`));
  const missed = all.filter(
    (mount, at) => isStorage(mount) && canFillUp(mount) && !seen.has(mount.source) && !isCovered(mount, at),
  );
  return [...new Set(missed.map(({ path }) => path))];
}

/** The kernel writes a space as \040. */
function parseMount(line: string): Mount {
  const unescaped = line.replace(/\\([0-7]{3})| /g, (_, code) =>
    code ? String.fromCharCode(Number.parseInt(code, 8)) : "\0",
  );
  const [source = "", path = "", type = ""] = unescaped.split("\0");
  return { source, path, type };
}
