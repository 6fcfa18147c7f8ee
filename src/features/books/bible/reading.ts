import { listPage } from "../../../context/pages.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import type { Book } from "../folder/book.ts";
import { PHASES, type Phase } from "../folder/formats.ts";
import { splitParagraphs } from "../pipeline/briefing.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import type { BiblePage, OutlinedChapter, ShownCharacter, ShownFact } from "../results/bible.ts";
import { factsInForce } from "./facts.ts";

export const BIBLE_SECTIONS = [...PHASES, "facts"] as const;
export type BibleSection = (typeof BIBLE_SECTIONS)[number];

const FIELD_TOKENS = 2000;

/** The bible is paged as one list, whose items say where in the result they go. */
type Item = [Phase, string] | ["characters", ShownCharacter] | ["chapters", OutlinedChapter] | ["facts", ShownFact];

const bounded = (text: string | undefined): string | undefined => text && shorten(text, FIELD_TOKENS);

function listItems(book: Book, section: BibleSection): Item[] {
  if (section === "facts") {
    return factsInForce(book).map(({ fact: { chapter_id: _, ...fact }, chapter }): Item => {
      const shown: Pick<ShownFact, "fact" | "quote" | "chapter"> = {
        fact: shorten(fact.fact, FIELD_TOKENS),
        quote: bounded(fact.quote),
        chapter: chapter.label,
      };
      return ["facts", { ...fact, ...shown }];
    });
  }
  const pieces = splitParagraphs(book.bible(section)).flatMap((paragraph) => paragraph.match(/.{1,4000}/gsu) ?? []);
  const items = pieces.map((text): Item => [section, text]);
  for (const { name, aliases, description, voice } of section === "characters" ? book.characters : []) {
    const shown: ShownCharacter = { name, aliases, description: bounded(description), voice: bounded(voice) };
    items.push(["characters", shown]);
  }
  for (const { label, plan } of section === "outline" ? book.chapters : []) {
    const { title, synopsis, pov, target_words } = plan;
    items.push(["chapters", { chapter: label, title, synopsis: bounded(synopsis), pov, target_words }]);
  }
  return items;
}

export function readBible(book: Book, section: BibleSection | undefined, cursor: string | undefined): BiblePage {
  const { title, author, language } = book.manifest;
  const items = (section ? [section] : BIBLE_SECTIONS).flatMap((name) => listItems(book, name));
  return listPage(items, { cursor, maxTokens: PAGE_TOKENS / 2 }, (shown) => {
    const page: BiblePage = { title, author, language, plan: {}, characters: [], chapters: [], facts: [] };
    for (const [key, item] of shown) {
      if (key === "facts") page.facts.push(item);
      else if (key === "chapters") page.chapters.push(item);
      else if (typeof item !== "string") page.characters.push(item);
      else page.plan[key] = page.plan[key] === undefined ? item : `${page.plan[key]}\n\n${item}`;
    }
    return page;
  });
}
