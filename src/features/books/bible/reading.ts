import { listPage } from "../../../context/pages.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { PHASES, type Phase, PITCH } from "../folder/formats.ts";
import { readPhase, splitParagraphs } from "../pipeline/briefing.ts";
import { PAGE_TOKENS } from "../pipeline/status.ts";
import type { BiblePage, ShownEntry, ShownFact } from "../results/bible.ts";
import { knownBy } from "./disclosures.ts";
import {
  findEntry,
  findReveal,
  getKind,
  identifyName,
  isRevealed,
  listEntries,
  listNames,
  mentionFinder,
  type SeriesEntry,
} from "./entries.ts";
import { type EstablishedFact, factsAfter, factsInForce } from "./facts.ts";
import { askWhoKnows, listLearners } from "./knowledge.ts";
import { listEvents } from "./timeline.ts";

export const BIBLE_SECTIONS = [...PHASES, "places", "things", "groups", "facts", "timeline"] as const;
export type BibleSection = (typeof BIBLE_SECTIONS)[number];

const FIELD_TOKENS = 2000;

export interface BibleQuestion {
  section?: BibleSection | undefined;
  about?: string | undefined;
  as_of?: string | undefined;
  cursor?: string | undefined;
}

type ListName =
  "characters" | "places" | "things" | "groups" | "chapters" | "facts" | "knows" | "does_not_know" | "timeline";
/** The bible is paged as one list, whose items say where in the result they go. */
type Item =
  | { [Name in ListName]: { list: Name; value: NonNullable<BiblePage[Name]>[number] } }[ListName]
  | { phase: Phase; value: string };

const bounded = (text: string | undefined): string | undefined => text && shorten(text, FIELD_TOKENS);

/** One question to a book's bible: about whom, and as of when. */
class Inquiry {
  readonly #book: Book;
  readonly #about: string | undefined;
  readonly #asOf: Chapter | undefined;
  /** How many chapters have passed. */
  readonly #passed: number;

  constructor(book: Book, { about, as_of }: BibleQuestion) {
    this.#book = book;
    this.#about = about;
    this.#asOf = as_of ? book.chapter(as_of) : undefined;
    this.#passed = this.#asOf ? this.#asOf.numbering.index + 1 : book.chapters.length;
  }

  list(section: BibleSection): Item[] {
    if (section === "facts") return this.#listFacts();
    if (section === "timeline") {
      const isAbout = this.#createSubjectTest();
      const events = listEvents(this.#book, ({ order, about, text }) => order < this.#passed && isAbout(about, text));
      return events.map((value) => ({ list: "timeline", value }));
    }
    const phase = this.#about ? undefined : PHASES.find((name) => name === section);
    const paragraphs = phase ? splitParagraphs(readPhase(this.#book, phase)) : [];
    const texts = paragraphs.flatMap((paragraph) => paragraph.match(/.{1,4000}/gsu) ?? []);
    return [
      ...texts.flatMap((value) => (phase ? { phase, value } : [])),
      ...this.#listEntries(section),
      ...(phase === "outline" ? this.#listChapters() : []),
    ];
  }

  #listChapters(): Item[] {
    return this.#book.chapters
      .slice(0, this.#passed)
      .map(({ label, plan: { title, synopsis, pov, target_words, time, plant } }) => ({
        list: "chapters",
        value: { chapter: label, title, synopsis: bounded(synopsis), pov, target_words, time, plant },
      }));
  }

  #listEntries(section: BibleSection): Item[] {
    const book = this.#book;
    const entries = this.#about ? [findEntry(book, this.#about) ?? []].flat() : listEntries(book);
    const show = (entry: SeriesEntry): ShownEntry => ({
      name: entry.name,
      aliases: entry.aliases,
      description: bounded(entry.description),
      voice: bounded(entry.voice),
      secret: this.#asOf && !isRevealed(book, entry, this.#asOf) ? undefined : bounded(entry.secret),
      secret_until:
        findReveal(book, entry)?.label ?? (typeof entry.secret_until === "number" ? entry.secret_until : undefined),
      book: entry.from?.name,
    });
    return knownBy(book, this.#asOf, entries).flatMap((entry) => {
      const list = `${getKind(entry)}s` as const;
      return list === section ? { list, value: show(entry) } : [];
    });
  }

  /** A fact that names no subject is about whoever it mentions. */
  #createSubjectTest(): (about: string[], text: string) => boolean {
    const [book, name] = [this.#book, this.#about];
    if (!name) return () => true;
    const entry = findEntry(book, name);
    const [identity, find] = [identifyName(book, name), mentionFinder(entry ? listNames(book, entry) : [name])];
    return (about, text) =>
      about.some((subject) => identifyName(book, subject) === identity) || (about.length === 0 && find(text) >= 0);
  }

  #showFact({ fact, chapter, from }: EstablishedFact): ShownFact {
    const { chapter_id: _, as_read: __, ...fields } = fact;
    const learners = listLearners(this.#book, fact).filter((learner) => learner.chapter.numbering.index < this.#passed);
    return {
      ...fields,
      fact: shorten(fact.fact, FIELD_TOKENS),
      quote: bounded(fact.quote),
      chapter: chapter.label,
      book: from?.name,
      learned: omitEmpty(learners.map((learner) => ({ name: learner.name, chapter: learner.chapter.label }))),
    };
  }

  #listFacts(): Item[] {
    const facts = this.#asOf ? factsAfter(this.#book, this.#asOf) : factsInForce(this.#book);
    const isAbout = this.#createSubjectTest();
    const knows = this.#about ? askWhoKnows(this.#book, this.#about, this.#passed) : () => undefined;
    const select = (
      list: "facts" | "knows" | "does_not_know",
      isIn: (fact: EstablishedFact["fact"]) => boolean,
    ): Item[] =>
      facts.filter(({ fact }) => isIn(fact)).map((established) => ({ list, value: this.#showFact(established) }));
    return [
      ...select("facts", ({ about, fact }) => isAbout(about, fact)),
      ...select("knows", (fact) => knows(fact) === true),
      ...select("does_not_know", (fact) => knows(fact) === false),
    ];
  }
}

export function readBible(book: Book, question: BibleQuestion): BiblePage {
  const { section, about, cursor } = question;
  const { title, author, language, follows } = book.manifest;
  const inquiry = new Inquiry(book, question);
  const items = (section ? [section] : BIBLE_SECTIONS.filter((name) => name !== "timeline")).flatMap((name) =>
    inquiry.list(name),
  );
  const pitch =
    !about && !cursor && (section ?? "premise") === "premise" ? bounded(book.folder.read(PITCH)?.trim()) : undefined;
  const asked = { ...(about && { knows: [], does_not_know: [] }), ...(section === "timeline" && { timeline: [] }) };
  return listPage(items, { cursor, maxTokens: PAGE_TOKENS / 2 }, (shown) => {
    const page: BiblePage = {
      title,
      author,
      language,
      follows,
      pitch,
      plan: {},
      characters: [],
      chapters: [],
      facts: [],
      ...structuredClone(asked),
    };
    for (const item of shown) {
      if ("phase" in item) page.plan[item.phase] = [page.plan[item.phase] ?? [], item.value].flat().join("\n\n");
      else {
        const list: unknown[] = page[item.list] ?? [];
        list.push(item.value);
        Object.assign(page, { [item.list]: list });
      }
    }
    return page;
  });
}
