import { parseDocument } from "yaml";

export const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;

/** Undefined for anything but a YAML mapping. */
function parseFields(yaml: string): Map<string, string> | undefined {
  const document = parseDocument(yaml, { schema: "failsafe" });
  try {
    const value: unknown = document.errors.length === 0 && document.toJS();
    if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
    return new Map(Object.entries(value).map(([name, field]) => [name.toLowerCase(), String(field ?? "")]));
  } catch (error) {
    // An alias without an anchor, which is how a glob such as `*.ts` reads.
    if (error instanceof ReferenceError) return undefined;
    throw error;
  }
}

/** Hosts write values without the quotes that YAML needs, as in `globs: *.ts`. Text between two rules stays text. */
export function splitFrontMatter(source: string): { fields: Map<string, string>; text: string } {
  const [matched = "", yaml = ""] = source.match(FRONT_MATTER) ?? [];
  const quoted = yaml.replace(/^([\w-]+): +([^\s"'|>].*)$/gm, (_, name, value) => `${name}: ${JSON.stringify(value)}`);
  const fields = parseFields(yaml) ?? parseFields(quoted);
  return { fields: fields ?? new Map(), text: fields ? source.slice(matched.length) : source };
}
