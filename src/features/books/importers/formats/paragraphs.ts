import { isUnspaced } from "../../../../lib/text/words.ts";
import { MATTER_STYLE } from "../../export/records.ts";
import { type Block, isSceneBreak, SCENE_BREAK } from "../blocks.ts";

/** More than this share of indented paragraphs is the manuscript's layout, and no sign of quotation. */
const MAX_INDENTED_SHARE = 0.3;
const ANCHOR_CHARS = 40;
const LETTER = /[\p{L}\p{N}]/u;

export interface Look {
  isItalic?: boolean | undefined;
  isBold?: boolean | undefined;
  isStruck?: boolean | undefined;
  isHidden?: boolean | undefined;
}

export interface Run extends Look {
  text: string;
}

/** What every format with styles is read into, before it becomes Markdown. */
export interface Paragraph extends Omit<Block, "text" | "plain" | "isBold"> {
  runs: Run[];
  isIndented?: boolean | undefined;
}

export const RULE: Paragraph = { runs: [{ text: SCENE_BREAK }] };

/** What the names of paragraph styles mean in Word, LibreOffice and Scrivener. */
export function readStyleName(name: string): Partial<Paragraph> {
  if (/^(?:toc|contents) (?:\d|heading)/i.test(name)) return { matter: "Contents" };
  if (name === MATTER_STYLE) return { matter: "Title page and matter" };
  if (/^(?:sub)?title$/i.test(name)) return { isCentred: true };
  if (/^chapter(?: (?:title|heading|head|number))?$/i.test(name)) return { level: 1 };
  if (/^(?:intense |block ?)?(?:quote|quotations?)$|^(?:block text|extract)$/i.test(name)) return { isQuotation: true };
  const level = Number(name.match(/^heading ([1-6])$/i)?.[1]);
  return level ? { level } : {};
}

export const readPlain = (runs: Run[]): string =>
  runs
    .map(({ text, isHidden }) => (isHidden ? "" : text))
    .join("")
    .replace(/\s+/g, " ")
    .trim();

/** A note leaves the prose with its mark, so it says where it stood. */
export function toNote(number: number, before: Run[], text: string): Paragraph {
  const anchor = readPlain(before.slice(-20)).slice(-ANCHOR_CHARS).toWellFormed();
  return { runs: [{ text: `[${number}] ${text.trim()}${anchor ? ` (after "${anchor}")` : ""}` }], matter: "Footnotes" };
}

function joinAlike(runs: Run[]): Run[] {
  const joined: Run[] = [];
  for (const run of runs.filter(({ text, isHidden }) => text && !isHidden)) {
    const last = joined.at(-1);
    if (last && !last.isItalic === !run.isItalic && !last.isBold === !run.isBold && !last.isStruck === !run.isStruck)
      last.text += run.text;
    else joined.push({ ...run });
  }
  return joined;
}

/** Marks go inside the spaces around a run, and outside its punctuation only where Markdown would still see them. */
function markRun({ text, isItalic, isBold, isStruck }: Run, before = "", after = ""): string {
  const stars = "*".repeat((isItalic ? 1 : 0) + (isBold ? 2 : 0));
  const escaped = text.replace(/[\\*_]|~(?=~)/g, "\\$&");
  if (!stars && !isStruck) return escaped;
  const isSpacedLetter = (character: string): boolean => LETTER.test(character) && !isUnspaced(character);
  const isInner = (neighbour: string) => (character: string) =>
    (isSpacedLetter(neighbour) ? LETTER : /\S/).test(character);
  const characters = [...escaped];
  const [start, end] = [characters.findIndex(isInner(before)), characters.findLastIndex(isInner(after)) + 1];
  if (start < 0 || end <= start) return escaped;
  const [head, core, tail] = [characters.slice(0, start), characters.slice(start, end), characters.slice(end)].map(
    (part) => part.join(""),
  );
  if (!isStruck) return `${head}${stars}${core}${stars}${tail}`;
  // A word that is struck out often touches the one that replaces it.
  const [touchesBefore, touchesAfter] = [!head && isSpacedLetter(before), !tail && isSpacedLetter(after)];
  const gap = (touches: boolean): string => (touches && touchesBefore !== touchesAfter ? " " : "");
  return `${head}${gap(touchesBefore)}~~${stars}${core}${stars}~~${gap(touchesAfter)}${tail}`;
}

function toMarkdown(runs: Run[]): string {
  return runs
    .map((run, index) => markRun(run, runs[index - 1]?.text.at(-1), runs[index + 1]?.text.at(0)))
    .join("")
    .replace(/[ \t]+/g, " ")
    .replace(/ ?\n ?/g, "  \n")
    .trim()
    .replace(/^[#>]|^[-=](?=[-= ]*$)/gm, "\\$&");
}

export function toBlock({ runs: given, isIndented: _, ...paragraph }: Paragraph): Block | undefined {
  const plain = readPlain(given);
  if (!plain) return undefined;
  if (isSceneBreak(plain))
    return { ...paragraph, text: SCENE_BREAK, plain: "", level: undefined, isQuotation: undefined };
  const isBold = given.every((run) => run.isBold || run.isHidden || !run.text.trim());
  const runs = joinAlike(
    paragraph.level ? given.map((run) => ({ ...run, isBold: false, text: run.text.replaceAll("\n", " ") })) : given,
  );
  return { ...paragraph, text: toMarkdown(runs), plain, isBold };
}

/** Verse is indented too, and keeps its lines instead. */
export function markQuotations<Kind extends Paragraph>(paragraphs: Kind[]): Kind[] {
  const written = paragraphs.filter(({ runs }) => runs.some(({ text }) => text.trim()));
  const isUnusual =
    written.filter(({ isIndented }) => isIndented).length <= Math.max(1, written.length * MAX_INDENTED_SHARE);
  const isSetOff = ({ isIndented, isCentred, runs }: Paragraph): boolean =>
    isUnusual && isIndented === true && !isCentred && !runs.some(({ text }) => text.includes("\n"));
  return paragraphs.map((paragraph) => (isSetOff(paragraph) ? { ...paragraph, isQuotation: true } : paragraph));
}

/** Hidden text is no prose, but is kept beside the book. */
export function toBlocks(paragraphs: Paragraph[]): Block[] {
  const [blocks, hidden]: [Block[], Block[]] = [[], []];
  let opensPage = true;
  for (const paragraph of paragraphs) {
    opensPage ||= paragraph.opensPage === true;
    const block = toBlock({ ...paragraph, opensPage });
    if (block && (block.plain || blocks.at(-1)?.text !== SCENE_BREAK)) blocks.push(block);
    opensPage &&= !block?.plain;
    const unseen = toBlock({
      runs: paragraph.runs.flatMap(({ text, isHidden }) => (isHidden ? { text } : [])),
      matter: "Hidden text",
    });
    if (unseen?.plain) hidden.push(unseen);
  }
  return [...blocks, ...hidden];
}
