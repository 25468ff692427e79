import { chmodSync } from "node:fs";
import { delimiter, join } from "node:path";
import { cli } from "../cli.ts";
import { scratch } from "../scratch.ts";

const KUBECTL = `#!/bin/sh
cd "$(dirname "$0")"
[ "$1" = get ] && file="$2" || file="log-$2"
[ -f "$file.stderr" ] && { cat "$file.stderr" >&2; exit 1; }
[ -f "$file" ] && exec cat "$file"
[ "$1" = logs ] || echo '{"items": []}'
`;

/**
 * Runs the CLI with a kubectl that answers from files. `answers` has a list of objects or a text for each kind,
 * `KIND.stderr` for a refusal, and `log-POD` for a log. Any other kind is empty.
 */
export function withKubectl(answers) {
  const texts = Object.entries(answers).map(([name, items]) => [
    name,
    typeof items === "string" ? items : JSON.stringify({ items }),
  ]);
  const bin = scratch({ kubectl: KUBECTL, ...Object.fromEntries(texts) });
  chmodSync(join(bin, "kubectl"), 0o755);
  const cwd = scratch();
  const env = { PATH: bin + delimiter + process.env.PATH, AGENT_REACH_STATE_DIR: join(cwd, "state") };
  const run = async (args) => JSON.parse((await cli([...args, "--json"], { cwd, env })).stdout);
  return { run, cwd, env };
}
