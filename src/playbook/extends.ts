import { dirname, isAbsolute, join, normalize, relative } from "node:path";
import { readYaml, type YamlFile } from "./document.ts";
import { isPath, isYaml, nameOfFile, type PlaybookFiles, shippedFiles, yamlFilesIn } from "./files.ts";
import { BUILT_IN_FOLDER } from "./folders.ts";
import type { Origin } from "./origin.ts";
import { type Complain, type Path, suggest } from "./problem.ts";
import { isRunbookFile } from "./runbooks.ts";

type Data = Record<string, unknown>;

const MAX_PARENTS = 5;

/** A playbook laid over the one that it `extends`. A problem is reported in the file that wrote the part. */
export async function withParents(
  child: YamlFile,
  origin: Origin,
  trail = [origin.file],
): Promise<YamlFile | undefined> {
  const { extends: name, ...own } = child.data;
  // The schema says what is wrong with any other value.
  if (typeof name !== "string") return child;
  const fail = (message: string) => void child.complain(["extends"], message);

  const from = trail.at(-1) ?? "";
  const found = await readNamed(name, from, origin.files);
  if (typeof found === "string") return fail(found);
  const { file, text } = found;
  if (trail.map(normalize).includes(file)) {
    return fail(`These extend each other in a cycle: ${[...trail, file].join(" → ")}. Remove one.`);
  }
  if (trail.length > MAX_PARENTS) return fail(`A playbook may extend at most ${MAX_PARENTS} others in a row.`);

  const yaml = readYaml(file, text, origin.problems);
  const parent = yaml && (await withParents(yaml, origin, [...trail, file]));
  if (!parent) return undefined;
  // The parent's tests may not hold for the child.
  const { name: _, tests: __, ...inherited } = rebased(parent.data, relative(dirname(from), dirname(file)));
  return overlay({ ...parent, data: inherited }, { ...child, data: own });
}

/** A built-in playbook, or a file that the playbook in `from` names. Otherwise it says why there is none. */
export async function readNamed(name: string, from: string, files: PlaybookFiles) {
  const beside = isAbsolute(name) ? name : join(dirname(from), name);
  const file = isPath(name) ? beside : join(BUILT_IN_FOLDER, `${name}.yml`);
  const text = await (isPath(name) ? files : shippedFiles).read(file);
  if (text !== undefined) return { file, text };
  if (isPath(name)) return `There is no playbook at ${file}. Give its path from this playbook's folder.`;
  const builtIn = (await yamlFilesIn(shippedFiles, BUILT_IN_FOLDER)).map(nameOfFile);
  return `There is no built-in playbook "${name}". ${suggest(name, builtIn)} Name a file as ./${name}.yml.`;
}

function overlay(parent: YamlFile, child: YamlFile): YamlFile {
  const data = merge(parent.data, child.data, []) as Data;
  // The child's entries come first: its rules win, and their positions stay those of its file.
  for (const key of ["use", "known"]) {
    const [own, inherited] = [child.data[key], parent.data[key]];
    if (!Array.isArray(own) || !Array.isArray(inherited)) continue;
    const replaced = key === "use" ? own.flatMap(toolsetsOf) : [];
    data[key] = [...own, ...inherited.filter((entry) => !toolsetsOf(entry).some((name) => replaced.includes(name)))];
  }
  const complain: Complain = (path, message) => {
    if (depthIn(child.data, path) >= depthIn(data, path)) return child.complain(path, message);
    const [key = "", index, ...rest] = path;
    const [all, inherited] = [data[String(key)], parent.data[String(key)]];
    const isListed = typeof index === "number" && Array.isArray(all) && Array.isArray(inherited);
    parent.complain(isListed ? [key, inherited.indexOf(all[index]), ...rest] : path, message);
  };
  return { data, complain };
}

/** Keys are merged, anything else is replaced, and `null` removes. An entry that names another command starts afresh. */
function merge(parent: unknown, child: unknown, path: string[]): unknown {
  if (!isData(parent) || !isData(child)) return child;
  if (path.length === 2 && ("run" in child || ("call" in child && child.call !== parent.call))) return child;
  const merged = new Map(Object.entries(parent));
  for (const [key, value] of Object.entries(child)) {
    if (value === null && merged.has(key)) merged.delete(key);
    else merged.set(key, merge(merged.get(key), value, [...path, key]));
  }
  return Object.fromEntries(merged);
}

/** A parent's toolsets, runbooks and other playbooks are named from its own folder. `way` leads there from the child's. */
function rebased(data: Data, way: string): Data {
  const moved = (name: unknown) =>
    typeof name === "string" && isPath(name) && !isAbsolute(name) ? `./${join(way, name)}` : name;
  const { use, experts, consult, checks } = data;
  const withRunbook = (part: unknown) =>
    isData(part) && isRunbookFile(part.runbook) && !isAbsolute(part.runbook)
      ? { ...part, runbook: join(way, part.runbook) }
      : part;
  const toolset = (entry: unknown) =>
    isData(entry)
      ? Object.fromEntries(Object.entries(entry).map(([name, given]) => [moved(name), given]))
      : moved(entry);
  return {
    ...(withRunbook(data) as Data),
    ...(isData(checks) && {
      checks: Object.fromEntries(Object.entries(checks).map(([name, check]) => [name, withRunbook(check)])),
    }),
    ...(Array.isArray(consult) && { consult: consult.map(moved) }),
    ...(Array.isArray(use) && { use: use.map(toolset) }),
    ...(Array.isArray(experts) && { experts: experts.map((name) => (isYaml(String(name)) ? moved(name) : name)) }),
  };
}

function toolsetsOf(entry: unknown): string[] {
  return (isData(entry) ? Object.keys(entry) : [String(entry)]).map(normalize);
}

/** How many steps of `path` lead somewhere in `data`. */
function depthIn(data: unknown, [step, ...rest]: Path): number {
  const isThere = step !== undefined && typeof data === "object" && data !== null && Object.hasOwn(data, step);
  return isThere ? 1 + depthIn(Reflect.get(data, step), rest) : 0;
}

function isData(part: unknown): part is Data {
  return typeof part === "object" && part !== null && !Array.isArray(part);
}
