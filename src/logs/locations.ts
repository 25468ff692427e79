import type { Location } from "../report/report.ts";

type Place = Omit<Location, "message">;

/** `a.ts:3`, `a.ts(3,1)`, `A.java:[3,1]`, `"a.py", line 3`, `a.php on line 3`. */
const PLACE =
  /(?<![\w./\\@~+-])((?:[A-Z]:)?[\w./\\@~+-]{1,300}\.[a-zA-Z]\w{0,6})(?::\[?|: \(|\(|", line | on line | line )(\d{1,6})\b/g;

/** Dependencies and runtimes, which the repository cannot change. */
const FOREIGN =
  /(?:^|\/)(?:node_modules|site-packages|dist-packages|vendor|gems|\.cargo|\.rustup|rustc|hostedtoolcache|pkg\/mod|lib\/python[\d.]*|internal\/(?:modules|process))\/|^\/(?:usr|opt)\/|^\/\/|\.(?:com|org|net|io|dev|local)$/;

/** Where CI systems check a repository out. */
const WORKSPACE =
  /^(?:.*?\/(?:work|_work|__w)|[A-Z]:\/a|.*?\/travis\/build|\/builds)\/[^/]+\/[^/]+\/|^\/github\/workspace\/|^\.\//;

/** The places in a repository's own files that a line names, from its root where that can be told. */
export function placesIn(text: string): Place[] {
  return [...text.replaceAll("file://", "").matchAll(PLACE)]
    .map(([, path = "", line]) => ({ path: fromRoot(path), line: Number(line) }))
    .filter(({ path, line }) => line > 0 && !FOREIGN.test(path));
}

function fromRoot(path: string): string {
  return path.replaceAll("\\", "/").replace(WORKSPACE, "");
}
