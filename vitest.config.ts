import { availableParallelism } from "node:os";
import { configDefaults, defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    globalSetup: "test/support/bundle.ts",
    // Most tests wait for a process or a server, so even two cores have room for three.
    maxWorkers: Math.max(3, availableParallelism()),
    projects: [
      {
        test: {
          name: "quick",
          // No test mocks a module, so files can share a process and import each once.
          isolate: false,
          include: ["test/**/*.test.ts"],
          exclude: [...configDefaults.exclude, "test/real/**", "test/fixtures/**"],
          setupFiles: "test/support/seed.ts",
          testTimeout: 120_000,
          hookTimeout: 60_000,
        },
      },
      {
        test: {
          name: "real",
          include: ["test/real/**/*.test.ts"],
          setupFiles: "test/support/seed.ts",
          testTimeout: 900_000,
          hookTimeout: 900_000,
        },
      },
    ],
  },
});
