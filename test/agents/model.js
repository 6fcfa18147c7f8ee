// A stand-in model for real hosts, in Anthropic's Messages format and OpenAI's Responses format.
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const event = (type, fields) => `event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`;

function asMessage({ text, tool, input }, id) {
  const usage = { input_tokens: 10, output_tokens: 10 };
  const [content_block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${id}`, name: tool, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(input) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ];
  return [
    event("message_start", {
      message: { id: `msg_${id}`, type: "message", role: "assistant", model: "stand-in", content: [], usage },
    }),
    event("content_block_start", { index: 0, content_block }),
    event("content_block_delta", { index: 0, delta }),
    event("content_block_stop", { index: 0 }),
    event("message_delta", { delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage }),
    event("message_stop"),
  ];
}

function asResponse({ text, tool, namespace, input }, id) {
  const call =
    typeof input === "string"
      ? { type: "custom_tool_call", input }
      : { type: "function_call", namespace, arguments: JSON.stringify(input) };
  const item = tool
    ? { ...call, call_id: `call_${id}`, name: tool }
    : { type: "message", id: `msg_${id}`, role: "assistant", content: [{ type: "output_text", text }] };
  const usage = { input_tokens: 10, output_tokens: 10, total_tokens: 20 };
  return [
    event("response.created", { response: { id } }),
    event("response.output_item.done", { item }),
    event("response.completed", { response: { id, usage } }),
  ];
}

/** Gives the `replies` in order, and repeats the last. Each is `{ text }`, `{ tool, input }` or a function of the request. */
export async function startModel(replies) {
  const requests = [];
  const server = createServer(async (incoming, response) => {
    const body = await json(incoming).catch(() => undefined);
    const format = { "/v1/messages": asMessage, "/v1/responses": asResponse }[incoming.url.split("?")[0]];
    if (!body || !format) return response.writeHead(404).end();
    // A host also asks for titles and the like, with no tools.
    const isTurn = JSON.stringify(body).includes('"tools":[{');
    const next = isTurn ? replies[Math.min(requests.push(body), replies.length) - 1] : { text: "Untitled" };
    const reply = typeof next === "function" ? next(body) : next;
    response.writeHead(200, { "content-type": "text/event-stream" }).end(format(reply, crypto.randomUUID()).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => server.close().closeAllConnections(),
  };
}
