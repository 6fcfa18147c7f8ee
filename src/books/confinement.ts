import { existsSync, lstatSync, readdirSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { isInside } from "../text/paths.ts";

/** The path itself, or the nearest folder above it that is there. A broken link is there. */
function nearestPresent(path: string): string {
  try {
    lstatSync(path);
    return path;
  } catch {
    return nearestPresent(dirname(path));
  }
}

/** Whether a path, and everything under it, lies in `root` once symbolic links are followed. */
export function isConfined(path: string, root: string): boolean {
  if (!existsSync(root)) return isInside(root, path);
  const realRoot = realpathSync.native(root);
  const seen = new Set<string>();
  const holds = (present: string, isWhole: boolean): boolean => {
    const real = existsSync(present) && realpathSync.native(present);
    if (!real || !isInside(realRoot, real)) return false;
    if (!isWhole || seen.has(real) || !statSync(real).isDirectory()) return true;
    seen.add(real);
    return readdirSync(real, { withFileTypes: true }).every(
      (item) => item.isFile() || holds(join(real, item.name), true),
    );
  };
  if (!isInside(root, path) && !isInside(realRoot, path)) return false;
  const present = nearestPresent(path);
  return holds(present, present === path);
}
