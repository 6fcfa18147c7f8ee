// Runs before every test file: no test sees the real home folder, settings or keys.
import { EventEmitter } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll } from "vitest";

const home = realpathSync(mkdtempSync(join(tmpdir(), "throughline-test-")));
const SETTINGS =
  /^(THROUGHLINE|ANTHROPIC|GEMINI|GOOGLE|OPENAI|STORY|ANYTHINGLLM|FOUNDRY|AZURE|THREADFORGE|GITHUB|GH|GIT|MCP|CLAUDE|CODEX|CURSOR|OPENCODE|APPDATA|LOCALAPPDATA|XDG)/i;
for (const name of Object.keys(process.env)) if (SETTINGS.test(name)) delete process.env[name];
Object.assign(process.env, { HOME: home, USERPROFILE: home, GIT_CONFIG_NOSYSTEM: "1" });

// A client that sends hundreds of calls at once holds a listener for each.
EventEmitter.defaultMaxListeners = 0;
fc.configureGlobal({ seed: 20_261_226, numRuns: 50 });
afterAll(() => rmSync(home, { recursive: true, force: true, maxRetries: 5 }));
