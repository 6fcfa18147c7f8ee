import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { InputError } from "../../errors.ts";
import { valueAt } from "./hosts.ts";

type Path = (string | number)[];

export function read(text: string): Record<string, unknown> {
  try {
    return structuredClone(parse(text));
  } catch (error) {
    // Its own message quotes the lines around, which may hold a key.
    throw error instanceof TomlError ? new InputError(`line ${error.line} is not TOML`) : error;
  }
}

/** The lines are changed as text, so the result is parsed to see that they meant nothing else. */
function checked(before: string, after: string, [section = "", name = ""]: Path, value: unknown): string {
  const others = (text: string): unknown => {
    const { [section]: servers, ...rest } = read(text);
    return [rest, Object.entries(servers ?? {}).filter(([key]) => key !== name)];
  };
  try {
    if (
      isDeepStrictEqual(others(before), others(after)) &&
      isDeepStrictEqual(valueAt(read(after), [section, name]), value)
    )
      return after;
  } catch {
    // Tables written inline cannot be added to.
  }
  throw new InputError(`${section} is not written as [${section}.NAME] tables`);
}

/** A table and those under it, but for the comments after its last line. */
export function remove(text: string, path: Path): string {
  const name = path.map((key) => String.raw`[ \t]*["']?${key}["']?[ \t]*`).join(String.raw`\.`);
  const table = new RegExp(
    String.raw`\n?^[ \t]*\[${name}(?:\.[^\]\n]*)?\].*(?:(?:\n[ \t]*(?:#.*)?)*\n[ \t]*[^\s#[].*)*\n?`,
    "gm",
  );
  const without = text.replace(table, (match, offset) =>
    match.startsWith("\n") && offset > 0 && text[offset - 1] !== "\n" && offset + match.length < text.length
      ? "\n"
      : "",
  );
  return checked(text, without, path, undefined);
}

export function set(text: string, path: Path, value: unknown): string {
  const [section = "", name = ""] = path;
  const rest = remove(text, path);
  return checked(text, `${rest}${rest && "\n"}${stringify({ [section]: { [name]: value } }).trimEnd()}\n`, path, value);
}
