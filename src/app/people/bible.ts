import * as z from "zod";
import { parseOffset, slicePage } from "../../context/pages.ts";
import {
  findReveal,
  getKind,
  isNamed,
  listEntries,
  renameEntry,
  type SeriesEntry,
  saveEntry,
} from "../../features/books/bible/entries.ts";
import { recordFact } from "../../features/books/bible/facts.ts";
import { locateMentions } from "../../features/books/bible/mentions.ts";
import { checkTime } from "../../features/books/bible/story-time.ts";
import type { Book } from "../../features/books/folder/book.ts";
import { ENTRY_KINDS, type Fact, PHASES } from "../../features/books/folder/formats.ts";
import { inBook, ofChapter } from "../../features/books/tools/shared.ts";
import { InputError } from "../../lib/errors.ts";
import { jsonText } from "../../lib/json.ts";
import { lineAt } from "../../lib/text/quotation.ts";
import { derivedId, shortId } from "../../storage/log/entry.ts";
import { Cursor, Name, Text } from "../../tool/arguments.ts";
import { omitEmpty } from "../../tool/omit.ts";
import type { Context } from "../context.ts";
import { defineOperation } from "./operation.ts";

const CHARTED_ENTRIES = 25;

/* A tool shortens long texts for a model. What a person edits must be whole. */

/** A form carries this of what it showed, so that it cannot put older words over newer ones. */
const stamp = (...values: unknown[]): string => shortId(derivedId(JSON.stringify(values)));

function refuseChanged(shown: string | undefined, now: string): void {
  if (shown !== now) throw new InputError("That has changed since the page was shown, so yours was not saved.");
}

const splitLines = (typed: string): string[] => typed.split("\n").flatMap((line) => line.trim() || []);

function showEntry(book: Book, entry: SeriesEntry) {
  const { name, aliases, description, voice, secret } = entry;
  const fields = {
    name,
    aliases,
    description,
    voice,
    secret,
    until: findReveal(book, entry)?.label ?? entry.secret_until,
  };
  return { ...fields, inheritedFrom: entry.from?.manifest.title, shown: stamp(fields) };
}

export const readEntries = defineOperation({
  effect: "read",
  input: z.object({ ...inBook, kind: z.enum(ENTRY_KINDS) }),
  run: (input, { library }: Context) =>
    library.read(input.book, (book) =>
      listEntries(book)
        .filter((entry) => getKind(entry) === input.kind)
        .map((entry) => showEntry(book, entry)),
    ),
});
export type WholeEntry = Awaited<ReturnType<typeof readEntries>>[number];

/** A field that is left empty is cleared. One that is unchanged is left alone, so that a sequel still inherits it. */
export const editEntry = defineOperation({
  effect: "write",
  input: z.object({
    ...inBook,
    kind: z.enum(ENTRY_KINDS),
    name: Name,
    /** Its name when the form was shown. A new entry has none. */
    was: Name.optional(),
    shown: Name.optional(),
    remove: z.boolean().optional(),
    aliases: Text.default(""),
    description: Text.default(""),
    voice: Text.default(""),
    secret: Text.default(""),
    secret_until: Name.optional(),
  }),
  run: (input, { library }: Context) =>
    library.write(input.book, (book) => {
      const { name, kind, was } = input;
      const [known, namesake] = [was, name].map((typed) =>
        typed ? listEntries(book).find(isNamed(typed)) : undefined,
      );
      if (was) refuseChanged(input.shown, known ? showEntry(book, known).shown : "gone");
      if (known && input.remove) {
        if (known.from)
          throw new InputError(`${known.name} is from ${known.from.manifest.title}, and can be removed only there.`);
        book.folder.setAside("entry.json", jsonText(book.entries.splice(book.entries.indexOf(known), 1)));
        return;
      }
      if (namesake && namesake.name !== known?.name)
        throw new InputError(`The bible has ${namesake.name} already. Edit that entry.`);
      if (known && known.name !== name) renameEntry(book, known, name);
      const ifChanged = (field: "description" | "voice" | "secret"): string | undefined =>
        input[field] === (known?.[field]?.trim() ?? "") ? undefined : input[field];
      const aliases = splitLines(input.aliases);
      saveEntry(book, {
        name,
        kind,
        secret_until: input.secret_until ?? "none",
        aliases: aliases.join() === known?.aliases.join() ? undefined : aliases,
        description: ifChanged("description"),
        voice: ifChanged("voice"),
        secret: ifChanged("secret"),
      });
    }),
});

