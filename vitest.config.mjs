import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const suite = (name, include, testTimeout, ...globalSetup) => ({
  test: {
    name,
    include,
    testTimeout,
    hookTimeout: testTimeout,
    globalSetup: ["test/support/in-process/build.js", ...globalSetup],
    setupFiles: ["test/support/isolate.js"],
    // A worker keeps the product loaded from one file to the next.
    isolate: false,
  },
});

/** Node reads extra certificates at every start, which can triple it. A suite that stays on loopback needs none. */
const offline = ({ test }) => ({ test: { ...test, env: { NODE_EXTRA_CA_CERTS: "" } } });

export default defineConfig({
  test: {
    reporters: ["dot"],
    // Some tests wait for the product's own timers, and others can use the cores meanwhile.
    maxWorkers: Math.max(4, availableParallelism()),
    projects: [
      offline(
        suite(
          "main",
          [
            "test/!(install|publishing|browser|postgres|ecosystem|compatibility|agents|embeddings|shells|llama)/**/*.test.js",
          ],
          120_000,
        ),
      ),
      // These need the package registry or other programs, so they are not part of `npm test`.
      suite("publishing", ["test/publishing/*.test.js"], 180_000),
      suite(
        "postgres",
        [
          "test/{postgres,storage,features/projects,features/threads,search,context,models,entry/http}/!(sqlite|import).test.js",
          "test/app/{capture,init}.test.js",
          "test/browser/!(pages).test.js",
        ],
        300_000,
        "test/support/postgres.js",
      ),
      suite("llama", ["test/llama/*.test.js"], 120_000),
      suite("shells", ["test/shells/*.test.js"], 120_000),
      suite("compatibility", ["test/compatibility/*.test.js"], 600_000),
      suite("browser", ["test/browser/*.test.js"], 120_000),
      suite("ecosystem", ["test/ecosystem/*.test.js"], 600_000),
      suite("agents", ["test/agents/*.test.js"], 300_000),
      suite("embeddings", ["test/embeddings/*.test.js"], 600_000),
      suite("install", ["test/install/*.test.js"], 600_000),
    ],
  },
});
