// Stand-ins for the three remotes, with the habits that each service is documented or recorded to have.
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, writeFileSync } from "node:fs";
import { createServer, request as httpRequest } from "node:http";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { createEmulator } from "emulate";
import { freePort } from "./ports.js";

const KEY = "remote-key-0123456789";

/** `handle` answers `[status, body, headers]`. `intercept(request, pass)` may answer in its place; null drops the line. */
async function serve(handle, refusal) {
  const service = { requests: [], intercept: undefined };
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const { pathname, searchParams } = new URL(incoming.url, "http://127.0.0.1");
    const raw = await readAll(incoming).catch(() => "");
    const request = {
      method: incoming.method,
      url: incoming.url,
      path: pathname,
      query: searchParams,
      headers: incoming.headers,
      raw,
      body: raw ? JSON.parse(raw) : undefined,
    };
    service.requests.push(request);
    const pass = async () =>
      incoming.headers.authorization === `Bearer ${service.key}`
        ? handle(request)
        : refusal(incoming.headers.authorization);
    const answer = await (service.intercept ? service.intercept(request, pass) : pass());
    if (!answer) return response.destroy();
    const [status, body = "", headers] = answer;
    request.status = status;
    response
      .writeHead(status, { "content-type": "application/json", ...headers })
      .end(typeof body === "string" ? body : JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(service, {
    key: KEY,
    url: `http://127.0.0.1:${server.address().port}`,
    close: () => server.close().closeAllConnections(),
  });
}

export async function anythingLlm() {
  const threads = new Map();
  let chatId = 0;
  const abort = (status, error) => [status, { type: "abort", textResponse: null, error }];
  const say = (slug, content, reply = "ACK") => {
    if (!threads.has(slug)) threads.set(slug, { name: slug, workspace: "notes", history: [] });
    const common = { chatId: ++chatId, sentAt: Math.floor(Date.now() / 1000) };
    threads
      .get(slug)
      .history.push({ role: "user", content, ...common }, { role: "assistant", content: reply, ...common });
  };
  const chat = (slug, { message, mode = "automatic" }) => {
    if (mode === "query")
      return [200, { type: "textResponse", error: null, textResponse: "There is no relevant information." }];
    if (mode === "automatic" || message.startsWith("@agent")) service.agentRuns++;
    if (!service.reply) return abort(200, "No text completion could be completed with this input.");
    say(slug, message.replace(/(?<=^|\s)\/deploy\b/g, "PRESET TEXT"), service.reply);
    return [200, { type: "textResponse", error: null, chatId, textResponse: service.reply }];
  };
  const service = await serve(
    ({ method, path, body }) => {
      const listed = [...threads]
        .filter(([, { workspace }]) => workspace === "notes")
        .map(([slug, { name }]) => ({ slug, name }));
      if (path === "/api/v1/workspaces") return [200, { workspaces: [{ slug: "notes", threads: listed }] }];
      const [, slug, action] = path.match(/^\/api\/v1\/workspace\/notes\/thread\/([^/]+)(?:\/(\w+))?$/) ?? [];
      if (!slug) return method === "GET" ? [200, "<!DOCTYPE html>"] : [400, "Bad Request"];
      if (slug === "new") {
        const given = body.slug
          .replaceAll(".", "-dot-")
          .replaceAll(" ", "-")
          .replace(/[^\w-]/g, "")
          .replace(/-+/g, "-");
        if (threads.has(given)) return [200, { thread: null, message: "Unique constraint failed" }];
        threads.set(given, { name: body.name, workspace: "notes", history: [] });
        return [200, { thread: { slug: given }, message: null }];
      }
      if (method === "DELETE") {
        threads.delete(slug);
        return [200, "OK"];
      }
      if (!threads.has(slug)) return abort(404, "Thread not found");
      return action === "chats" ? [200, { history: threads.get(slug).history }] : chat(slug, body);
    },
    () => [403, { error: "No valid api key found." }],
  );
  return Object.assign(service, {
    threads,
    say,
    reply: "ACK",
    agentRuns: 0,
    env: {
      STORY_TELLER_BACKEND: "anythingllm",
      ANYTHINGLLM_BASE_URL: service.url,
      ANYTHINGLLM_API_KEY: KEY,
      ANYTHINGLLM_WORKSPACE_SLUG: "notes",
    },
    missing: { ANYTHINGLLM_WORKSPACE_SLUG: "absent" },
    isStoring: ({ path }) => path.endsWith("/chat"),
    contents: async () =>
      [...threads.values()].flatMap(({ history }) => history.map(({ content }) => content)).join("\n"),
    countStreams: async () => threads.size,
    lose: async () => threads.clear(),
    async damage() {
      for (const message of [...threads.values()].flatMap(({ history }) => history))
        message.content = message.content.slice(0, -9);
    },
  });
}

export async function foundry() {
  const conversations = new Map();
  const page = (all, query) => {
    const ordered = query.get("order") === "asc" ? all : all.toReversed();
    const start = query.has("after") ? ordered.findIndex(({ id }) => id === query.get("after")) + 1 : 0;
    const limit = Number(query.get("limit") ?? 20);
    if (limit > 100 || (query.has("after") && start === 0)) return [400, { error: { message: "Bad page" } }];
    const data = ordered.slice(start, start + limit);
    return [200, { data, last_id: data.at(-1)?.id, has_more: start + limit < all.length }];
  };
  const create = (metadata) => {
    const id = `conv_${randomUUID()}`;
    return conversations.set(id, { id, metadata, items: [] }).get(id);
  };
  const respond = () => {
    const item = { type: "message", id: "m" };
    const events = [
      { type: "response.output_item.added", output_index: 0, item },
      { type: "response.output_text.delta", item_id: "m", delta: "From Foundry." },
      { type: "response.output_item.done", output_index: 0, item },
      { type: "response.completed", response: { usage: { input_tokens: 5, output_tokens: 3 } } },
    ];
    return [
      200,
      events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""),
      { "content-type": "text/event-stream" },
    ];
  };
  const service = await serve(
    ({ method, path, query, body }) => {
      if (path === "/api/projects/p/openai/v1/responses") return respond();
      const [route, id, items] =
        path.match(/^\/api\/projects\/p\/openai\/v1\/conversations(?:\/([^/]+)(\/items)?)?$/) ?? [];
      if (!route || (id && !conversations.has(id))) return [404, { error: { message: "Not found" } }];
      if (!id)
        return method === "GET"
          ? page(
              [...conversations.values()].map(({ items: _, ...rest }) => rest),
              query,
            )
          : [200, create(body.metadata)];
      if (!items) return [200, { deleted: conversations.delete(id) }];
      if (method === "GET") return page(conversations.get(id).items, query);
      if (body.items.length > 20 || body.items.some(({ type, content }) => !type || content.length > 1_500_000))
        return [400, { error: { message: "Bad items" } }];
      conversations.get(id).items.push(
        ...body.items.map((item) => ({
          ...item,
          id: `msg_${randomUUID()}`,
          content: [{ type: "input_text", text: item.content }],
        })),
      );
      return [200, {}];
    },
    (sent) => [401, { error: { message: `Bad token ${sent}` } }],
  );
  // Sign-in goes through the real library, to a stand-in for the Azure command line.
  const bin = mkdtempSync(join(tmpdir(), "throughline-az-"));
  writeFileSync(join(bin, "az"), `#!/bin/sh\necho '{"accessToken":"${KEY}","expires_on":4102444800}'\n`, {
    mode: 0o755,
  });
  const parts = () => [...conversations.values()].flatMap(({ items }) => items.flatMap(({ content }) => content ?? []));
  return Object.assign(service, {
    conversations,
    create,
    env: {
      STORY_TELLER_BACKEND: "foundry",
      FOUNDRY_PROJECT_ENDPOINT: `${service.url}/api/projects/p`,
      AZURE_TOKEN_CREDENTIALS: "AzureCliCredential",
      PATH: bin + delimiter + process.env.PATH,
    },
    missing: { FOUNDRY_PROJECT_ENDPOINT: `${service.url}/api/projects/absent` },
    isStoring: ({ method, path }) => method === "POST" && path.endsWith("/items"),
    contents: async () =>
      parts()
        .map(({ text }) => text)
        .join("\n"),
    countStreams: async () => conversations.size,
    lose: async () => conversations.clear(),
    async damage() {
      for (const part of parts()) part.text = part.text.slice(0, -9);
    },
  });
}

