import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, posix } from "node:path";

/** A repository's files, by paths from its root. */
export interface Checkout {
  /** Empty for a file that is not there. */
  text(path: string): string;
  /** The folders that hold a package.json. */
  packages(): string[];
}

const PACKAGE_DEPTH = 3;

export function openCheckout(root: string): Checkout {
  const isFile = (path: string) => existsSync(join(root, path)) && statSync(join(root, path)).isFile();
  const packagesBelow = (folder: string, depth: number): string[] => [
    ...(isFile(posix.join(folder, "package.json")) ? [folder] : []),
    ...(depth === 0 ? [] : readdirSync(join(root, folder), { withFileTypes: true }))
      .filter((entry) => entry.isDirectory() && !/^(?:\.|node_modules$|fixtures$|examples$)/.test(entry.name))
      .flatMap(({ name }) => packagesBelow(posix.join(folder, name), depth - 1)),
  ];
  return {
    text: (path) => (isFile(path) ? new TextDecoder().decode(readFileSync(join(root, path))) : ""),
    packages: () => packagesBelow(".", PACKAGE_DEPTH),
  };
}
