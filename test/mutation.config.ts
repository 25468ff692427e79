import { defineConfig } from "vitest/config";

// For `npm run test:mutation`. A mutant lives in the test's own process, so tests that drive the bundle cannot see it.
export default defineConfig({
  test: {
    include: ["test/flows/approval/*.test.ts", "test/flows/triage/quarantine.test.ts", "test/playbook/guard*.test.ts"],
    setupFiles: "test/support/seed.ts",
    testTimeout: 60_000,
  },
});
