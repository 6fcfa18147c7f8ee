import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { InputError } from "../../lib/errors.ts";
import { valueAt } from "./value-at.ts";

type Path = (string | number)[];

export function read(text: string): Record<string, unknown> {
  try {
    return structuredClone(parse(text, { integersAsBigInt: "asNeeded" }));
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
function tableAt(path: Path): RegExp {
  const name = path.map((key) => String.raw`[ \t]*["']?${key}["']?[ \t]*`).join(String.raw`\.`);
  return new RegExp(
    String.raw`\n?^[ \t]*\[${name}(?:\.[^\]\n]*)?\].*(?:(?:\n[ \t]*(?:#.*)?)*\n[ \t]*[^\s#[].*)*\n?`,
    "gm",
  );
}

const commentsIn = (text: string): string[] =>
  text.match(/"(?:\\.|[^"\\\n])*"|'[^'\n]*'|#.*/g)?.filter((part) => part.startsWith("#")) ?? [];

export function remove(text: string, path: Path): string {
  const without = text.replace(tableAt(path), (match, offset) =>
    match.startsWith("\n") && offset > 0 && text[offset - 1] !== "\n" && offset + match.length < text.length
      ? "\n"
      : "",
  );
  return checked(text, without, path, undefined);
}

export function set(text: string, path: Path, value: unknown): string {
  const [section = "", name = ""] = path;
  const rest = remove(text, path);
  const [header, ...lines] = stringify({ [section]: { [name]: value } })
    .trimEnd()
    .split("\n");
  const table = [header, ...commentsIn(text.match(tableAt(path))?.join("\n") ?? ""), ...lines].join("\n");
  return checked(text, `${rest}${rest && "\n"}${table}\n`, path, value);
}
