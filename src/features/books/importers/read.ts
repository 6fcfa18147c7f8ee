import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, extname, join, relative, sep } from "node:path";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { InputError } from "../../../lib/errors.ts";
import { readBytes } from "../../../lib/files.ts";
import { countWords } from "../../../lib/text/words.ts";
import { type Document, isProse, renderMarkdown } from "./blocks.ts";
import { readHeading } from "./headings.ts";
import { type Piece, type Split, splitIntoChapters } from "./split.ts";
import { readPlainText } from "./text.ts";

const MAX_SOURCE_BYTES = 100 * 1024 * 1024;
const MAX_FILES = 5000;
const READABLE = /\.(?:txt|text|md|markdown|docx|epub)$/i;
const OTHER_FORMAT = /\.(?:pdf|doc|rtf|odt|pages|scrivx?|mobi|azw3?|html?|zip)$/i;

export type Manuscript = Split & Omit<Document, "blocks"> & { unread: string[] };

function decode(path: string, bytes: Uint8Array, encoding: string | undefined): string {
  const label = getBOMEncoding(bytes) ?? encoding?.replace(/^latin[-_ ]1$/i, "latin1") ?? "utf-8";
  const next = "Pass its encoding, such as windows-1252, gb18030, big5 or shift_jis.";
  try {
    const text = new TextDecoder(label, { fatal: true }).decode(bytes);
    if (!text.includes("\0")) return text.replace(/\r*\n|\r/g, "\n");
  } catch (cause) {
    if (cause instanceof RangeError) throw new InputError(`There is no encoding "${encoding}".`, { next });
  }
  throw new InputError(`${path} is not text in the encoding ${label}.`, { next });
}

async function readDocument(path: string, encoding: string | undefined): Promise<Document> {
  if (OTHER_FORMAT.test(path))
    throw new InputError(`${extname(path)} files cannot be read.`, {
      next: "Save it as DOCX, EPUB, Markdown or text.",
    });
  const bytes = readBytes(path, MAX_SOURCE_BYTES);
  if (!/\.(?:docx|epub)$/i.test(path)) return readPlainText(decode(path, bytes, encoding));
  const { readDocx, readEpub } = await import("./archives.ts");
  return /\.epub$/i.test(path) ? readEpub(path, bytes) : readDocx(path, bytes);
}

const dropExtension = (path: string): string =>
  basename(path, extname(path))
    .replace(/_/g, " ")
    .replace(/(?<=^\D*|\d)-/g, " ")
    .replace(/^ch(?= ?\d)/i, "Chapter ")
    .trim();

/** By the number that a name gives, in words too, with a prologue first and an epilogue last. */
function sortKey(path: string): string {
  const { key = "" } = readHeading(dropExtension(path)) ?? {};
  const rank = /^(?:pr[oó]l|prel|序|楔)/.test(key) ? 0 : /^(?:[eé]p[ií]l|coda|尾)/.test(key) ? 2 : 1;
  return [
    rank,
    ...path
      .split(sep)
      .map(dropExtension)
      .map((name) => `${readHeading(name)?.number ?? name} ${name}`),
  ].join("/");
}

/** One file is one chapter, unless it names several itself. Its heading says what it is, else its name does. */
function splitFile(path: string, { blocks }: Document): Split {
  const whole = splitIntoChapters(blocks);
  const story = blocks.filter(({ matter }) => !matter);
  const labelled = story
    .map(({ plain }) => readHeading(plain))
    .filter((heading) => heading?.isLabelled && !heading.isDoubtful);
  const count = labelled.filter((heading) => heading?.kind === "chapter").length;
  if (count > 1 || (count === 1 && labelled[0]?.kind === "part")) return whole;
  const [first] = story;
  const own = first && readHeading(first.plain);
  const isHeaded = first && (first.level !== undefined || own?.isLabelled || (own && !own.title));
  const name = dropExtension(path).replace(/^\d+[ .)-]*(?=\D)/, "");
  const heading = (isHeaded ? own : undefined) ?? readHeading(name);
  const named = heading?.kind === "chapter" ? heading.title : name;
  const skipped = [...new Set(blocks.flatMap(({ matter }) => matter ?? []))].map((title) => ({
    title,
    text: renderMarkdown(blocks.filter(({ matter }) => matter === title)),
  }));
  const isMatter =
    heading?.kind === "contents" ||
    (heading?.kind === "matter" && !/^0*[1-9]/.test(dropExtension(path))) ||
    /^(?:readme|licen[cs]e)$/i.test(name);
  if (isMatter || (heading?.kind === "part" && !story.some(isProse)))
    return { chapters: [], skipped: [{ title: name, text: renderMarkdown(story) }, ...skipped], hasHeadings: true };
  const title = isHeaded
    ? own
      ? (own.title ?? (readHeading(name) ? readHeading(name)?.title : name))
      : first.plain
    : named;
  const piece: Piece = {
    title,
    numbered: heading?.kind !== "unnumbered",
    text: renderMarkdown(story.slice(isHeaded ? 1 : 0)),
  };
  return { chapters: [piece], skipped, hasHeadings: true };
}

async function readFolder(path: string, encoding: string | undefined): Promise<Manuscript> {
  const items = readdirSync(path, { recursive: true, withFileTypes: true });
  if (items.length > MAX_FILES) throw new InputError(`${path} is over the limit of ${MAX_FILES} files.`);
  // Word and other editors leave lock files and backups beside their documents.
  const seen = items.filter(
    (item) =>
      !item.isDirectory() &&
      !/(?:^|[\\/])(?:\.|~\$)|\.prev\.md$/.test(relative(path, join(item.parentPath, item.name))),
  );
  const toPath = ({ parentPath, name }: (typeof items)[number]): string => join(parentPath, name);
  const files = seen.filter((item) => item.isFile() && READABLE.test(item.name)).map(toPath);
  const manuscript: Manuscript = {
    chapters: [],
    skipped: [],
    hasHeadings: true,
    unread: seen
      .map(toPath)
      .filter((file) => !files.includes(file))
      .map((file) => relative(path, file)),
  };
  const collator = new Intl.Collator("en", { numeric: true });
  for (const { file } of files
    .map((file) => ({ file, key: sortKey(relative(path, file)) }))
    .sort((a, b) => collator.compare(a.key, b.key))) {
    const { chapters, skipped } = splitFile(file, await readDocument(file, encoding));
    manuscript.chapters.push(...chapters);
    manuscript.skipped.push(...skipped);
  }
  return manuscript;
}

export async function readManuscript(path: string, encoding: string | undefined): Promise<Manuscript> {
  if (!existsSync(path)) throw new InputError(`${path} does not exist.`);
  const read = async (): Promise<Manuscript> => {
    if (statSync(path).isDirectory()) return readFolder(path, encoding);
    const { blocks, title, ...about } = await readDocument(path, encoding);
    const split = splitIntoChapters(blocks);
    const [first] = blocks;
    const isTitled =
      first &&
      (first.level === 1 || first.isCentred) &&
      !readHeading(first.plain) &&
      split.skipped[0]?.text.includes(first.text);
    return { ...split, ...about, title: title ?? (isTitled ? first.plain : undefined), unread: [] };
  };
  const manuscript = await read();
  if (manuscript.chapters.some(({ text }) => countWords(text.slice(0, 1000)) > 0)) return manuscript;
  throw new InputError(`${path} holds no prose.`, {
    next: "Pass a text, Markdown, DOCX or EPUB file, or a folder of them.",
  });
}
