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
}

/** A log gives a path as its tool saw it: from the runner's root, or from a folder of the repository. */
export function locate({ path: given, line }: Place, checkout?: Checkout): SourcePlace & { isInDiff?: boolean } {
  if (!checkout) return { path: given, line };
  const { blobUrl, changed, isPull } = checkout;
  const tail = `/${given.replace(/^\.\//, "")}`;
  const alike = changed?.filter(({ path }) => tail.endsWith(`/${path}`) || `/${path}`.endsWith(tail)) ?? [];
  const file = alike.find(({ path }) => `/${path}` === tail) ?? (alike.length === 1 ? alike[0] : undefined);
  const path = file?.path ?? tail.slice(1);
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
