import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { homeOf, isInside, type Place, statePaths } from "../../core/places.ts";
import { findProgram, searchPath } from "../programs.ts";

/** What a sandboxed process sees of the file system. Paths are absolute; those that do not exist are skipped. */
export interface View extends Place {
  /** Mounted read-only, as `cwd` is. */
  reads?: string[];
  /** Mounted writable. */
  writes?: string[];
  /** Folders and files that look empty, even inside a mount. The state folder always does. */
  hidden?: string[];
  /** A writable folder that becomes HOME. Without it the home is empty. */
  home?: string;
  /** Shows the whole file system, apart from the folders that start empty. */
  host?: boolean;
}

/** Where two mounts have one path, the later kind wins. */
const KINDS = ["empty", "read", "write", "hidden"] as const;

interface Mount {
  kind: (typeof KINDS)[number];
  path: string;
}

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store", "/opt/hostedtoolcache"];
/** The parts of /etc that programs need in order to start, and to find names and trust certificates. */
const ETC =
  /^(alternatives|ca-certificates|crypto-policies|(gai|host|nsswitch|resolv)\.conf|group|hostname|hosts|java.*|ld\.so\.cache|localtime|machine-id|maven|os-release|passwd|perl|php|protocols|python.*|services|timezone)$/;
const TRUST = [
  "/etc/ssl/certs",
  "/etc/ssl/cert.pem",
  "/etc/ssl/openssl.cnf",
  "/etc/pki/ca-trust",
  "/etc/pki/tls/certs",
];
/** A read-only mount still lets a process talk to a Unix socket, and these are where sockets live. */
const EMPTY = ["/run", "/tmp", "/var/tmp"];

/** Those of some paths that a program would not find in the sandbox. */
export function hiddenAmong(paths: string[], program: string, view: View): string[] {
  if (paths.length === 0) return [];
  const { mounts } = planMounts(program, view);
  return paths.filter((path) => {
    const real = existsSync(path) ? realpathSync.native(path) : path;
    // The sandbox has a /tmp and a home of its own, which a script may want for its scratch files.
    const isOwn = /^\/(proc|dev)(\/|$)/.test(real) || mounts.some((mount) => mount.path === real);
    const isAllowed = view.reads?.some((allowed) => !existsSync(allowed) && isInside(path, allowed));
    return !isOwn && !isAllowed && !isShown(mountOver(real, mounts)?.kind);
  });
}

/** Mounts go from the root down, so the most specific one decides. `named` are their paths before links are resolved. */
function planMounts(program: string, view: View): { mounts: Mount[]; named: string[] } {
  const { cwd, env, reads = [], writes = [], hidden = [], home, host } = view;
  const wanted = [cwd, ...reads, ...(host ? ["/"] : systemPaths()), "/etc/resolv.conf", ...toolPaths(program, view)];
  const writable = mountsOf("write", home ? [...writes, home] : writes);
  // The working folder, or a program's own, may lie in a writable one, and must not turn read-only.
  const shown = [...mountsOf("read", wanted).filter(({ path }) => !mountOver(path, writable)), ...writable];
  const covers = [
    ...mountsOf("empty", [...EMPTY, homeOf(env)]).filter(({ path }) => path !== "/"),
    ...mountsOf("hidden", [...hidden, ...statePaths(view)]),
  ];
  const mounts = withoutRepeats([...shown, ...covers].sort(fromTheRootDown));
  return { mounts, named: [...wanted, ...writes] };
}

/** Bubblewrap's arguments for a view. */
export function mountArguments(program: string, view: View): string[] {
  const { mounts, named } = planMounts(program, view);
  const links = linksTo(named, mounts);
  const root = mounts.filter(({ path }) => path === "/");
  const below = mounts.filter(({ path }) => path !== "/" && !/^\/(proc|dev)(\/|$)/.test(path));
  return [
    ...root.flatMap(argumentsOf),
    ...(view.host ? [] : ["--proc", "/proc", "--remount-ro", "/proc"]),
    ...["--dev", "/dev"],
    ...mounts.filter(({ path }) => path.startsWith("/dev/shm")).flatMap(argumentsOf),
    ...below.flatMap(argumentsOf),
    ...links,
    ...(root.length > 0 ? [] : ["--remount-ro", "/"]),
  ];
}

function systemPaths(): string[] {
  const etc = readdirSync("/etc").filter((name) => ETC.test(name));
  return [...SYSTEM, ...TRUST, ...etc.map((name) => join("/etc", name))];
}

/** Programs installed outside the system's folders, with the libraries beside them but not their settings. */
function toolPaths(program: string, place: Place): string[] {
  const file = findProgram(program, place);
  const real = file && realpathSync.native(file);
  const folders = [...searchPath(place.env), ...(real && basename(dirname(real)) === "bin" ? [dirname(real)] : [])];
  const beside = folders.flatMap((folder) => {
    const prefix = dirname(folder);
    if (basename(folder) === "shims") return [prefix];
    return basename(folder) === "bin" ? ["lib", "libexec", "pyvenv.cfg"].map((name) => join(prefix, name)) : [];
  });
  return [...folders, ...beside, ...(file ? [file] : [])];
}

function mountsOf(kind: Mount["kind"], paths: string[]): Mount[] {
  return paths.filter(existsSync).map((path) => ({ kind, path: realpathSync.native(path) }));
}

function fromTheRootDown(a: Mount, b: Mount): number {
  return a.path.length - b.path.length || KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind);
}

/** Each mount costs time, so one that changes nothing is dropped. */
function withoutRepeats(mounts: Mount[]): Mount[] {
  const kept: Mount[] = [];
  for (const mount of mounts) {
    const above = mountOver(mount.path, kept)?.kind;
    // Some programs will not start without a home that they can write their settings to.
    const isNeeded = mount.kind === "hidden" ? isShown(above) : above !== mount.kind;
    if (isNeeded) kept.push(mount);
  }
  return kept;
}

/** Mounts are made at real paths. This makes again the links by which they were named, such as /bin. */
function linksTo(paths: string[], mounts: Mount[]): string[] {
  const links = new Map<string, string>();
  for (const path of paths.filter(existsSync)) {
    for (let step = path; step !== "/"; step = dirname(step)) {
      if (!lstatSync(step).isSymbolicLink()) continue;
      const link = join(realpathSync.native(dirname(step)), basename(step));
      const isThere = isShown(mountOver(link, mounts)?.kind) || /^\/(proc|dev)\//.test(link);
      if (!isThere && !readlinkSync(step).startsWith("/proc/")) links.set(link, realpathSync.native(step));
    }
  }
  return [...links].flatMap(([link, target]) => ["--symlink", target, link]);
}

/** All are real paths, so a prefix decides, at far less cost than `isInside`. */
function mountOver(path: string, mounts: Mount[]): Mount | undefined {
  return mounts.findLast((mount) => mount.path === "/" || `${path}/`.startsWith(`${mount.path}/`));
}

function isShown(kind: Mount["kind"] | undefined): boolean {
  return kind === "read" || kind === "write";
}

function argumentsOf({ kind, path }: Mount): string[] {
  if (kind === "read") return ["--ro-bind", path, path];
  if (kind === "write") return ["--bind", path, path];
  return statSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
}
