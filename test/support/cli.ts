import { fileURLToPath } from "node:url";
import { execa } from "execa";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const CLI = `${ROOT}.build/cli.js`;

/** Starts the bundled CLI with none of the developer's own keys or state. Await it for the result. */
export function cli(args, { env = {}, wrapper = [], ...options } = {}) {
  const [program, ...rest] = [...wrapper, process.execPath, CLI, ...args];
  return execa(program, rest, {
    extendEnv: false,
    env: { PATH: process.env.PATH, ...(!env.HOME && { XDG_STATE_HOME: process.env.XDG_STATE_HOME }), ...env },
    reject: false,
    ...options,
  });
}
