import { foldName } from "../../../lib/text/fold.ts";
import { withoutComments } from "../chapters/markers.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { readHeading } from "../importers/headings.ts";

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

/** A book as it goes out. */
export interface Edition {
  title: string;
  author: string | undefined;
  /** A BCP 47 tag. */
  language: string;
  chapters: { heading: string; text: string }[];
}

/** Authors write "French" and "français" as well as "fr". */
function parseLanguageTag(language: string): string | undefined {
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

/** A draft may open with its own heading, which would then stand twice. */
function withoutOwnHeading({ plan }: Chapter, text: string): string {
  const [line = "", words = ""] = text.match(/^\s*#{1,3} +(.*)\n/) ?? [];
  const heading = readHeading(words);
  const title = heading?.kind === "chapter" && heading.isLabelled ? heading.title : words;
  return (title === undefined || foldName(title) === foldName(plan.title) ? text.slice(line.length) : text).trim();
}

export function createEdition({ manifest }: Book, texts: { chapter: Chapter; text: string }[]): Edition {
  const language =
    (manifest.language && parseLanguageTag(manifest.language)) || scriptLanguage(texts[0]?.text.slice(0, 2000) ?? "");
  const label = CHAPTER_LABELS[language.slice(0, 2).toLowerCase()] ?? "Chapter #";
  const chapters = texts.map(({ chapter, text }) => {
    const { numbered, title } = chapter.plan;
    const number = label.replace("#", String(chapter.label));
    const heading = !numbered
      ? title
      : title === chapter.name
        ? number
        : `${number}${label.endsWith("#") ? ": " : " "}${title}`;
    return { heading, text: withoutOwnHeading(chapter, withoutComments(text)) };
  });
  return { title: manifest.title, author: manifest.author, language, chapters };
}
