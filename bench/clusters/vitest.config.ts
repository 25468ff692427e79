import { defineConfig } from "vitest/config";

// The rig stops its servers when a test ends, so this bench runs under Vitest.
export default defineConfig({
  test: {
    globalSetup: "test/support/bundle.ts",
    include: ["bench/clusters/run.ts"],
    testTimeout: 1_800_000,
    disableConsoleIntercept: true,
  },
});
