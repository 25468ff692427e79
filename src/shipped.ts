import { fileURLToPath } from "node:url";

/** The path of a file that ships with the package. This module and the bundle both lie one folder below its root. */
export function shippedPath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}
