// How closely a commit's files are tied to a failure.
import { posix } from "node:path";
import { clip } from "../../../core/report/inert.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import type { Run } from "../../../github/runs.ts";
import { isLockFile } from "../collect/lock-files.ts";
import { withoutMatrix } from "../failed-job.ts";
import type { RunFailure } from "./history.ts";
import { isDocument, isVague, testFileOf, touches } from "./nature.ts";

export interface Tie {
  weight: number;
  reason: string;
}

const PATH = /[\w@./-]{1,200}\.[a-z]{1,5}\b/gi;
const MANIFEST =
  /(?:^|\/)(?:package\.json|pyproject\.toml|go\.mod|Cargo\.toml|pom\.xml|Gemfile|build\.gradle(?:\.kts)?)$/;
/** Every package has such folders, so they name none. */
const COMMON_FOLDER =
  /^(?:\.|src|lib|main|java|tests?|specs?|__tests__|unit|integration|e2e|packages|apps|internal|pkg)$/i;

/** The closest tie of any of `files`. Empty if they are all documents that cannot have caused it. */
export function tiesOf(files: ChangedFile[], failure: RunFailure, run: Run): Tie[] {
  const named = pathsNamedBy(failure);
  const units = unitsOf(failure);
  const printed = [failure.error, ...failure.lines.map(({ text }) => text)].join("\n");

  function tieOf(file: ChangedFile): Tie | undefined {
    const { path, patch = "" } = file;
    const isInPackage = path
      .split("/")
      .slice(0, -1)
      .some((folder) => units.has(folder.toLowerCase()));
    // Two packages may have files of one name.
    const tie = (weight: number, what: string) => ({
      weight: weight + (isInPackage ? 3 : 0),
      reason: `it changes ${clip(path, 100)}${what}`,
    });
    if (named.some((name) => path === name || path.endsWith(`/${name}`))) return tie(6, ", which the failure names");
    // A script that names no file may be one that builds the documents.
    if (isDocument(file)) return isVague(failure) ? tie(0.5, "") : undefined;
    if (touches([file], failure)) return tie(4, ", which the test is named after");
    if (isLockFile(path) || MANIFEST.test(path)) {
      const isNamed = namesInChangedLines(patch).some((name) => printed.includes(name));
      if (isNamed) return tie(7, ", at a package that the failure names");
      return tie(failure.category === "dependency" ? 6 : 3, ", and so the dependencies");
    }
    if (path === run.path.split("@")[0] || path.startsWith(".github/actions/")) return tie(3, ", which runs this job");
    return tie(1, isInPackage ? ", in the failure's package" : "");
  }
  return files
    .flatMap((file) => tieOf(file) ?? [])
    .sort((a, b) => b.weight - a.weight)
    .slice(0, 1);
}

function pathsNamedBy(failure: RunFailure): string[] {
  const printed = failure.lines.flatMap(({ text }) => text.match(PATH) ?? []);
  return [failure.place?.path, testFileOf(failure), ...printed].flatMap((path) => path?.replace(/^\.\//, "") ?? []);
}

/** The words that may be the name of its package's folder: its job's, its package's, and those of its own folders. */
function unitsOf(failure: RunFailure): Set<string> {
  const paths = [failure.place?.path, testFileOf(failure)].flatMap((path) => (path ? posix.dirname(path) : []));
  const names = [withoutMatrix(failure.jobs[0].name), failure.package, failure.folder, ...paths];
  const words = names.flatMap((name) => name?.toLowerCase().split(/[\s/]+/) ?? []);
  return new Set(words.filter((word) => !COMMON_FOLDER.test(word)));
}

function namesInChangedLines(patch: string): string[] {
  const names = patch.match(/(?<=^[-+][\s"']{0,20}(?:node_modules\/|name = ")?)[@a-z][\w@./-]{3,80}/gim) ?? [];
  return names.filter((name) => !/^(?:version|resolved|integrity|name|source|checksum|node_modules\/.*)$/.test(name));
}