/** The `emulate` package, behind a proxy that adds ETags, the check of the token, and GitHub's answers for an empty repository. */
export async function gitHub({ isEmpty = false, isPrivate = true } = {}) {
  const seed = {
    tokens: { [KEY]: { login: "writer" } },
    github: {
      users: [{ login: "writer" }],
      repos: [{ owner: "writer", name: "memory", private: isPrivate, auto_init: !isEmpty }],
    },
  };
  const emulator = await createEmulator({ service: "github", port: await freePort(), seed });
  // The emulator closes idle connections, which a busy test may notice too late. So each request has its own.
  const forward = async (method, url, raw) => {
    const headers = { authorization: `Bearer ${KEY}`, "content-type": "application/json" };
    const sending = httpRequest(emulator.url.replace("localhost", "127.0.0.1") + url, {
      method,
      headers,
      agent: false,
    });
    const [response] = await once(sending.end(raw), "response");
    return [response.statusCode, await readAll(response)];
  };
  const api = async (method, path, body) =>
    JSON.parse((await forward(method, `/repos/writer/memory/${path}`, JSON.stringify(body)))[1]);
  const service = await serve(
    async ({ method, url, raw, headers }) => {
      if (isEmpty && url.includes("/git/") && !(await api("GET", "git/ref/heads/main")).object)
        return [409, { message: "Git Repository is empty." }];
      const [status, body] = await forward(method, url, raw);
      const etag = `"${createHash("sha1").update(body).digest("hex")}"`;
      return method === "GET" && headers["if-none-match"] === etag ? [304] : [status, body, { etag }];
    },
    () => [401, { message: "Bad credentials" }],
  );
  const head = async () => {
    const { sha } = (await api("GET", "git/ref/heads/main")).object;
    return { sha, tree: (await api("GET", `git/commits/${sha}`)).tree.sha };
  };
  /** By the hash of a blob, which never changes. */
  const texts = new Map();
  const files = async () => {
    const blobs = (await api("GET", `git/trees/${(await head()).tree}?recursive=1`)).tree.filter(
      ({ type }) => type === "blob",
    );
    const read = async ({ path, sha }) => {
      if (!texts.has(sha))
        texts.set(sha, Buffer.from((await api("GET", `git/blobs/${sha}`)).content, "base64").toString());
      return [path, texts.get(sha)];
    };
    return Object.fromEntries(await Promise.all(blobs.map(read)));
  };
  /** Null removes a file. */
  const commit = async (changes) => {
    const before = await head();
    const tree = Object.entries(changes).map(([path, content]) => ({
      path,
      mode: "100644",
      type: "blob",
      ...(content === null ? { sha: null } : { content }),
    }));
    const made = await api("POST", "git/trees", { base_tree: before.tree, tree });
    await api(
      "PATCH",
      "git/refs/heads/main",
      await api("POST", "git/commits", { message: "By hand", tree: made.sha, parents: [before.sha] }),
    );
  };
  const changeParts = async (change) =>
    commit(
      Object.fromEntries(
        Object.entries(await files())
          .filter(([path]) => path.endsWith(".json"))
          .map(([path, text]) => [path, change(text)]),
      ),
    );
  const closeProxy = service.close;
  return Object.assign(service, {
    files,
    commit,
    env: {
      STORY_TELLER_BACKEND: "github",
      THREADFORGE_STORAGE_REPO: "memory",
      GITHUB_TOKEN: KEY,
      GITHUB_API_URL: service.url,
    },
    missing: { THREADFORGE_STORAGE_REPO: "writer/absent" },
    isStoring: ({ method }) => method === "PATCH",
    contents: async () =>
      Object.entries(await files())
        .flat()
        .join("\n"),
    countStreams: async () =>
      new Set(
        Object.keys(await files())
          .filter((path) => path.endsWith(".json"))
          .map(dirname),
      ).size,
    lose: () => changeParts(() => null),
    damage: () => changeParts((text) => text.slice(0, -9)),
    close: () => Promise.all([closeProxy(), emulator.close()]),
  });
}
