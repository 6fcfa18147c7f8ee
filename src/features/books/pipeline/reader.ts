import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { countTokens, shorten } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { disclose, isDisclosedLater, knownBy } from "../bible/disclosures.ts";
import { createEntry, findEntry, findMentioned, getKind, mentionFinder } from "../bible/entries.ts";
import { factsAfter, factsInForce } from "../bible/facts.ts";
import { recordLearning } from "../bible/knowledge.ts";
import { isQuoted, listOutdated, listUnquoted, recordStatedFacts, reviseReadFacts } from "../bible/stated-facts.ts";
import { parseStoryTime } from "../bible/story-time.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { type BibleEntry, type Disclosure, ENTRY_KINDS, type EntryKind } from "../folder/formats.ts";
import type { ReadChapter } from "../results/bible.ts";
import type { Next } from "../results/shared.ts";
import { template } from "../templates.ts";
import { bookLine, entryLine, formatHeading, rankFacts, storySoFar } from "./briefing.ts";
import { type Dossier, tagged } from "./dossier.ts";
import { HOST_TOKENS } from "./hand-over.ts";
import { lenientList, Names, Phrase, readAnswer, StatedFacts, Title } from "./meta.ts";
import type { Begun, Step } from "./step.ts";
import { chapterStill } from "./writer.ts";

const OUTPUT_TOKENS = 8192;
const ENTRY_TOKENS = 40;
const FIELD_TOKENS = 500;
const MAX_ITEMS = 100;
const PRONOUN = /^(?:i|me|you|he|him|she|her|it|we|us|they|them)$/i;

const Entries = lenientList(
  z.preprocess(
    (given) => (typeof given === "string" ? { name: given } : given),
    z.object({ name: Title, aliases: Names, description: Phrase, voice: Phrase }),
  ),
);
const Reading = z.object({
  synopsis: z.string().trim().min(1),
  pov: Title.optional().catch(undefined),
  time: Phrase.transform((time) => (time && parseStoryTime(time) ? time : undefined)),
  characters: Entries,
  places: Entries,
  things: Entries,
  groups: Entries,
  facts: StatedFacts,
  learned: lenientList(z.object({ id: z.string(), by: Names, quote: z.string() })),
});
type Reading = z.infer<typeof Reading>;

export const isUnread = ({ hasProse, record, draft, fault }: Chapter): boolean =>
  hasProse && !fault && record.read?.version !== draft.version;

/** With no model, the host is led through the book. With one, nothing more is spent unasked. */
export function leadOn(book: Book, isHosted: boolean): Next {
  const next = book.chapters.find(isUnread);
  if (!next) return { next_tool: null, note: "Every chapter has been read." };
  return isHosted
    ? { next_tool: "read_chapter", next_arguments: { book: book.name, chapter: next.label } }
    : { next_tool: null };
}

function buildReaderDossier(book: Book, chapter: Chapter): Dossier {
  const { text } = chapter.draft;
  const cast = knownBy(book, chapter, findMentioned(book, text)).map((entry) =>
    shorten(entryLine({ ...entry, voice: undefined }), ENTRY_TOKENS),
  );
  const outdated = listOutdated(book, chapter);
  const standing = factsAfter(book, chapter).filter(({ fact }) => !outdated.includes(fact));
  const facts = rankFacts(standing, text, true).map(({ line }) => line);
  return {
    instructions: template(book.folder, "reader"),
    parts: () => [
      { tag: "in_the_bible", items: cast, group: "reference" },
      storySoFar(book, chapter.numbering.index),
      { tag: "established_facts", items: facts, group: "reference" },
      { tag: "facts_to_confirm", items: outdated.map(({ fact }) => fact), group: "reference" },
    ],
    task: `${tagged("chapter", text)}${bookLine(book)} This is ${formatHeading(chapter)}. Read it, and answer with the meta block.`,
    chapterTokens: countTokens(text),
  };
}

