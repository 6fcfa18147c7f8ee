import type { Element, ParentNode } from "domhandler";
import { type Look, type Paragraph, readStyleName } from "../paragraphs.ts";
import { findAll, findChild, readAttribute } from "../xml.ts";

/** A quarter of an inch, in twentieths of a point. */
const MIN_INDENT = 360;
const MAX_ANCESTORS = 20;
const SWITCHES = { isItalic: ["i", "iCs"], isBold: ["b"], isStruck: ["strike", "dstrike"], isHidden: ["vanish"] };

const readValue = (parent: Element | undefined, name: string): string | undefined =>
  readAttribute(findChild(parent, name), "val");

/** Undefined where the properties do not say. */
function readSwitch(properties: Element | undefined, names: string[]): boolean | undefined {
  const settings = names.flatMap((name) => findChild(properties, name) ?? []);
  const isOn = (setting: Element): boolean => !/^(?:0|false|off)$/.test(readAttribute(setting, "val") ?? "");
  return settings[0] && (names[0] === "strike" ? settings.some(isOn) : isOn(settings[0]));
}

/** What a Word document's styles make of its paragraphs and runs. */
export class Styles {
  readonly #byId: Map<string | undefined, Element>;
  readonly #looks = new Map<string | undefined, Look>();

  constructor(root: ParentNode) {
    this.#byId = new Map(findAll(root, "style").map((style) => [readAttribute(style, "styleId") ?? "", style]));
  }

  readParagraph(properties: Element | undefined): Omit<Paragraph, "runs"> {
    const id = readValue(properties, "pStyle");
    const lineage = this.#listLineage(id);
    const layers = [properties, ...lineage.map((style) => findChild(style, "pPr"))];
    const find = (name: string): Element | undefined => layers.map((layer) => findChild(layer, name)).find(Boolean);
    // A file may use a built-in style without defining it.
    const names = [...lineage.map((style) => readValue(style, "name") ?? ""), id?.replace(/(?=\d$)/, " ") ?? ""];
    const named = names.map(readStyleName).find((meaning) => Object.keys(meaning).length > 0);
    const outline = Number(readAttribute(find("outlineLvl"), "val") ?? 9) + 1;
    const indent = (name: string): number => Number(readAttribute(find("ind"), name) ?? 0);
    return {
      level: outline <= 6 && !named ? outline : undefined,
      isCentred: readAttribute(find("jc"), "val") === "center",
      opensPage: layers.map((layer) => readSwitch(layer, ["pageBreakBefore"])).find((isOn) => isOn !== undefined),
      isIndented: (indent("left") || indent("start")) >= MIN_INDENT && !indent("hanging") && !find("numPr"),
      ...named,
    };
  }

  /** Italics in a character style undo those of the paragraph's style. What is set on the run itself decides. */
  readLook(paragraph: Element | undefined, run: Element | undefined): Look {
    const [outer, inner] = [
      this.#readStyleLook(readValue(paragraph, "pStyle")),
      this.#readStyleLook(readValue(run, "rStyle")),
    ];
    const read = (name: keyof Look): boolean =>
      readSwitch(run, SWITCHES[name]) ?? Boolean(outer[name]) !== Boolean(inner[name]);
    return {
      isItalic: read("isItalic"),
      isBold: read("isBold"),
      isStruck: read("isStruck"),
      isHidden: read("isHidden"),
    };
  }

  #readStyleLook(id: string | undefined): Look {
    const known = this.#looks.get(id);
    if (known) return known;
    const layers = this.#listLineage(id).map((style) => findChild(style, "rPr"));
    const read = (name: keyof Look): boolean | undefined =>
      layers.map((layer) => readSwitch(layer, SWITCHES[name])).find((isOn) => isOn !== undefined);
    const look = {
      isItalic: read("isItalic") ?? id === "Emphasis",
      isBold: read("isBold") ?? id === "Strong",
      isStruck: read("isStruck"),
      isHidden: read("isHidden"),
    };
    this.#looks.set(id, look);
    return look;
  }

  #listLineage(id: string | undefined): Element[] {
    const lineage: Element[] = [];
    for (
      let style = this.#byId.get(id);
      style && lineage.length < MAX_ANCESTORS;
      style = this.#byId.get(readValue(style, "basedOn"))
    )
      lineage.push(style);
    return lineage;
  }
}
