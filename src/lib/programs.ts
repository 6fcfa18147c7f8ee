import { accessSync, constants, statSync } from "node:fs";
import { delimiter, isAbsolute, join, relative } from "node:path";
import { unquote } from "./paths.ts";

function isProgram(path: string): boolean {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return false;
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/**
 * A program's full path, from PATH alone. Given a bare name, Windows looks in the working folder first, and so would run
 * whatever a cloned repository holds. A relative entry of PATH does the same anywhere, as does the one that npx adds.
 */
export function findProgram(
  name: string,
  environment: Record<string, string | undefined>,
  workingFolder: string,
): string | undefined {
  const isWindows = process.platform === "win32";
  const variable = isWindows ? Object.keys(environment).find((key) => /^path$/i.test(key)) : "PATH";
  return (environment[variable ?? "PATH"] ?? "/usr/bin:/bin")
    .split(delimiter)
    .map(unquote)
    .filter(
      (folder) =>
        isAbsolute(folder) && relative(workingFolder, folder) !== "" && !/node_modules[\\/]\.bin/.test(folder),
    )
    .map((folder) => join(folder, isWindows ? `${name}.exe` : name))
    .find(isProgram);
}
