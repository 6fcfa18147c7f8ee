import { createHash } from "node:crypto";
import { createWriteStream, mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { errorMessage } from "../../lib/errors.ts";
import { ServiceError } from "../../lib/http-client.ts";

export interface Download {
  url: string;
  authorization: string | undefined;
  /** As npm writes it: `sha256-` or `sha512-`, and the digest in base64. */
  integrity: string | undefined;
  /** What to do if it fails. */
  remedy: string;
}

export type OnProgress = (done: number, total: number) => void;

/** Saves a file, and throws unless it is whole and has its pinned hash. `fetch` itself gives up on a silent server. */
export async function download(source: Download, file: string, onProgress: OnProgress): Promise<void> {
  const { url, authorization, integrity, remedy } = source;
  const { host, pathname } = new URL(url);
  const fail = (what: string, status?: number): ServiceError =>
    new ServiceError(`${host}${pathname} ${what}. Nothing was installed from it.`, { next: remedy, status });
  const algorithm = integrity?.split("-")[0] ?? "sha256";
  const hash = createHash(algorithm);
  try {
    const response = await fetch(url, { headers: authorization ? { authorization } : {} });
    const { body, ok, status, headers } = response;
    if (!ok || !body) {
      await body?.cancel();
      throw fail(`answered ${status}`, status);
    }
    const total = Number(headers.get("content-length"));
    mkdirSync(dirname(file), { recursive: true });
    await pipeline(async function* () {
      let done = 0;
      for await (const chunk of body) {
        hash.update(chunk);
        done += chunk.length;
        if (total > 0) onProgress(Math.min(done, total), total);
        yield chunk;
      }
    }, createWriteStream(file));
  } catch (error) {
    if (error instanceof ServiceError) throw error;
    throw fail(`could not be downloaded: ${errorMessage((error instanceof Error && error.cause) || error)}`);
  }
  if (integrity && integrity !== `${algorithm}-${hash.digest("base64")}`) throw fail("does not have its pinned hash");
}
