import { foldName } from "../../../lib/text/fold.ts";
import type { Span } from "../../../lib/text/quotation.ts";
import { randomId, shortId } from "../../../storage/log/entry.ts";
import { withoutComments } from "../chapters/markers.ts";
import type { Book } from "../folder/book.ts";
import type { ChapterPlan } from "../folder/formats.ts";
import { readHeading } from "../importers/headings.ts";
import { typesetQuotes } from "./typography.ts";

const CHAPTER_LABELS: Record<string, string> = {
  fr: "Chapitre #",
  de: "Kapitel #",
  es: "Capítulo #",
  pt: "Capítulo #",
  it: "Capitolo #",
  nl: "Hoofdstuk #",
  pl: "Rozdział #",
  ru: "Глава #",
  he: "פרק #",
  ar: "الفصل #",
  fa: "فصل #",
  zh: "第#章",
  ja: "第#章",
  ko: "제#장",
};

export interface PrintedChapter {
  id: string;
  heading: string;
  text: string;
}

export interface MarginComment extends Span {
  chapterId: string;
  author: string;
  text: string;
  at: string;
}

/** A page of front or back matter. */
export interface Section {
  heading: string | undefined;
  text: string;
}

/** A book as it goes out. */
export interface Edition {
  id: string;
  title: string;
  author: string | undefined;
  /** A BCP 47 tag. */
  language: string;
  chapters: PrintedChapter[];
  /** Of the whole book, even if only some chapters go out. */
  words: number;
  paper: "letter" | "a4";
  contact: string | undefined;
  isTypeset: boolean;
  cover: { type: "png" | "jpg"; bytes: Uint8Array } | undefined;
  front: Section[];
  back: Section[];
  /** What to track changes against, and what to put in the margin. */
  review?: { earlier: PrintedChapter[]; comments: MarginComment[] };
}

/** Authors write "French" and "français" as well as "fr". */
export function parseLanguageTag(language: string): string | undefined {
  const tag = language.trim().replace("_", "-");
  if (/^[a-z]{2,3}(?:-[a-z0-9]{2,8})*$/i.test(tag)) return tag;
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const words = foldName(language).split(/[^\p{L}\p{M}]+/u);
  return letters
    .flatMap((first) => letters.map((second) => first + second))
    .find((code) =>
      ["en", code].some((locale) =>
        words.includes(
          new Intl.DisplayNames(locale, { type: "language", fallback: "none" }).of(code)?.toLowerCase() ?? "?",
        ),
      ),
    );
}

function scriptLanguage(text: string): string {
  const scripts = {
    he: /\p{sc=Hebrew}/gu,
    ar: /\p{sc=Arabic}/gu,
    ja: /\p{sc=Hiragana}/gu,
    ko: /\p{sc=Hangul}/gu,
    zh: /\p{sc=Han}/gu,
    ru: /\p{sc=Cyrillic}/gu,
  };
  return (
    Object.entries(scripts).find(([, script]) => (text.match(script)?.length ?? 0) > text.length / 10)?.[0] ?? "en"
  );
}

/** A draft may open with its own heading, which would then stand twice. 0 if it does not. */
export function measureOwnHeading(plan: ChapterPlan, text: string): number {
  const [line = "", words = ""] = text.match(/^\s*#{1,3} +(.*)\n/) ?? [];
  const heading = readHeading(words);
  const title = heading?.kind === "chapter" && heading.isLabelled ? heading.title : words;
  return title === undefined || foldName(title) === foldName(plan.title) ? line.length : 0;
}

/** One text of a chapter, with the number that it has, or had. */
export interface ChapterText {
  plan: ChapterPlan;
  label: number | string;
  text: string;
}

export function printChapter(
  { plan, label, text }: ChapterText,
  { language, isTypeset }: Pick<Edition, "language" | "isTypeset">,
): PrintedChapter {
  const pattern = CHAPTER_LABELS[language.slice(0, 2).toLowerCase()] ?? "Chapter #";
  const number = pattern.replace("#", String(label));
  const titled =
    plan.title === `Chapter ${label}` ? number : `${number}${pattern.endsWith("#") ? ": " : " "}${plan.title}`;
  const printed = withoutComments(text);
  const set = (words: string): string => (isTypeset ? typesetQuotes(words, language) : words);
  return {
    id: plan.id,
    heading: set(plan.numbered ? titled : plan.title),
    text: set(printed.slice(measureOwnHeading(plan, printed)).trim()),
  };
}

type Layout = Omit<Edition, "id" | "title" | "author" | "language" | "chapters">;

export function createEdition({ manifest }: Book, texts: ChapterText[], layout: Layout): Edition {
  const language =
    (manifest.language && parseLanguageTag(manifest.language)) || scriptLanguage(texts[0]?.text.slice(0, 2000) ?? "");
  const set = (words: string): string => (layout.isTypeset ? typesetQuotes(words, language) : words);
  const [front = [], back = []] = [layout.front, layout.back].map((sections) =>
    sections.map(({ heading, text }) => ({ heading: heading && set(heading), text: set(withoutComments(text)) })),
  );
  const chapters = texts.map((text) => printChapter(text, { ...layout, language }));
  return {
    ...layout,
    id: shortId(randomId()),
    title: set(manifest.title),
    author: manifest.author,
    language,
    chapters,
    front,
    back,
  };
}
