import { isDeepStrictEqual } from "node:util";
import {
  createScanner,
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { InputError } from "../../lib/errors.ts";
import { lineAt } from "../../lib/text/quotation.ts";

/*
 * jsonc-parser's own `modify` reformats the lines around a change and drops comments beside what it removes. These
 * edits touch nothing but the member itself, so that removing one gives back the very bytes.
 */

function parseStrictly(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first)
    throw new InputError(`line ${lineAt(text, first.offset)} is not JSON (${printParseErrorCode(first.error)})`);
  if (tree?.type !== "object") throw new InputError("it holds no JSON object");
  // An edit would go to the first, and a host reads the last.
  const names = tree.children?.map(({ children }) => children?.[0]?.value) ?? [];
  const doubled = names.find((name, index) => names.indexOf(name) < index);
  if (doubled) throw new InputError(`it has "${doubled}" twice`);
  return tree;
}

const splice = (text: string, start: number, end: number, middle = ""): string =>
  text.slice(0, start) + middle + text.slice(end);
const findEnd = ({ offset, length }: Node): number => offset + length;
const indentAt = (text: string, offset: number): string =>
  text.slice(text.lastIndexOf("\n", offset) + 1).match(/^[ \t]*/)?.[0] ?? "";
const detectIndent = (text: string): string => text.match(/^[ \t]+(?=")/m)?.[0] ?? "  ";
const written = (text: string, value: unknown, indent: string): string =>
  JSON.stringify(value, null, detectIndent(text)).replaceAll("\n", `\n${indent}`);

/** Where the comma is that follows a place, past any comments. */
function commaAfter(text: string, offset: number): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(offset);
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

const toValue = (node: Node): unknown => JSON.parse(JSON.stringify(getNodeValue(node)));
export const read = (text: string): unknown => toValue(parseStrictly(text));

/**
 * An object is merged into the one that is there, and a new member goes first. In a list, the place -1 makes a new first
 * item, and the place past the end a new last one.
 */
export function set(text: string, path: JSONPath, value: unknown): string {
  const tree = parseStrictly(text);
  const known = findNodeAtLocation(tree, [...path]);
  if (known && isDeepStrictEqual(toValue(known), value)) return text;
  if (known?.type === "object" && value?.constructor === Object)
    return Object.entries(value).reduce((edited, [name, member]) => set(edited, [...path, name], member), text);
  if (known) return splice(text, known.offset, findEnd(known), written(text, value, indentAt(text, known.offset)));
  const [above, key = ""] = [path.slice(0, -1), path.at(-1)];
  const isList = typeof key === "number";
  const parent = findNodeAtLocation(tree, [...above]);
  if (!parent || parent.type === "null") return set(text, above, isList ? [value] : { [key]: value });
  if (parent.type !== (isList ? "array" : "object"))
    throw new InputError(`${above.join(".")} is not ${isList ? "a list" : "an object"}`);
  const outer = indentAt(text, parent.offset);
  const inner = outer + detectIndent(text);
  const isTight = parent.length === 2;
  const member = `\n${inner}${isList ? "" : `${JSON.stringify(key)}: `}${written(text, value, inner)}`;
  const last = isList && key >= 0 ? parent.children?.at(-1) : undefined;
  if (last) return splice(text, findEnd(last), findEnd(last), `,${member}`);
  return splice(
    text,
    parent.offset + 1,
    parent.offset + 1,
    member + (parent.children?.length ? "," : isTight ? `\n${outer}` : ""),
  );
}

/** Also removes whatever held nothing else. */
export function remove(text: string, path: JSONPath): string {
  const value = findNodeAtLocation(parseStrictly(text), [...path]);
  const member = value?.parent?.type === "property" ? value.parent : value;
  const parent = member?.parent;
  if (!member || !parent) return text;
  const start = text.slice(0, member.offset).trimEnd().length;
  const interior = text.slice(parent.offset + 1, start) + text.slice(findEnd(member), findEnd(parent) - 1);
  if (/^[\s,]*$/.test(interior))
    return path.length > 1 ? remove(text, path.slice(0, -1)) : splice(text, parent.offset + 1, findEnd(parent) - 1);
  const following = commaAfter(text, findEnd(member));
  // What follows on its line must not end up in a comment on the line before.
  const isAlone = /^,?[ \t]*\n/.test(text.slice(findEnd(member)));
  const from = !isAlone && /\/\/.*$/.test(text.slice(parent.offset, start)) ? member.offset : start;
  if (following !== undefined) return splice(splice(text, following, following + 1), from, findEnd(member));
  const previous = parent.children?.[parent.children.indexOf(member) - 1];
  const preceding = previous && commaAfter(text, findEnd(previous));
  const rest = splice(text, from, findEnd(member));
  return preceding === undefined ? rest : splice(rest, preceding, preceding + 1);
}