/** A description is the earliest chapter's, and each thing is marked with its chapter, so that no writer is told too much. */
function recordEntry(
  book: Book,
  chapter: Chapter,
  kind: EntryKind,
  given: Reading["places"][number],
): "added" | "known" | "absent" {
  const isUsed = (name: string): boolean => !PRONOUN.test(name) && mentionFinder([name])(chapter.draft.text) >= 0;
  const aliases = given.aliases.filter(isUsed);
  const byAlias = aliases
    .map((alias) => findEntry(book, alias))
    .find((entry) => entry && getKind(entry) === kind && aliases.includes(entry.name));
  const known = findEntry(book, given.name) ?? byAlias;
  const isInText = isUsed(given.name) || given.name.split(" ").some((part) => part.length > 2 && isUsed(part));
  if (!known && aliases.length === 0 && !isInText) return "absent";
  if (known && (known.from || !known.from_reading)) return "known";
  const entry: BibleEntry = known ?? createEntry(book, given.name);
  if (!known) Object.assign(entry, { kind: kind === "character" ? undefined : kind, from_reading: true });
  const isLater = (field: Disclosure["field"], text?: string): boolean =>
    isDisclosedLater(book, entry, chapter, field, text);
  if (!known || isLater("name", entry.name)) disclose(entry, chapter, "name", entry.name);
  for (const field of ["description", "voice"] as const) {
    if (!given[field] || (entry[field] && !isLater(field, entry[field]))) continue;
    entry[field] = shorten(given[field], FIELD_TOKENS);
    disclose(entry, chapter, field, entry[field]);
  }
  for (const alias of [given.name, ...aliases]) {
    const isNew = !findEntry(book, alias);
    if (isNew) entry.aliases.push(alias);
    if (isNew || isLater("alias", alias)) disclose(entry, chapter, "alias", alias);
  }
  return known ? "known" : "added";
}

function applyReading(
  book: Book,
  chapter: Chapter,
  reading: Reading,
): Omit<ReadChapter, "status" | "chapter" | keyof Next> {
  const { plan, record, draft } = chapter;
  const given = { synopsis: shorten(reading.synopsis, FIELD_TOKENS), pov: reading.pov, time: reading.time };
  for (const field of ["synopsis", "pov", "time"] as const)
    if (plan[field] === undefined || plan[field] === record.read?.[field]) plan[field] = given[field];
  record.read = { version: draft.version, ...given };

  const fates = ENTRY_KINDS.flatMap((kind) =>
    reading[`${kind}s`]
      .slice(0, MAX_ITEMS)
      .map((entry) => ({ name: entry.name, fate: recordEntry(book, chapter, kind, entry) })),
  );
  const listBy = (wanted: string): string[] | undefined =>
    omitEmpty(fates.filter(({ fate }) => fate === wanted).map(({ name }) => name));
  reviseReadFacts(book, chapter, reading.facts);
  const inForce = factsInForce(book, chapter).map(({ fact }) => fact.id);
  for (const { id, by, quote } of reading.learned)
    if (inForce.includes(id) && by.length > 0 && isQuoted(chapter, quote))
      recordLearning(book, chapter, id, { by, quote, from_reading: true });
  return {
    synopsis: plan.synopsis && shorten(plan.synopsis, FIELD_TOKENS),
    pov: plan.pov,
    added: listBy("added"),
    facts_recorded: recordStatedFacts(book, chapter, reading.facts.slice(0, MAX_ITEMS), true),
    facts_left_out: listUnquoted(chapter, reading.facts),
    names_left_out: listBy("absent"),
  };
}

export function readerStep(typed: string): Step<ReadChapter> {
  return {
    tool: "read_chapter",
    job: "reader",
    begin(book): Begun<ReadChapter> {
      const begunOn = book.chapter(typed);
      if (!begunOn.hasProse) throw new InputError(`${begunOn.name} has no text to read.`);
      const { version } = begunOn.draft;
      return {
        version,
        arguments: { chapter: begunOn.label },
        outputTokens: OUTPUT_TOKENS,
        contextTokens: HOST_TOKENS,
        dossier: () => buildReaderDossier(book, begunOn),
        finish(now, { text, model, isTruncated }): ReadChapter {
          const chapter = chapterStill(now, begunOn);
          const reading = isTruncated ? undefined : Reading.safeParse(readAnswer(text).meta).data;
          if (reading && chapter.draft.version === version) {
            chapter.keepDraft();
            return {
              status: "done",
              chapter: chapter.label,
              ...applyReading(now, chapter, reading),
              ...leadOn(now, !model),
            };
          }
          const cause = reading
            ? "The chapter was edited meanwhile"
            : "The answer has no whole meta block with a synopsis";
          const warning = `${cause}, so nothing was recorded. It is kept in ${now.folder.setAside("reading.md", text)}.`;
          return {
            status: "unreadable",
            chapter: chapter.label,
            warning,
            next_tool: null,
            note: "Call read_chapter again.",
          };
        },
      };
    },
  };
}
