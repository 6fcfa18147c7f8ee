import { compile } from "css-select";
import type { AnyNode, Element } from "domhandler";
import type { AnyNode as AnyCssNode, Rule } from "postcss";
import parseCss from "postcss-safe-parser";

const WANTED = /^(?:font|font-style|font-weight|display|visibility|text-align|text-decoration(?:-line)?)$/i;

export type Declarations = Record<string, string>;

export interface StyleRule {
  matches(element: Element): boolean;
  specificity: number;
  declarations: Declarations;
}

function readDeclarations({ nodes }: { nodes: AnyCssNode[] }): Declarations {
  const wanted = nodes.flatMap((node) => (node.type === "decl" && WANTED.test(node.prop) ? node : []));
  return Object.fromEntries(
    wanted.map(({ prop, value }) => [
      prop
        .toLowerCase()
        .replace(/^font$/, "font-style")
        .replace(/-line$/, ""),
      value.toLowerCase(),
    ]),
  );
}

function toStyleRule(selector: string, declarations: Declarations): StyleRule | [] {
  const count = (parts: RegExp): number => selector.match(parts)?.length ?? 0;
  try {
    const matches = compile<AnyNode, Element>(selector.replace(/(?<=\[\w+)\|(?!=)/g, "\\:"));
    return {
      matches,
      declarations,
      specificity: 10_000 * count(/#/g) + 100 * count(/[.[]|:\w/g) + count(/(?:^|[ >+~])\w/g),
    };
  } catch {
    // It styles something that is no element, such as a first letter.
    return [];
  }
}

/** The rules that tell prose from what is hidden, and italics from roman. Those for particular devices are left out. */
export function readStyleSheet(css: string): StyleRule[] {
  const rules = parseCss(css, { map: false }).nodes.filter((node): node is Rule => node.type === "rule");
  return rules.flatMap((rule) => {
    const declarations = readDeclarations(rule);
    return Object.keys(declarations).length > 0
      ? rule.selectors.flatMap((selector) => toStyleRule(selector, declarations))
      : [];
  });
}

export function computeStyle(element: Element, rules: StyleRule[]): Declarations {
  const matching = rules.filter(({ matches }) => matches(element)).sort((a, b) => a.specificity - b.specificity);
  const { style } = element.attribs;
  return Object.assign(
    {},
    ...matching.map(({ declarations }) => declarations),
    style && readDeclarations(parseCss(style, { map: false })),
  );
}
