import type { OutputLine, Place } from "./format.ts";
import { fromRoot } from "./message.ts";

/** A router's folder, such as `(shop)` or `[id]`, is part of a path. Other brackets stand around one. */
const PATH =
  /(?:[A-Z]:)?(?:[\p{L}\w./\\@~+$%-]|(?<=[/\\])(?:\([\w.-]{1,60}\)|\[{1,2}[\w.-]{1,60}\]{1,2})){1,300}\.[a-zA-Z]\w{0,6}/u;
/** `a.ts:3`, `a.ts(3,1)`, `A.java:[3,1]`, `"a.py", line 3`, `"a.c",3`, `a.php on line 3`. */
const PLACE = new RegExp(
  `(?<![\\p{L}\\w./\\\\@~+-])(${PATH.source})(?::\\[?|: \\(|\\(|", line |",| on line |[ :]line |: line (?=\\d{1,6}, col))(\\d{1,6})\\b`,
  "gu",
);

/** Dependencies and runtimes, which the repository cannot change. */
const FOREIGN =
  /(?:^|\/)(?:node_modules|_actions|_temp|site-packages|dist-packages|vendor|gems|\.cargo|\.rustup|rustc|hostedtoolcache|pkg\/mod|lib\/python[\d.]*|internal\/(?:modules|process))\/|^\/(?:usr|opt)\/(?!src\/app)|^\/\/|_testmain\.go$|^(?:src\/)?lib(?:core|std)\/|\.(?:com?|org|net|io|dev|local|internal|cloud)$/;

/** A JVM frame gives only the file's name, and the package gives its folder. */
const JVM_FRAME = /\bat (?:[\w.@]*\/+)?((?:[a-z_]\w*\.)+)[A-Z][^\s(]{0,200} ?\((\w+\.\w+:)/;

/** A place that a tool states. Undefined in a dependency or a runtime, or without a line. */
export function placeAt(path: string, line: string | number): Place | undefined {
  const place = { path: ownPath(path), line: Number(line) };
  return place.line > 0 && !isForeign(place.path) ? place : undefined;
}

/** A path with forward slashes, from the repository's root where that can be told. */
export function ownPath(path: string): string {
  return fromRoot(
    unescaped(path)
      .replace(/^file:\/\//, "")
      .replaceAll("\\", "/"),
  ).replace(/^\.\//, "");
}

/** Git quotes a name with other letters and gives their bytes in octal. A URL gives them after percent signs. */
function unescaped(path: string): string {
  const name = /^".*"$/.test(path) ? path.slice(1, -1).replace(/\\([0-3][0-7]{2}|["\\])/g, percentEncoded) : path;
  return name.replace(/(?:%[\dA-F]{2})+/g, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
}

function percentEncoded(_escape: string, code: string): string {
  return code.length === 1 ? code : `%${Number.parseInt(code, 8).toString(16).toUpperCase().padStart(2, "0")}`;
}

export function isForeign(path: string): boolean {
  return FOREIGN.test(path);
}

/** The places in a repository's own files that a line names. */
export function placesIn(text: string): Place[] {
  return [...text.replaceAll("file://", "").replace(JVM_FRAME, withPackage).matchAll(PLACE)].flatMap(
    ([, path = "", line = ""]) => placeAt(path, line) ?? [],
  );
}

/** The first such place in some lines, such as a stack trace that starts with its innermost frame. */
export function firstPlace(lines: OutputLine[]): Place | undefined {
  for (const { message } of lines) {
    const [place] = placesIn(message);
    if (place) return place;
  }
  return undefined;
}

function withPackage(_frame: string, name: string, file: string): string {
  return `at ${name.replaceAll(".", "/")}${file}`;
}
