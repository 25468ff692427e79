import { execFileSync } from "node:child_process";

// Tests run a fresh bundle, so that they never pass on stale code. .ci/run checks that dist is the same bundle.
export default function setup() {
  execFileSync(process.execPath, ["scripts/bundle.js", ".build"], { stdio: "inherit" });
}
