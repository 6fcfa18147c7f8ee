import type { IncomingMessage } from "node:http";
import type { MiddlewareHandler } from "hono";
import { HttpError } from "./authenticator.ts";
import type { Environment } from "./exchange.ts";

function describeExcess(maxBytes: number): HttpError {
  const limit = maxBytes < 2 ** 20 ? `${maxBytes / 2 ** 10} KB` : `${maxBytes / 2 ** 20} MB`;
  return new HttpError(413, `The request is over the limit of ${limit}.`, { connection: "close" });
}

async function readChunks(incoming: IncomingMessage, maxBytes: number): Promise<Buffer<ArrayBuffer>> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    // Destroying the request would take the answer's socket with it.
    for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
      bytes += chunk.length;
      if (bytes > maxBytes) break;
      chunks.push(chunk);
    }
  } catch {
    throw new HttpError(400, "The request was cut short.");
  }
  if (bytes > maxBytes) throw describeExcess(maxBytes);
  return Buffer.concat(chunks);
}

/** Hono's own limit copies the request, which Node's `Request` cannot do with the adapter's stand-in for one. */
export function limitBody(maxBytes: number): MiddlewareHandler<Environment> {
  return async ({ env: { incoming }, req }, next) => {
    // Node holds a body to its stated length, and looking at the stream would cost more than most calls.
    if (Number(incoming.headers["content-length"]) > maxBytes) throw describeExcess(maxBytes);
    if (incoming.headers["transfer-encoding"] && !["GET", "HEAD", "TRACE"].includes(req.method)) {
      const { url, method, headers, signal } = req.raw;
      req.raw = new Request(url, { method, headers, signal, body: await readChunks(incoming, maxBytes) });
    }
    await next();
  };
}

/** The parsed form is kept with the request, so that no later reading of it can fail. */
export const checkForm: MiddlewareHandler<Environment> = async ({ req }, next) => {
  if (req.method === "POST")
    await req.parseBody().catch(() => {
      throw new HttpError(400, "The form did not arrive whole. Go back and send it again.");
    });
  await next();
};
