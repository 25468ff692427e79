import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export default function setup() {
  // Tests run a fresh bundle, so that they never pass on stale code. .ci/run checks that dist is the same bundle.
  execFileSync(process.execPath, ["scripts/bundle.js", ".build"], { stdio: "inherit" });
  // A test that names no state folder must not get the developer's own.
  const state = mkdtempSync(join(tmpdir(), "agent-reach-test-"));
  process.env.XDG_STATE_HOME = state;
  return () => rmSync(state, { recursive: true, force: true });
}
