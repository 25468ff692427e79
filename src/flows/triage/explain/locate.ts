import type { SourcePlace } from "../../../core/report/report.ts";
import type { ChangedFile } from "../../../github/pulls.ts";
import type { Place } from "../../../logs/format.ts";

/** GitHub lists no more of a comparison's files, and we ask for no more of a pull request's. */
const MAX_LISTED_FILES = 300;

/** The commit that a run tested. */
export interface Checkout {
  /** Its root on the web. */
  blobUrl: string;
  /** Undefined when they could not be listed. */
  changed?: ChangedFile[];
  isPull: boolean;
  /** The merge with the base that a pull request's run tested, and the files whose lines the base has moved in it. */
  merge?: { blobUrl: string; paths: string[] };
}

/** Then a line of the log is not that line at the pull request's own commit. */
export function isMovedByBase(path: string, checkout?: Checkout): boolean {
  const paths = checkout?.merge?.paths ?? [];
  return paths.length >= MAX_LISTED_FILES || paths.includes(path);
}

/** A log gives a path as its tool saw it: from the runner's root, or from a folder of the repository. */
export function locate({ path: given, line }: Place, checkout?: Checkout): SourcePlace & { isInDiff?: boolean } {
  if (!checkout) return { path: given, line };
  const { changed, isPull, merge } = checkout;
  const tail = `/${given.replace(/^\.\//, "")}`;
  const alike = changed?.filter(({ path }) => tail.endsWith(`/${path}`) || `/${path}`.endsWith(tail)) ?? [];
  const file = alike.find(({ path }) => `/${path}` === tail) ?? (alike.length === 1 ? alike[0] : undefined);
  const path = file?.path ?? tail.slice(1);
  const { blobUrl } = merge && isMovedByBase(path, checkout) ? merge : checkout;
  // Go and the JVM print a file's name without its folder.
  const isOutside = /^(?:\/|[A-Z]:|\.\.\/)|(?:^|\/)(?:node_modules|site-packages)\/|^[^/]+\.(?:go|java|kt)$/.test(path);
  const isKnown = file || (changed && changed.length < MAX_LISTED_FILES && alike.length === 0);
  return {
    path,
    line,
    url: file || !isOutside ? `${blobUrl}/${path.split("/").map(encodeURIComponent).join("/")}#L${line}` : undefined,
    isChanged: isPull && isKnown ? Boolean(file) : undefined,
    isInDiff: Boolean(file),
  };
}
