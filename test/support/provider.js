// A stand-in for the model providers, in their four wire formats. What each model does is scripted by its id.
import { hash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

const toText = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? JSON.stringify(part)).join("\n");
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, fields) => `event: ${type}\n${data({ type, ...fields })}`;
const block = (index, content_block, ...deltas) =>
  event("content_block_start", { index, content_block }) +
  deltas.map((delta) => event("content_block_delta", { index, delta })).join("") +
  event("content_block_stop", { index });
const choice = (delta, finish_reason = null) => data({ choices: [{ index: 0, delta, finish_reason }] });
const candidate = (parts, more) => data({ candidates: [{ content: { role: "model", parts }, ...more }] });

const outputItem = (output_index, item, between = "") =>
  event("response.output_item.added", { output_index, item }) +
  between +
  event("response.output_item.done", { output_index, item: { ...item, status: "completed" } });

/** Anthropic signs thinking over all of the prompt before it. Cache marks are no part of that. */
const sign = ({ system, tools, messages }, count = messages.length) =>
  hash(
    "sha256",
    JSON.stringify([system, tools, messages.slice(0, count)], (key, value) =>
      key === "cache_control" ? undefined : value,
    ),
  );

const FORMATS = {
  anthropic: {
    read: ({ system, messages }) => ({ system: toText(system), messages }),
    start: event("message_start", {
      message: { id: "m", role: "assistant", usage: { input_tokens: 100, output_tokens: 1 } },
    }),
    findFault: (body) =>
      body.messages.some(({ content }, index) =>
        content.some?.(({ type, signature }) => type === "thinking" && signature !== sign(body, index)),
      ) && "Invalid `signature` in `thinking` block",
    thinking: (thinking, body) =>
      block(
        0,
        { type: "thinking", thinking: "" },
        { type: "thinking_delta", thinking },
        { type: "signature_delta", signature: sign(body) },
      ),
    text: (text) => block(1, { type: "text", text: "" }, { type: "text_delta", text }),
    tool: (name, input, id) =>
      block(
        2,
        { type: "tool_use", id, name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ),
    error: (message) => event("error", { error: { type: "api_error", message } }),
    end: (why) =>
      event("message_delta", {
        delta: { stop_reason: { stop: "end_turn", length: "max_tokens", tool: "tool_use", refusal: "refusal" }[why] },
        usage: { output_tokens: 10 },
      }) + event("message_stop"),
  },
  gemini: {
    read: ({ systemInstruction, contents }) => ({
      system: toText(systemInstruction?.parts),
      messages: contents.map(({ role, parts }) => ({ role: role === "model" ? "assistant" : role, content: parts })),
    }),
    start: "",
    thinking: (text) => candidate([{ text, thought: true }]),
    text: (text) => candidate([{ text }]),
    tool: (name, args) => candidate([{ functionCall: { name, args } }]),
    error: (message) => data({ error: { code: 500, message, status: "INTERNAL" } }),
    end: (why) =>
      data({
        candidates: [{ finishReason: { length: "MAX_TOKENS", refusal: "SAFETY" }[why] ?? "STOP" }],
        usageMetadata: { promptTokenCount: 100, candidatesTokenCount: 10 },
      }),
  },
  responses: {
    read: ({ input: [system, ...items] }) => ({
      system: toText(system.content),
      messages: items.map(({ role = "tool", content, ...item }) => ({
        role,
        content: content ?? JSON.stringify(item),
      })),
    }),
    findFault({ input, store }) {
      if (input.some(({ type }) => !type))
        return "Invalid value: ''. Supported values are: 'message', 'function_call'.";
      const isByReference = ({ type, encrypted_content }) =>
        type === "item_reference" || (type === "reasoning" && !encrypted_content);
      return store === false && input.some(isByReference) && "Items are not persisted when `store` is set to false.";
    },
    start: event("response.created", { response: { id: "r", created_at: 1, model: "m" } }),
    thinking: (_, { include }) =>
      outputItem(0, {
        type: "reasoning",
        id: "rs_1",
        encrypted_content: include?.includes("reasoning.encrypted_content") ? "sealed" : null,
      }),
    text: (delta) =>
      outputItem(
        1,
        { type: "message", id: "msg_1" },
        event("response.output_text.delta", { item_id: "msg_1", output_index: 1, delta }),
      ),
    tool: (name, input, id) =>
      outputItem(2, { type: "function_call", id: `fc_${id}`, call_id: id, name, arguments: JSON.stringify(input) }),
    error: (message) =>
      event("error", { sequence_number: 1, error: { type: "server_error", code: "server_error", message } }),
    end(why) {
      const reason = { length: "max_output_tokens", refusal: "content_filter" }[why];
      return event(reason ? "response.incomplete" : "response.completed", {
        response: { incomplete_details: reason && { reason }, usage: { input_tokens: 100, output_tokens: 10 } },
      });
    },
  },
  openai: {
    read: ({ messages: [system, ...messages] }) => ({ system: system.content, messages }),
    start: choice({ role: "assistant" }),
    thinking: (reasoning_content) => choice({ reasoning_content }),
    text: (content) => choice({ content }),
    tool: (name, input, id) =>
      choice({
        tool_calls: [{ index: 0, id, type: "function", function: { name, arguments: JSON.stringify(input) } }],
      }),
    error: (message) => data({ error: { message } }),
    end: (why) =>
      `${choice({}, { tool: "tool_calls", refusal: "content_filter" }[why] ?? why)}${data({ choices: [], usage: { prompt_tokens: 100, completion_tokens: 10 } })}data: [DONE]\n\n`,
  },
};

/** `reply` is a text, or `{ text, thinking, tool: [name, input], end }`, or `{ status, message, headers }`. `queuedMs` delays it with keep-alives. */
async function answer(response, format, reply, { body: asked }, count) {
  const {
    status,
    message,
    headers,
    text,
    thinking,
    tool,
    queuedMs = 0,
    end = tool ? "tool" : "stop",
  } = typeof reply === "string" ? { text: reply } : reply;
  if (status) {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    return response.end(
      JSON.stringify({ type: "error", error: { type: "error", code: status, status: "ERROR", message } }),
    );
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const start = Date.now(); Date.now() - start < queuedMs && !response.destroyed; await sleep(20))
    response.write(": keep-alive\n\n");
  const body = [
    format.start,
    thinking && format.thinking(thinking, asked),
    text && format.text(text),
    tool && format.tool(...tool, `call${count}`),
  ];
  response.write(body.filter(Boolean).join(""));
  if (end !== "hang") response.end(end === "cut" ? "" : end === "error" ? format.error("It broke.") : format.end(end));
}

function chooseFormat(url) {
  if (url.endsWith("/v1/messages")) return FORMATS.anthropic;
  if (url.endsWith("/responses")) return FORMATS.responses;
  return url.includes("/v1beta/") ? FORMATS.gemini : FORMATS.openai;
}

/** `script` gives each model id a reply, a list of them (the last repeats), or a function of the request. */
export async function startProvider(script, { keepsRequests = true } = {}) {
  const requests = [];
  const of = (model) => requests.filter((request) => request.model === model);
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const { url, headers } = incoming;
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const format = chooseFormat(url);
    const model = body.model ?? decodeURIComponent(url.match(/models\/(.*):/)[1]);
    const { system, messages: raw } = format.read(body);
    const messages = raw.map(({ role, content }) => ({ role, content: toText(content) }));
    const text = [system, ...messages.map(({ content }) => content)].join("\n");
    const request = {
      url,
      headers,
      body,
      model,
      system,
      messages,
      text,
      last: messages.at(-1).content,
      isClosed: false,
    };
    response.on("close", () => Object.assign(request, { isClosed: true }));
    const count = of(model).length;
    if (keepsRequests) requests.push(request);
    const replies = [script[model] ?? script["*"] ?? { status: 404, message: `model: ${model} not found` }].flat();
    const fault = format.findFault?.(body);
    const reply = fault ? { status: 400, message: fault } : replies[Math.min(count, replies.length - 1)];
    await answer(response, format, typeof reply === "function" ? await reply(request) : reply, request, count);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${server.address().port}`;
  return {
    url,
    requests,
    of,
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "anthropic-key-0123456789",
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "gemini-key-0123456789",
      OPENAI_BASE_URL: `${url}/v1`,
      OPENAI_API_KEY: "openai-key-0123456789",
      STORYWRIGHT_ANTHROPIC_RETRY_DELAY_SECONDS: "0.01",
    },
    close: () => server.close().closeAllConnections(),
  };
}
