import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, relative } from "node:path";
import picomatch from "picomatch";
import type { Attachment, Omission } from "../../../context/attachment.ts";
import { InputError, isSystemError } from "../../../lib/errors.ts";
import { decodeText } from "../../../lib/files.ts";
import { CITED_LINES, resolvePath } from "../../../lib/paths.ts";
import type { Masker } from "../../../tool/masking/masker.ts";
import { realPath } from "../identity/locate.ts";
import { IGNORED, type Workspace } from "./workspace.ts";

const MAX_FILE_BYTES = 3_500_000;
/** Several times what any prompt takes. Reading and masking more would only cost time. */
export const MAX_READ_CHARS = 2_000_000;
/** A longer text hardly fits any prompt, and must not use up what may be read of the others. */
export const MAX_TEXT_CHARS = MAX_READ_CHARS / 4;
export const NO_ROOM = "It does not fit the prompt.";
export const BINARY = "It is binary.";
const IMAGE_NAME = /\.(?:png|jpe?g|gif|webp)$/i;
/** By how they begin: a provider refuses the whole request for one picture that is not what it is said to be. */
const IMAGE_TYPES = Object.entries({
  "image/png": /^\x89PNG\r\n/,
  "image/jpeg": /^\xff\xd8\xff/,
  "image/gif": /^GIF8[79]a/,
  "image/webp": /^RIFF.{4}WEBP/s,
});

export interface Found {
  /** Each with the absolute path that it was read from. */
  attachments: (Attachment & { path: string })[];
  omitted: Omission[];
}

interface Wanted {
  path: string;
  lines?: [first: number, last: number] | undefined;
}

const isExclusion = (pattern: string, folder: string): boolean =>
  pattern.startsWith("!") && !existsSync(resolvePath(pattern, folder));

const toSlashes = (path: string): string => path.replaceAll("\\", "/");

/** The longest start of a path that is there. It is taken as it is spelled, even with brackets in it. */
const findBase = (path: string): string =>
  existsSync(path) || dirname(path) === path ? path : findBase(dirname(path));

function splitLines(pattern: string, top: string): { path: string; lines?: Wanted["lines"]; suffix: string } {
  const [suffix = ""] = (!existsSync(resolvePath(pattern, top)) && pattern.match(CITED_LINES)) || [];
  const [first, last = first] = suffix.match(/\d+/g)?.map(Number) ?? [];
  return {
    path: pattern.slice(0, pattern.length - suffix.length),
    suffix,
    ...(first !== undefined && { lines: [first, last ?? first] }),
  };
}

