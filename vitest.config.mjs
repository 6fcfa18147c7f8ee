import { defineConfig } from "vitest/config";

const suite = (name, include, testTimeout) => ({
  test: { name, include, testTimeout, hookTimeout: testTimeout, setupFiles: ["test/support/isolate.js"] },
});

export default defineConfig({
  test: {
    reporters: ["dot"],
    // Tests spend their time waiting for the processes that they start.
    maxWorkers: "100%",
    projects: [
      suite("main", ["test/!(install)/**/*.test.js"], 120_000),
      // Needs the package registry, so it is not part of `npm test`.
      suite("install", ["test/install/*.test.js"], 600_000),
    ],
  },
});
