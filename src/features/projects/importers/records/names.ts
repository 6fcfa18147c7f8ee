const EXTENSION = String.raw`\.(?:md|markdown|mdx|rst|adoc|asciidoc)`;

export const RECORD_EXTENSION = new RegExp(`${EXTENSION}$`, "i");
const FILE_NAME = new RegExp(String.raw`([^\s()<>:/\\[\]]{1,255})${EXTENSION}\b`, "i");
const NUMBERED = /^(?:[\p{L}\d_ -]{0,40}?(?:adr|dr|decision|rfc)[-_ ]?)?0*(\d+)[-_. ]/iu;
const DATED = /^(?:19|20)\d\d-?\d\d-?\d\d/;

export const isNumbered = (fileName: string): boolean => NUMBERED.test(fileName);
export const isTemplate = (fileName: string): boolean => /^(?:(?:[a-z]*adr|0+|x+|n+)[-_])*template\./i.test(fileName);

/** 3 for `0003-cache.md` and `SHOP-ADR-0003-cache.md`. A date is no number. */
export const readNumber = (fileName: string): string | undefined =>
  DATED.test(fileName) ? undefined : fileName.match(NUMBERED)?.[1];

export const toStem = (fileName: string): string =>
  fileName.replace(RECORD_EXTENSION, "").normalize("NFC").toLowerCase();

/** The records that some words point to, the surest first: linked files without their extensions, then a number. */
export function listReferences(text: string, targets: string[]): string[] {
  const files = [...targets, text].flatMap((each) => each.match(FILE_NAME)?.[1]?.normalize("NFC").toLowerCase() ?? []);
  const number = text
    .replace(/\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}/g, "")
    .match(/(?<!\d)0*(\d{1,5})(?!\d)/)?.[1];
  return number ? [...files, number] : files;
}
