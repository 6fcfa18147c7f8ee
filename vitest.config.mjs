import { defineConfig } from "vitest/config";

const suite = (name, include, testTimeout, globalSetup) => ({
  test: { name, include, globalSetup, testTimeout, hookTimeout: testTimeout, setupFiles: ["test/support/isolate.js"] },
});

export default defineConfig({
  test: {
    reporters: ["dot"],
    // Tests spend their time waiting for the processes that they start.
    maxWorkers: "100%",
    projects: [
      suite("main", ["test/!(install|publishing|browser|postgres|ecosystem|compatibility)/**/*.test.js"], 120_000),
      // These need the package registry or other programs, so they are not part of `npm test`.
      suite("publishing", ["test/publishing/*.test.js"], 180_000),
      suite(
        "postgres",
        [
          "test/{postgres,storage,features/projects,features/threads,search,models,entry/http}/!(sqlite|import).test.js",
        ],
        300_000,
        "test/support/postgres.js",
      ),
      suite("compatibility", ["test/compatibility/*.test.js"], 600_000),
      suite("browser", ["test/browser/*.test.js"], 120_000),
      suite("ecosystem", ["test/ecosystem/*.test.js"], 600_000),
      suite("install", ["test/install/*.test.js"], 600_000),
    ],
  },
});
