// A stand-in for the model providers, in their three wire formats. What each model does is scripted by its id.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const toText = (content) =>
  typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? JSON.stringify(part)).join("\n");
const data = (value) => `data: ${JSON.stringify(value)}\n\n`;
const event = (type, fields) => `event: ${type}\n${data({ type, ...fields })}`;
const block = (index, content_block, delta) =>
  event("content_block_start", { index, content_block }) +
  event("content_block_delta", { index, delta }) +
  event("content_block_stop", { index });
const choice = (delta, finish_reason = null) => data({ choices: [{ index: 0, delta, finish_reason }] });
const candidate = (parts, more) => data({ candidates: [{ content: { role: "model", parts }, ...more }] });

const FORMATS = {
  anthropic: {
    read: ({ system, messages }) => ({ system: toText(system), messages }),
    start: event("message_start", {
      message: { id: "m", role: "assistant", usage: { input_tokens: 100, output_tokens: 1 } },
    }),
    thinking: (thinking) => block(0, { type: "thinking", thinking: "" }, { type: "thinking_delta", thinking }),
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

/** `reply` is a text, or `{ text, thinking, tool: [name, input], end }`, or `{ status, message, headers }`. */
function answer(response, format, reply, count) {
  const {
    status,
    message,
    headers,
    text,
    thinking,
    tool,
    end = tool ? "tool" : "stop",
  } = typeof reply === "string" ? { text: reply } : reply;
  if (status) {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    return response.end(
      JSON.stringify({ type: "error", error: { type: "error", code: status, status: "ERROR", message } }),
    );
  }
  response.writeHead(200, { "content-type": "text/event-stream" });
  const body = [
    format.start,
    thinking && format.thinking(thinking),
    text && format.text(text),
    tool && format.tool(...tool, `call${count}`),
  ];
  response.write(body.filter(Boolean).join(""));
  if (end !== "hang") response.end(end === "cut" ? "" : end === "error" ? format.error("It broke.") : format.end(end));
}

/** `script` gives each model id a reply, a list of them (the last repeats), or a function of the request. */
export async function startProvider(script, { keepsRequests = true } = {}) {
  const requests = [];
  const of = (model) => requests.filter((request) => request.model === model);
  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const { url, headers } = incoming;
    const body = await json(incoming).catch(() => undefined);
    if (!body) return;
    const format = FORMATS[url.endsWith("/v1/messages") ? "anthropic" : url.includes("/v1beta/") ? "gemini" : "openai"];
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
    const reply = replies[Math.min(count, replies.length - 1)];
    answer(response, format, typeof reply === "function" ? await reply(request) : reply, count);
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
