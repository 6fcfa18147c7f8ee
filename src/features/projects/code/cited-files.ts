import { hash } from "node:crypto";
import { readFileSync, type Stats, statSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { LRUCache } from "lru-cache";
import { CITED_LINES, isInside, resolvePath, unquote } from "../../../lib/paths.ts";

/** A larger file is known by its size alone. */
const MAX_HASHED_BYTES = 8 * 1024 * 1024;
const DIGEST_CHARS = 12;

const digests = new LRUCache<string, string>({ max: 10_000 });

/** A cited file as every clone knows it: from the top of the repository, with forward slashes. */
export function normaliseCitation(typed: string, top: string | undefined): string {
  const path = unquote(typed);
  const inside = top && /^(?:[~/\\]|[a-z]:)/i.test(path) ? relative(top, resolvePath(path, top)) : "";
  const isInside = inside !== "" && !inside.startsWith("..") && !isAbsolute(inside);
  return (isInside ? inside : path).replaceAll("\\", "/").replace(/^\.\//, "");
}

function statIfPresent(path: string): Stats | undefined {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
}

function contentDigest(path: string): string {
  try {
    const content = readFileSync(path, "latin1").replace(/^\xef\xbb\xbf|\r(?=\n)/g, "");
    return hash("sha256", content, "base64url").slice(0, DIGEST_CHARS);
  } catch {
    return "unreadable";
  }
}

/** The same for a file whatever its line ends. Undefined if it is not there, or not in this folder. */
export function hashFile(top: string, file: string): string | undefined {
  const path = resolve(top, file);
  const stat = isInside(top, path) ? statIfPresent(path) : undefined;
  if (!stat) return CITED_LINES.test(file) ? hashFile(top, file.replace(CITED_LINES, "")) : undefined;
  if (!stat.isFile()) return "folder";
  if (stat.size > MAX_HASHED_BYTES) return `${stat.size} bytes`;
  const key = [path, stat.ino, stat.size, stat.mtimeMs, stat.ctimeMs].join();
  const digest = digests.get(key) ?? contentDigest(path);
  digests.set(key, digest);
  return digest;
}
