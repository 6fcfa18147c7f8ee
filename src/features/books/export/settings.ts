import { readFileSync } from "node:fs";
import { InputError } from "../../../lib/errors.ts";
import { readBytes } from "../../../lib/files.ts";
import { isNone } from "../../../tool/arguments.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import type { Edition, Section } from "./edition.ts";

const MAX_COVER_BYTES = 20 * 1024 * 1024;
const SIGNATURES = { png: "89504e47", jpg: "ffd8ff" } as const;
const SIDES = ["front", "back"] as const;

export interface Settings {
  paper?: "letter" | "a4" | undefined;
  contact?: string | undefined;
  typographic_quotes?: boolean | undefined;
  /** A path that the caller may read, or "none". */
  cover?: string | undefined;
  front_matter?: string | undefined;
  back_matter?: string | undefined;
}

const matterPath = (side: string): string => `publishing/${side}-matter.md`;

function readCover(path: string): NonNullable<Edition["cover"]> {
  const bytes = readBytes(path, MAX_COVER_BYTES);
  const type = (["png", "jpg"] as const).find((each) => bytes.toString("hex", 0, 4).startsWith(SIGNATURES[each]));
  if (type) return { type, bytes };
  throw new InputError(`${path} is neither a PNG nor a JPEG.`);
}

/** Each heading opens one. */
function splitSections(markdown: string): Section[] {
  return markdown
    .split(/^(?=#{1,2} +\S)/m)
    .filter((part) => part.trim())
    .map((part) => {
      const [line = "", heading] = part.match(/^#{1,2} +(.*)/) ?? [];
      return { heading: heading?.trim(), text: part.slice(line.length).trim() };
    });
}

/** Remembers what is given, and answers how the book is now to go out. */
export function applySettings(
  { manifest, folder }: Book,
  given: Settings,
): Pick<Edition, "paper" | "contact" | "isTypeset" | "cover" | "front" | "back"> {
  const settings = { ...manifest.export };
  settings.paper = given.paper ?? settings.paper;
  settings.typographic_quotes = given.typographic_quotes ?? settings.typographic_quotes;
  if (given.contact) settings.contact = isNone(given.contact) ? undefined : given.contact;
  let cover = given.cover && !isNone(given.cover) ? readCover(given.cover) : undefined;
  if (given.cover) settings.cover = cover?.type;
  const coverPath = `publishing/cover.${settings.cover}`;
  if (cover) folder.generate(coverPath, cover.bytes);
  else if (settings.cover && folder.has(coverPath))
    cover = { type: settings.cover, bytes: readFileSync(folder.absolute(coverPath)) };
  if (Object.values(settings).some((value) => value !== undefined) || manifest.export) manifest.export = settings;
  const [front = [], back = []] = SIDES.map((side) => {
    const text = given[`${side}_matter`];
    if (text) folder.generate(matterPath(side), isNone(text) ? "" : `${text.replace(/\r\n?/g, "\n").trim()}\n`);
    return splitSections(folder.read(matterPath(side)) ?? "");
  });
  return {
    paper: settings.paper ?? "letter",
    contact: settings.contact,
    isTypeset: settings.typographic_quotes === true,
    cover,
    front,
    back,
  };
}

/** As in "1-3, 7" or "Prologue to 2". An end that is left out is the book's. */
export function selectChapters(book: Book, range: string | undefined): readonly Chapter[] {
  if (range === undefined || range.toLowerCase() === "all") return book.chapters;
  const chosen = new Set(
    (book.find(range) ? [range] : range.split(",")).flatMap((part) => {
      const ends = book.find(part) ? [part] : part.split(/\s*(?:[-–—]|\.\.|\bto\b)\s*/);
      const [first = 0, last = book.chapters.length] = [ends[0], ends.at(-1)].map((end) =>
        end?.trim() ? book.chapter(end.trim()).numbering.index : undefined,
      );
      if (last < first || ends.length > 2 || !part.trim())
        throw new InputError(`"${part.trim()}" is no range of chapters.`, { next: 'Write it as "1-3, 7".' });
      return book.chapters.slice(first, last + 1);
    }),
  );
  return book.chapters.filter((chapter) => chosen.has(chapter));
}
