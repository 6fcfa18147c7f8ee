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
const FILE_TOOLS = /^(?:read|write|edit|multiedit|patch|apply_patch)$/;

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

/** `findParent` answers the id of the session that started a subagent's. */
function createHooks(cwd, findParent) {
  // The system prompt is built anew for each request. The same text each time keeps the provider's cache of it.
  const contexts = new Map();
  const callers = new Map();
  const compacted = new Set();
  const running = new Set();
  const track = (work) => {
    running.add(work);
    return work.finally(() => running.delete(work));
  };
  async function identify(id) {
    if (!callers.has(id)) {
      const parent = await findParent(id).catch(() => undefined);
      callers.set(id, parent ? { cwd, session_id: parent, agent_id: id } : { cwd, session_id: id });
    }
    return callers.get(id);
  }
  async function start(id) {
    const caller = await identify(id);
    // A subagent that is taken up again has lost its system prompt, as if to a compaction.
    const source = caller.agent_id || compacted.has(id) ? "compact" : "startup";
    return run(caller.agent_id ? "subagent" : "start", { ...caller, source });
  }
  function context(id) {
    if (!contexts.has(id)) contexts.set(id, start(id));
    return contexts.get(id);
  }
  return {
    context,
    async prompt(id, prompt) {
      const caller = await identify(id);
      // A subagent's prompt is not the person's.
      if (!prompt || caller.agent_id) return "";
      // First, so that the prompt does not bring what the context holds.
      await context(id);
      return run("prompt", { ...caller, prompt });
    },
    file: async (id, tool, tool_input) =>
      FILE_TOOLS.test(tool) ? run("file", { ...(await identify(id)), tool_input }) : "",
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

/** OpenCode 2 takes text or a list of parts. */
const appendText = (content = [], text) =>
  typeof content === "string" ? `${content}\n\n${text}` : [...content, { type: "text", text }];

export default {
  id: "throughline",

  /** OpenCode 1 calls this. */
  async server({ directory, client }) {
    const hooks = createHooks(directory, async (id) => (await client.session.get({ path: { id } })).data.parentID);
    return {
      async "experimental.chat.system.transform"({ sessionID }, { system }) {
        const context = sessionID && (await hooks.context(sessionID));
        if (context) system.push(context);
      },
      async "chat.message"({ sessionID }, { message, parts }) {
        const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
        const text = await hooks.prompt(sessionID, typed.map((part) => part.text).join("\n"));
        if (!text) return;
        // A synthetic part goes to the model, and is not shown as the person's. Parts are ordered by their ids.
        parts.push({
          id: `${parts.at(-1).id}0`,
          sessionID,
          messageID: message.id,
          type: "text",
          text,
          synthetic: true,
        });
      },
      async "tool.execute.after"({ sessionID, tool, args }, result) {
        const text = await hooks.file(sessionID, tool, args);
        if (text) result.output = appendText(result.output ?? "", text);
      },
      "experimental.session.compacting": ({ sessionID }) => hooks.compaction(sessionID),
      async event({ event }) {
        if (event.type === "session.idle") await hooks.idle(event.properties.sessionID);
      },
      dispose: hooks.finish,
    };
  },

  /** OpenCode 2 calls this. */
  async setup({ location, session, tool }) {
    const hooks = createHooks(location.directory, async (sessionID) => (await session.get({ sessionID })).parentID);
    // Metadata is stored beside the person's words, so every later request can repeat the text in the same place.
    await session.hook("prompt", async (event) => {
      const text = await hooks.prompt(event.sessionID, event.prompt.text);
      if (text) event.metadata = { ...event.metadata, throughline: text };
    });
    await session.hook("context", async ({ sessionID, system, messages }) => {
      const context = await hooks.context(sessionID);
      if (context) system.push({ type: "text", text: context });
      for (const [index, message] of messages.entries()) {
        const text = message.metadata?.throughline;
        if (text) messages[index] = { ...message, content: appendText(message.content, text) };
      }
    });
    await tool.hook("execute.after", async (event) => {
      const text = event.status === "completed" && (await hooks.file(event.sessionID, event.tool, event.input));
      if (text) event.result = { ...event.result, content: appendText(event.result.content, text) };
    });
    await session.hook("compaction", ({ sessionID }) => hooks.compaction(sessionID));
    await session.hook("experimental.idle", ({ sessionID }) => hooks.idle(sessionID));
    return hooks.finish;
  },
};