export const readPlan = defineOperation({
  effect: "read",
  input: z.object(inBook),
  run: (input, { library }: Context) =>
    library.read(input.book, (book) =>
      PHASES.map((phase) => ({ phase, text: book.bible(phase), shown: stamp(book.bible(phase)) })),
    ),
});

export const editPlan = defineOperation({
  effect: "write",
  input: z.object({ ...inBook, phase: z.enum(PHASES), shown: Name, text: Text }),
  run: ({ book: typed, phase, shown, text }, { library }: Context) =>
    library.write(typed, (book) => {
      refuseChanged(shown, stamp(book.bible(phase)));
      book.keepReplaced(phase, book.bible(phase), text);
      book.folder.write(`bible/${phase}.md`, `${text}\n`);
    }),
});

/** How often each chapter mentions each entry, and on which line first. */
export const countAppearances = defineOperation({
  effect: "read",
  input: z.object({ ...inBook, kind: z.enum(ENTRY_KINDS).default("character"), cursor: Cursor.optional() }),
  run: (input, { library }: Context) =>
    library.read(input.book, (book) => {
      const entries = listEntries(book).filter((entry) => getKind(entry) === input.kind);
      const { items, next_cursor } = slicePage(entries, parseOffset(input.cursor), CHARTED_ENTRIES);
      return {
        chapters: book.chapters.map(({ label }) => label),
        rows: items.map(({ name }) => ({
          name,
          cells: locateMentions(book, name).found.map(([first, ...rest], index) => ({
            count: first === undefined ? 0 : rest.length + 1,
            line: lineAt(book.chapters[index]?.draft.text ?? "", first ?? 0),
          })),
        })),
        next_cursor,
      };
    }),
});

function showFact(book: Book, { fact, quote, about, known_by, time, secret, chapter_id }: Fact) {
  const fields = { fact, quote, about, known_by, time, secret, chapter: book.byId(chapter_id)?.label };
  return { ...fields, shown: stamp(fields) };
}

function findShownFact(book: Book, id: string, shown: string | undefined): Fact {
  const known = book.facts.find((each) => each.id === id);
  if (!known) throw new InputError("This book has no such fact any more.");
  refuseChanged(shown, showFact(book, known).shown);
  return known;
}

/** Its own facts, by their ids. */
export const readFacts = defineOperation({
  effect: "read",
  input: z.object(inBook),
  run: (input, { library }: Context) =>
    library.read(input.book, (book) => Object.fromEntries(book.facts.map((fact) => [fact.id, showFact(book, fact)]))),
});
export type WholeFact = ReturnType<typeof showFact>;

export const withdrawFact = defineOperation({
  effect: "write",
  input: z.object({ ...inBook, id: Name, shown: Name }),
  run: ({ book: typed, id, shown }, { library }: Context) =>
    library.write(typed, (book) => {
      const chapter = book.chapter(findShownFact(book, id, shown).chapter_id);
      recordFact(book, chapter, { fact: "Withdrawn.", about: [], replaces: id, status: "dropped" });
    }),
});

/** Adds a fact or, with `id`, corrects one where it is, so that what rests on it stays. */
export const editFact = defineOperation({
  effect: "write",
  input: z.object({
    ...ofChapter,
    id: Name.optional(),
    shown: Name.optional(),
    fact: Text,
    quote: Text.optional(),
    about: Text.default(""),
    known_by: Text.default(""),
    time: Name.optional(),
    secret: z.boolean().optional(),
  }),
  run: ({ book: typed, chapter, id, about, known_by, time, ...given }, { library }: Context) =>
    library.write(typed, (book) => {
      const { fact, quote, secret } = given;
      const fields = {
        fact,
        quote,
        secret,
        about: splitLines(about),
        known_by: omitEmpty(splitLines(known_by)),
        time: time && checkTime(time),
      };
      if (!id) return void recordFact(book, book.chapter(chapter), fields);
      const known = findShownFact(book, id, given.shown);
      book.keepReplaced(`fact ${id}`, known.fact, fact);
      Object.assign(known, fields, { chapter_id: book.chapter(chapter).plan.id, from_reading: undefined });
    }),
});
