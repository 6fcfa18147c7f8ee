// Written by `throughline install`, which will replace it. It runs Throughline's hooks, in OpenCode 1 and 2.
// biome-ignore-all lint/style/noProcessEnv: it runs inside OpenCode, apart from our settings
import { spawn } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { env } from "node:process";
import { text } from "node:stream/consumers";

const COMMANDS = {};
const TIMEOUT_MS = 10_000;

/** Each release channel has a database of its own. The one in use is the one written last. */
function findDatabase() {
  const folder = join(env.XDG_DATA_HOME || join(homedir(), ".local", "share"), "opencode");
  if (env.OPENCODE_DB) return resolve(folder, env.OPENCODE_DB);
  const readTime = (file) => statSync(existsSync(`${file}-wal`) ? `${file}-wal` : file).mtimeMs;
  return (existsSync(folder) ? readdirSync(folder) : [])
    .filter((name) => /^opencode.*\.db$/.test(name))
    .map((name) => join(folder, name))
    .sort((a, b) => readTime(b) - readTime(a))[0];
}

/** What the event's hook prints. A failure is never OpenCode's concern. */
async function run(event, input) {
  if (!COMMANDS[event]) return "";
  try {
    const [command, ...args] = COMMANDS[event];
    const json = JSON.stringify({ ...input, transcript_path: findDatabase() });
    const child = spawn(command, args, { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true });
    const failed = new Promise((resolve) => child.on("error", () => resolve("")));
    child.stdin.on("error", () => {}).end(json);
    return await Promise.race([text(child.stdout), failed]);
  } catch {
    return "";
  }
}

function createHooks(cwd) {
  // The system prompt is built anew for each request. The same text each time keeps the provider's cache of it.
  const contexts = new Map();
  const compacted = new Set();
  const running = new Set();
  const track = (work) => {
    running.add(work);
    return work.finally(() => running.delete(work));
  };
  return {
    context(session_id) {
      const source = compacted.has(session_id) ? "compact" : "startup";
      if (!contexts.has(session_id)) contexts.set(session_id, run("start", { cwd, session_id, source }));
      return contexts.get(session_id);
    },
    idle: (session_id) => track(run("idle", { cwd, session_id })),
    async compaction(session_id) {
      await track(run("compaction", { cwd, session_id }));
      compacted.add(session_id);
      contexts.delete(session_id);
    },
    async finish() {
      await Promise.all(running);
    },
  };
}

export default {
  id: "throughline",

  /** OpenCode 1 calls this. */
  async server({ directory }) {
    const hooks = createHooks(directory);
    return {
      async "experimental.chat.system.transform"({ sessionID }, { system }) {
        const context = sessionID && (await hooks.context(sessionID));
        if (context) system.push(context);
      },
      "experimental.session.compacting": ({ sessionID }) => hooks.compaction(sessionID),
      async event({ event }) {
        if (event.type === "session.idle") await hooks.idle(event.properties.sessionID);
      },
      dispose: hooks.finish,
    };
  },

  /** OpenCode 2 calls this. */
  async setup({ location, session }) {
    const hooks = createHooks(location.directory);
    await session.hook("context", async ({ sessionID, system }) => {
      const context = await hooks.context(sessionID);
      if (context) system.push({ type: "text", text: context });
    });
    await session.hook("compaction", ({ sessionID }) => hooks.compaction(sessionID));
    await session.hook("experimental.idle", ({ sessionID }) => hooks.idle(sessionID));
    return hooks.finish;
  },
};
