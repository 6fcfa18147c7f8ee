import { type AnyNode, type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils, parseDocument } from "htmlparser2";
import { InputError } from "../../../../lib/errors.ts";

const MAX_DEPTH = 200;

export const parseXml = (text: string): ParentNode => parseDocument(text, { xmlMode: true });

/** Writers choose their own prefixes. */
export const localName = ({ name }: Element): string => name.slice(name.indexOf(":") + 1);

export const listChildren = (parent: ParentNode | undefined, name?: string): Element[] =>
  parent?.children.filter(isTag).filter((element) => !name || localName(element) === name) ?? [];

/** By the names of the elements on the way to it. */
export const findChild = (parent: ParentNode | undefined, ...path: string[]): Element | undefined =>
  path.reduce<Element | undefined>((found, name, at) => listChildren(at === 0 ? parent : found, name)[0], undefined);

export const findAll = (parent: ParentNode | undefined, name: string): Element[] =>
  DomUtils.findAll((element) => localName(element) === name, parent?.children ?? []);

export function readAttribute(element: Element | undefined, name: string): string | undefined {
  if (!element) return undefined;
  return element.attribs[name] ?? Object.entries(element.attribs).find(([key]) => key.endsWith(`:${name}`))?.[1];
}

export const readContent = (node: AnyNode | undefined): string | undefined =>
  (node && DomUtils.textContent(node).trim()) || undefined;

/** For a reader that calls itself for each child. */
export function goDeeper(depth: number): number {
  if (depth < MAX_DEPTH) return depth + 1;
  throw new InputError(`Its markup is nested past the limit of ${MAX_DEPTH} levels.`);
}