/** A pattern as it is remembered: from the top. It may be typed from the caller's folder, from the top, or in full. */
export function anchorPattern(workspace: Workspace, folder: string, typed: string): string {
  if (isExclusion(typed, folder)) return `!${anchorPattern(workspace, folder, typed.slice(1))}`;
  const { path, suffix } = splitLines(typed, folder);
  const isThere = (absolute: string): boolean =>
    existsSync(absolute) || /^[^/]*[*?[{]/.test(toSlashes(relative(findBase(absolute), absolute)));
  const candidates = [folder, workspace.top].map((from) => resolvePath(path, from));
  const absolute = candidates.find(isThere) ?? candidates[0] ?? path;
  const name = workspace.name(absolute);
  // The project itself may have been reached through a link.
  return (name === absolute ? workspace.name(realPath(absolute)) : name) + suffix;
}

async function expand(workspace: Workspace, pattern: string, omitted: Omission[]): Promise<Wanted[]> {
  const { path: typed, lines } = splitLines(pattern, workspace.top);
  const path = resolvePath(typed, workspace.top);
  const existing = findBase(path);
  const rest = toSlashes(relative(existing, path));
  const glob = /[*?[{]/.test(rest) ? rest : undefined;
  const base = glob ? existing : path;
  const reason = workspace.findBar(base) ?? (existsSync(base) ? undefined : "It does not exist.");
  if (reason) omitted.push({ name: pattern, reason });
  if (reason) return [];
  if (!statSync(base).isDirectory()) return [{ path, lines }];
  const folder = realpathSync.native(base);
  const { files, ignored } = await workspace.list(folder);
  const matches = glob ? picomatch(glob, { dot: true }) : (): boolean => true;
  // A submodule is listed as one item, and is named for what a glob may have missed in it.
  const isWanted = (found: string): boolean =>
    matches(toSlashes(relative(folder, found))) || (rest.includes("**") && existsSync(`${found}/.git`));
  const [wanted, unwanted] = [files.filter(isWanted), ignored.filter(isWanted)];
  omitted.push(...unwanted.map((found) => ({ name: workspace.name(found), reason: IGNORED })));
  if (wanted.length + unwanted.length === 0)
    omitted.push({ name: pattern, reason: "No file that may be read matches it." });
  return wanted.map((found) => ({ path: found, lines }));
}

/** A file's text or picture, or else why it has none to show. */
export function readContent(path: string): Pick<Attachment, "text" | "image"> | string {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) return "It is a link to a folder, a repository of its own, or no ordinary file.";
    if (stats.size > MAX_FILE_BYTES) return `It is over the limit of ${MAX_FILE_BYTES} bytes.`;
    const bytes = readFileSync(path);
    if (IMAGE_NAME.test(path)) {
      const [mediaType] = IMAGE_TYPES.find(([, start]) => start.test(bytes.toString("latin1", 0, 12))) ?? [];
      return mediaType ? { text: "", image: { mediaType, bytes } } : "It is not the picture that its name says.";
    }
    const text =
      bytes.subarray(0, 8000).includes(0) && bytes[0] !== 0xff && bytes[0] !== 0xfe ? "\0" : decodeText(path, bytes);
    return text.includes("\0") ? BINARY : { text };
  } catch (error) {
    if (error instanceof InputError) return "It is binary, or its encoding is not UTF-8.";
    if (isSystemError(error)) return "It cannot be read.";
    throw error;
  }
}

function numberLines(text: string, [first, last]: NonNullable<Wanted["lines"]>): string {
  const lines = text.replace(/\n$/, "").split("\n");
  return lines
    .slice(Math.max(0, first - 1), last)
    .map((line, index) => `${Math.max(1, first) + index}\t${line}`)
    .join("\n");
}

/** Those of these files that may not be shown, each with the reason. A link is judged by its target as well. */
export async function findBars(workspace: Workspace, paths: string[]): Promise<Map<string, string>> {
  const bars = new Map(
    paths.flatMap((path): [string, string][] => [workspace.findBar(path) ?? []].flat().map((reason) => [path, reason])),
  );
  const targets = new Map(paths.filter((path) => !bars.has(path)).map((path) => [path, realPath(path)]));
  const ignored = await workspace.selectIgnored([...new Set(targets.values())]);
  for (const [path, target] of targets) if (ignored.has(target)) bars.set(path, IGNORED);
  return bars;
}

/** The present text of all that some patterns name, in their order, and each file once. */
export async function readFiles(workspace: Workspace, patterns: string[], masker: Masker): Promise<Found> {
  const found: Found = { attachments: [], omitted: [] };
  const exclusions = patterns.filter((pattern) => isExclusion(pattern, workspace.top));
  const isExcluded = picomatch(
    exclusions.flatMap((pattern) => [pattern.slice(1), `${pattern.slice(1)}/**`]),
    { dot: true },
  );
  const expanded = await Promise.all(
    patterns
      .filter((pattern) => !exclusions.includes(pattern))
      .map((pattern) => expand(workspace, pattern, found.omitted)),
  );
  const all = expanded.flat().filter(({ path }) => !isExcluded(workspace.name(path)));
  const whole = new Set(all.flatMap(({ path, lines }) => (lines ? [] : path)));
  const named = new Map(
    all.map((wanted) => [workspace.name(wanted.path) + (wanted.lines ? `:${wanted.lines.join("-")}` : ""), wanted]),
  );
  const bars = await findBars(
    workspace,
    all.map(({ path }) => path),
  );
  let chars = 0;
  for (const [name, { path, lines }] of named) {
    const content = bars.get(path) ?? (chars > MAX_READ_CHARS ? NO_ROOM : readContent(path));
    if (typeof content === "string" || (!lines && content.text.length > MAX_TEXT_CHARS)) {
      found.omitted.push({ name, reason: typeof content === "string" ? content : NO_ROOM });
      continue;
    }
    // A long file may be left out, and then its lines are all that is shown of it.
    if (lines && whole.has(path) && content.text.length < MAX_READ_CHARS / 20) continue;
    const text = content.image
      ? ""
      : numberLines(await masker.code(content.text), lines ?? [1, Number.POSITIVE_INFINITY]);
    if (lines && !text && !content.image) {
      found.omitted.push({ name, reason: "It has no such lines." });
      continue;
    }
    chars += text.length + (content.image ? MAX_READ_CHARS / 20 : 0);
    found.attachments.push({ ...content, name, kind: "file", text, path });
  }
  return found;
}
