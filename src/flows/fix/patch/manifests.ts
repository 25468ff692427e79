import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import { type ManifestKind, manifestKindOf } from "../../../playbook/protected-files.ts";
import type { Change } from "./patch.ts";

interface Dependency {
  name: string;
  /** The whole entry with its section, to compare by. */
  entry: string;
  /** A name and versions, from the registry: no path, address or alias that could stand in for a real package. */
  isPlain: boolean;
}

/** A manifest's dependency entries, and all the rest of it. */
interface Manifest {
  dependencies: Dependency[];
  rest: unknown;
}

type Table = Record<string, unknown>;

const RANGE = /^(?:[\^~<>=!*\d][\w .^~<>=!*|,+-]*|latest)$/;
const REQUIREMENT =
  /^[a-z\d][\w.-]*(?:\[[\w, -]*\])? *(?:\(?[<>=!~][\w .<>=!~*,+]*(?:\) *)?)?(?:;[\w .<>=!~'"()-]*)?$/i;
const PLAIN_KEYS = ["version", "features", "default-features", "optional", "extras", "python", "markers"];
const CARGO_SECTIONS = ["dependencies", "dev-dependencies", "build-dependencies"];

const READERS: Record<ManifestKind, (text: string) => Manifest> = {
  npm: (text) =>
    takeSections(JSON.parse(text), ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"]),
  pyproject: (text) =>
    takeSections(parseToml(text), [
      "project.dependencies",
      "project.optional-dependencies.*",
      "dependency-groups.*",
      "tool.uv.dev-dependencies",
      "tool.poetry.dependencies",
      "tool.poetry.dev-dependencies",
      "tool.poetry.group.*.dependencies",
    ]),
  cargo: (text) =>
    takeSections(
      parseToml(text),
      CARGO_SECTIONS.flatMap((section) => [section, `workspace.${section}`, `target.*.${section}`]),
    ),
  requirements(text) {
    // pip ends a line wherever Python would, so a comment cannot be taken to run up to the next line feed.
    const lines = text.split(/[\p{Zl}\p{Zp}]|(?!\t)\p{Cc}/u).map((line) => line.replace(/(?:^|\s)#.*/, "").trim());
    const dependencies = lines.filter((line) => /^[^-]/.test(line)).map((line) => requirement("", line));
    return { dependencies, rest: lines.filter((line) => line.startsWith("-")) };
  },
  go(text) {
    const dependencies: Dependency[] = [];
    const rest = text.replace(/\/\/.*/g, "").replace(/^require\s*(?:\([^)]*\)|.*)/gm, (block) => {
      const entries = block.replace(/^require\s*\(?|\)$/g, "").split("\n");
      for (const entry of entries.map((line) => line.trim()).filter(Boolean)) {
        dependencies.push({ name: entry.split(/\s/)[0] ?? "", entry, isPlain: /^[\w./~-]+\s+v[\w.+-]+$/.test(entry) });
      }
      return "";
    });
    return { dependencies, rest: rest.match(/\S+/g) };
  },
};

/** How a change to a manifest goes beyond its dependency entries. `tools` are the words of the check's commands. */
export function findManifestOffence({ path, before, after }: Change, tools: string[]): string | undefined {
  if (!before || !after) return "adds or deletes a manifest";
  const [was, is] = [read(path, before.text), read(path, after.text)];
  if (!was || !is) return "cannot be judged, since the file does not parse";
  if (serialise(was.rest) !== serialise(is.rest))
    return "goes beyond its dependency entries; the rest defines the check";
  const lackedBy = ({ dependencies }: Manifest) => {
    const entries = new Set(dependencies.map(({ entry }) => entry));
    return ({ entry }: Dependency) => !entries.has(entry);
  };
  const [added, removed] = [is.dependencies.filter(lackedBy(was)), was.dependencies.filter(lackedBy(is))];
  const odd = added.find(({ isPlain }) => !isPlain);
  if (odd) return `gives ${odd.name} something other than a version from the registry`;
  const tool = [...added, ...removed].find(({ name }) => tools.some((word) => isPackageOf(word, name)));
  return tool && `touches ${tool.name}, which runs the check`;
}

export function dependencyNames(path: string, text: string): string[] {
  return [...new Set(read(path, text)?.dependencies.map(({ name }) => name))];
}

/** A lock file is the package manager's work, but it must not send an installer anywhere new. */
export function findLockOffence({ before, after }: Change): string | undefined {
  if (!before || !after) return "adds or deletes a lock file";
  const used = downloadHosts(before.text);
  // One that named no host takes that of the project's npm registry with its first package, and no second one.
  const known = new Set(used.length > 0 ? used : after.text.match(REGISTRY_TARBALL)?.slice(1));
  const stranger = downloadHosts(after.text).find((host) => !known.has(host));
  return stranger && `fetches from ${stranger}, which it did not before`;
}

const REGISTRY_TARBALL = /\bresolved"?:? "https?:\/\/([^/\s"]+)\/[^\s"]+\/-\/[^\s"/]+\.tgz/;
const DOWNLOAD =
  /(?:\b(?:resolved|resolution|tarball|repo|registry|source|git)"?:?|\burl) *=? *"?[\w+@-]+:\/\/([^/\s"]+)/g;

function downloadHosts(text: string): string[] {
  // Every Cargo.lock names this index, and it is no download.
  const rest = text.replaceAll("registry+https://github.com/rust-lang/crates.io-index", "");
  return [...rest.matchAll(DOWNLOAD)].map(([, host = ""]) => host);
}

function read(path: string, text: string): Manifest | undefined {
  const kind = manifestKindOf(path);
  try {
    return kind && READERS[kind](text.replace(/^\ufeff/, ""));
  } catch {
    return undefined;
  }
}

/** Takes the sections at these dotted paths out of `document`. A `*` stands for every key. */
function takeSections(document: Table, paths: string[]): Manifest {
  const dependencies = paths.flatMap((path) => take(document, path.split("."), ""));
  return { dependencies, rest: document };
}

function take(table: Table, [step = "", ...further]: string[], trail: string): Dependency[] {
  return (step === "*" ? Object.keys(table) : [step]).flatMap((key) => {
    const value = table[key];
    if (typeof value !== "object" || value === null) return [];
    const section = `${trail}/${key}`;
    const found = further.length > 0 ? take(value as Table, further, section) : entriesOf(section, value);
    if (further.length === 0 || Object.keys(value).length === 0) delete table[key];
    return found;
  });
}

function entriesOf(section: string, value: object): Dependency[] {
  if (Array.isArray(value))
    return value.map((item) => requirement(section, typeof item === "string" ? item : serialise(item)));
  return Object.entries(value).map(([name, wanted]) => {
    const table: Table = typeof wanted === "object" ? { ...wanted } : { version: wanted };
    const isPlain = RANGE.test(String(table.version)) && Object.keys(table).every((key) => PLAIN_KEYS.includes(key));
    const entry = `${section} ${name} ${serialise(wanted)}`;
    return { name, entry, isPlain: isPlain && /^(?:@[\w.-]+\/)?\w[\w.-]*$/.test(name) && !isArchive(table.version) };
  });
}

function requirement(section: string, text: string): Dependency {
  const [name = text] = /^[\w.-]+/.exec(text) ?? [];
  return { name, entry: `${section} ${text}`, isPlain: REQUIREMENT.test(text) && !isArchive(name) };
}

/** Installers take such a word for a file of the repository's. */
function isArchive(word: unknown): boolean {
  return /\.(?:tgz|tar|gz|bz2|xz|zip|whl)$/i.test(String(word));
}

const PACKAGE_OF: Record<string, string> = { tsc: "typescript" };

function isPackageOf(word: string, name: string): boolean {
  const program = posix.basename(word).toLowerCase();
  const own = name.toLowerCase();
  return (
    own === program ||
    own === PACKAGE_OF[program] ||
    (own.startsWith(`@${program}`) && /\/(?:test|cli|biome)$/.test(own))
  );
}

function serialise(value: unknown): string {
  return JSON.stringify(value, (_, part) => (typeof part === "bigint" ? String(part) : part));
}
