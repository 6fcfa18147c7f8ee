import { existsSync, lstatSync, readdirSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { isInside } from "../../lib/paths.ts";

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
    if (!existsSync(present)) {
      // A broken link, such as an editor's lock, is judged by where writing through it would land.
      const target = resolve(realpathSync.native(dirname(present)), readlinkSync(present));
      return (
        !seen.has(present) && seen.add(present) && isInside(realRoot, target) && holds(nearestPresent(target), false)
      );
    }
    const real = realpathSync.native(present);
    if (!isInside(realRoot, real)) return false;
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
