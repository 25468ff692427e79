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
  const rows = table.split("\n").flatMap((line) => (line.match(ROW)?.groups as Row | undefined) ?? []);
  if (rows.length === 0) throw new CouldNotSee("df listed no mount. It must be that of GNU coreutils.");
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
