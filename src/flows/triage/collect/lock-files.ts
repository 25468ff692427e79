import { someOf } from "../../../core/report/phrases.ts";
import type { Fact } from "../../../core/report/report.ts";
import type { ChangedFile } from "../../../github/pulls.ts";

const LOCK_FILE = /(^|\/)([\w.-]+[.-]lock(\.\w+|b|file)?|go\.sum|npm-shrinkwrap\.json|requirements[\w.-]*\.txt)$/;
const MAX_LINE_CHARS = 300;
const MAX_PACKAGES = 8;
const MAX_FILES = 3;

/** A package with its version, on one line. */
const PINNED = [
  /^(?<name>[\w.-]+)(?:\[[\w,-]+\])?==(?<version>[\w.+!-]+)/, // pip
  /^(?<name>[\w./~-]+) (?<version>v\d[\w.+-]*) h1:/, // Go
  /^ {4}(?<name>[\w.-]+) \((?<version>\d[\w.-]*)\)$/, // Bundler
  /^ {2}'?\/?(?<name>@?[\w./-]+)@(?<version>\d[\w.+-]*)(?:\(.*\))?'?:/, // pnpm
  /^(?<name>[\w.-]+:[\w.-]+):(?<version>\d[\w.-]*)=/, // Gradle
];
/** A package whose version follows on a later line. */
const NAMED = [
  /^\s*"(?:\S*\/)?node_modules\/(?<name>[^"]+)": \{/, // npm
  /^\s*"?name"? ?[=:] "(?<name>[^"]+)"/, // Cargo, Poetry, uv, Composer
  /^"?(?<name>@?[\w./-]+)@.*:$/, // Yarn
  /^\s*"(?<name>[\w.-]+)": \{$/, // NuGet
];
const VERSION = /^\s*"?(?:version|resolved)"? ?[=:]? "?(?<version>v?\d[\w.+-]*)"?,?$/;

export function isLockFile(path: string): boolean {
  return LOCK_FILE.test(path);
}

/** The packages that lock files change, with those that `errors` name first. */
export function lockChanges(files: ChangedFile[], errors = ""): Fact[] {
  const locks = files.filter(({ path }) => isLockFile(path));
  const read = locks.slice(0, MAX_FILES).map(({ path, patch = "" }) => {
    const isNamed = ([name]: [string, string]) => Number(errors.includes(name));
    const packages = [...packagesIn(patch)].sort((a, b) => isNamed(b) - isNamed(a));
    return { path, packages: packages.map(([name, change]) => `${name} ${change}`) };
  });
  const named = read.filter(({ packages }) => packages.length > 0);
  // GitHub sends no patch for a large change.
  const others = locks.map(({ path }) => path).filter((path) => !named.some((file) => file.path === path));
  return [
    ...named.map(({ path, packages }) => ({ text: `${path} changes ${someOf(packages, MAX_PACKAGES)}` })),
    ...(others.length > 0 ? [{ text: `Lock files changed: ${someOf(others, 5)}` }] : []),
  ];
}

function packagesIn(patch: string): Map<string, string> {
  const versions = { "-": new Map<string, Set<string>>(), "+": new Map<string, Set<string>>() };
  let current: { "-"?: string; "+"?: string } = {};
  for (const line of patch.split(/\r?\n/)) {
    if (line.startsWith("@@")) current = {};
    const [sign, text] = [line[0], line.slice(1, MAX_LINE_CHARS)];
    const found = [...PINNED, ...NAMED, VERSION].map((pattern) => text.match(pattern)?.groups).find(Boolean);
    for (const side of ["-", "+"] as const) {
      if (!found || (sign !== side && sign !== " ")) continue;
      const name = found.name ?? current[side];
      current[side] = found.version ? undefined : name;
      if (sign === side && name && found.version)
        versions[side].set(name, (versions[side].get(name) ?? new Set<string>()).add(found.version));
    }
  }
  const changes = new Map<string, string>();
  for (const name of new Set([...versions["+"].keys(), ...versions["-"].keys()])) {
    const [from, to] = [versions["-"], versions["+"]].map((side) => [...(side.get(name) ?? [])].join("/"));
    if (from !== to) changes.set(name, from && to ? `${from} → ${to}` : to ? `${to} (added)` : `${from} (removed)`);
  }
  return changes;
}
