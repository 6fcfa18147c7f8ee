import { homedir } from "node:os";
import { isAbsolute, join, posix, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { InputError } from "./errors.ts";

const DRIVE_PATH = /^([a-z]):(?:[\\/]|$)/i;
const WSL_MOUNT = /^\/mnt\/([a-z])(?:\/|$)/i;
const WSL_SHARE = /^[\\/]{2}wsl(?:\$|\.localhost)[\\/][^\\/]+/i;

export function unquote(text: string): string {
  return text.trim().replace(/^(["'])(.*)\1$/s, "$2");
}

function readFileUrl(url: string): string {
  try {
    return fileURLToPath(url.replace(/%(?![\da-f]{2})/gi, "%25"));
  } catch {
    throw new InputError(`${url} names no file.`);
  }
}

/** The absolute path that a person means: quotes dropped, `~` expanded, and Windows and WSL forms translated. */
export function resolvePath(typed: string, from: string): string {
  const path = unquote(typed);
  if (/^file:\/\/\//i.test(path)) return readFileUrl(path);
  if (/^~(?:[\\/]|$)/.test(path)) return join(homedir(), ...path.slice(1).split(/[\\/]/));
  if (process.platform === "win32") return resolve(from, path.replace(WSL_MOUNT, "$1:/"));
  if (!DRIVE_PATH.test(path) && !WSL_SHARE.test(path)) return resolve(from, path);
  const mounted = path
    .replace(WSL_SHARE, "/")
    .replace(DRIVE_PATH, (_, drive: string) => `/mnt/${drive.toLowerCase()}/`);
  return resolve(mounted.replaceAll("\\", "/"));
}

/** One spelling for each absolute folder, whichever system wrote it: `C:\X\y` and `/mnt/c/x/y` both give `c:/x/y`. */
export function folderKey(path: string): string {
  const slashed = path.normalize("NFC").replace(WSL_SHARE, "/").replaceAll("\\", "/").replace(WSL_MOUNT, "$1:/");
  const key = posix.normalize(slashed).replace(/(?<=.)\/$/, "");
  return DRIVE_PATH.test(key) ? key.toLowerCase() : key;
}

/** The last part of a path from any system. */
export function folderName(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? "";
}

/** By their spelling alone. A folder is inside itself. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** As in `db.ts:12` or `db.ts#L12-L20`. */
export const CITED_LINES = /(?::|#L)\d+(?:[-:]L?\d+)?$/;

/** A cited file or folder in one spelling, whichever of its lines are meant. */
export const toBarePath = (cited: string): string =>
  cited
    .replace(CITED_LINES, "")
    .replaceAll("\\", "/")
    .replace(/^\.\/|(?<=[^/])\/+$/g, "")
    .normalize("NFC");
