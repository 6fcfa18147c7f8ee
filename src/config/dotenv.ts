import { existsSync } from "node:fs";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { parse } from "dotenv";
import { ConfigError } from "../lib/errors.ts";
import { readBytes } from "../lib/files.ts";
import { isFolderVariable, isVariable } from "./names.ts";
import { expandHome, type Variables } from "./variables.ts";

const MAX_BYTES = 1024 * 1024;
const NOT_UTF8 = "\ufffd";
/** Stands in for a backslash while parsing, which would make a line break of the `\n` in `"C:\Users\nora"`. */
const BACKSLASH = "\uf8fe";

export interface DotenvLine {
  number: number;
  text: string;
  /** Undefined if the line sets nothing. */
  name: string | undefined;
  value: string;
}

export interface Dotenv {
  path: string;
  variables: Variables;
  /** Less comments and blank lines. */
  lines: DotenvLine[];
}

function parseEntries(text: string): [name: string, value: string][] {
  const entries = Object.entries(parse(text.replaceAll("\\", BACKSLASH)));
  return entries.map(([name, value]) => [name.toUpperCase(), value.replaceAll(BACKSLASH, "\\")]);
}

function listLines(text: string): DotenvLine[] {
  return text.split(/\r\n|\r|\n/).flatMap((line, index) => {
    const [name, value = ""] = parseEntries(line)[0] ?? [];
    return /^\s*(?:#|$)/.test(line) ? [] : { number: index + 1, text: line, name, value };
  });
}

/** As in `line 3 of ~/.throughline/.env`. Undefined if the file does not set it. */
export function locateVariable({ path, lines }: Dotenv, name: string): string | undefined {
  const line = lines.findLast((line) => line.name === name);
  return line && `line ${line.number} of ${path}`;
}

/** Going on would use a wrong key, or put the user's work in a wrong folder. */
function refuseMisreading(dotenv: Dotenv): void {
  for (const [name, value = ""] of Object.entries(dotenv.variables)) {
    const setting = `${name}, on ${locateVariable(dotenv, name)},`;
    if (isVariable(name) && value.includes(NOT_UTF8))
      throw new ConfigError(`${setting} has a byte that is not UTF-8.`, { next: "Save the file as UTF-8." });
    const reference =
      isFolderVariable(name) &&
      expandHome(value).match(/(?<=^|[,;:]\s*)(?:\$\w+|%\w+%)(?=[\\/,;:]|$)|(?<=[,;:]\s*)\$\{\w+\}/)?.[0];
    if (reference)
      throw new ConfigError(`${setting} has ${reference}, which is not expanded.`, {
        next: "Write the folder in full, or start it with ~ or $HOME.",
      });
  }
}

export function readDotenv(path: string): Dotenv {
  if (!existsSync(path))
    throw new ConfigError(`The settings file ${path} does not exist.`, { next: "Check --dotenv." });
  // Leniently, since a comment may be in any encoding.
  const text = legacyHookDecode(readBytes(path, MAX_BYTES), "utf-8");
  const dotenv = { path, variables: Object.fromEntries(parseEntries(text)), lines: listLines(text) };
  refuseMisreading(dotenv);
  return dotenv;
}
