import { existsSync } from "node:fs";
import { InputError } from "../../../lib/errors.ts";
import { countWords } from "../../../lib/text/words.ts";
import type { Document, Markup } from "./blocks.ts";
import { type Reading, readDocument } from "./formats/index.ts";
import { readHeading } from "./headings.ts";
import { splitBinder, type Unread } from "./projects/binder.ts";
import { readProject } from "./projects/index.ts";
import { type Split, splitIntoChapters } from "./split.ts";

export type Manuscript = Split & Omit<Document, "blocks"> & { unread: Unread[] };

export type MarkedManuscript = Manuscript & { markups: Markup[] };

async function readFile(path: string, reading: Reading): Promise<Manuscript> {
  const { blocks, title, ...about } = await readDocument(path, reading);
  const split = splitIntoChapters(blocks);
  const [first] = blocks;
  const isTitled =
    first &&
    (first.level === 1 || first.isCentred) &&
    !readHeading(first.plain) &&
    split.skipped[0]?.text.includes(first.text);
  return { ...split, ...about, title: title ?? (isTitled ? first.plain : undefined), unread: [] };
}

/** `confine` refuses a path that the caller may not read. */
export async function readManuscript(
  path: string,
  given: Reading,
  confine: (path: string) => string,
): Promise<MarkedManuscript> {
  if (!existsSync(path)) throw new InputError(`${path} does not exist.`);
  const markups: Markup[] = [];
  const reading: Reading = { ...given, onMarkup: (markup) => void markups.push(markup) };
  const binder = await readProject(path, reading, confine);
  const manuscript = binder ? { ...binder, ...splitBinder(binder.items) } : await readFile(path, reading);
  if (manuscript.chapters.some(({ text }) => countWords(text.slice(0, 1000)) > 0)) return { ...manuscript, markups };
  throw new InputError(`${path} holds no prose that can be read.`, {
    next:
      manuscript.unread.find(({ isFailure }) => isFailure)?.note ??
      "Pass a text, Markdown, DOCX, ODT, RTF or EPUB file, or a folder of them.",
  });
}
