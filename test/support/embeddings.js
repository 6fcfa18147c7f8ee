import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

const DIMENSIONS = 96;
/** Words of one group mean the same to the stand-in. It knows no others. */
const SUBJECTS = [
  /\b(?:ship|releases?|launch)\b/gi,
  /\b(?:dog|puppy|hound)\b/gi,
  /\b(?:boat|vessel|ferry)\b/gi,
  /\b(?:money|salary|wages)\b/gi,
];

function embed(text) {
  const vector = Array.from({ length: DIMENSIONS }, () => 0);
  let seed = [...text].reduce((sum, char) => (sum * 31 + char.codePointAt(0)) % 2_147_483_647, 7);
  seed = (seed * 48_271) % 2_147_483_647;
  const subjects = SUBJECTS.flatMap((words, subject) => (text.match(words) ? subject : []));
  // Each subject has dimensions of its own. Any other text points somewhere among the rest.
  for (const subject of subjects) vector.fill(1, 8 * subject, 8 * subject + 8);
  vector[8 * SUBJECTS.length + (seed % (DIMENSIONS - 8 * SUBJECTS.length))] = 1;
  return vector;
}

/** A server on loopback, closed when the test ends. Answers its address. */
export async function listen(handle) {
  const server = createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** A stand-in for an OpenAI-compatible embeddings server. `before(texts)` may wait, or answer a status to fail with. */
export async function startEmbedder() {
  const embedder = { texts: [], before: async () => {} };
  embedder.url = await listen(async (request, response) => {
    const answer = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const refuse = (status, message) => answer(status, { error: { message } });
    if (request.method !== "POST" || request.url !== "/v1/embeddings") return refuse(404, "No such path");
    const { model, input, encoding_format } = await json(request);
    if (!/^(?:small|large)$/.test(model)) return refuse(404, `No model ${model}`);
    const isValid = Array.isArray(input) && input.length > 0 && input.every((text) => typeof text === "string" && text);
    if (!isValid || encoding_format !== "float") return refuse(400, "Invalid input");
    const status = await embedder.before(input);
    if (status) return refuse(status, `Overloaded, ${request.headers.authorization}`);
    embedder.texts.push(...input);
    const data = input.map((text, index) => ({
      index,
      embedding: model === "large" ? embed(text).reverse() : embed(text),
    }));
    answer(200, { object: "list", model, data, usage: { prompt_tokens: 10 * input.length } });
  });
  embedder.env = { OPENAI_BASE_URL: `${embedder.url}/v1`, THROUGHLINE_EMBEDDING_MODEL: "openai:small" };
  return embedder;
}
