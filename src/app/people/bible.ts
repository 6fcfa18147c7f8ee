import * as z from "zod";
import { parseOffset } from "../../context/pages.ts";
import { findReveal, getKind, listEntries, saveEntry } from "../../features/books/bible/entries.ts";
import { recordFact } from "../../features/books/bible/facts.ts";
import { locateMentions } from "../../features/books/bible/mentions.ts";
import { checkTime } from "../../features/books/bible/story-time.ts";
import { ENTRY_KINDS, PHASES } from "../../features/books/folder/formats.ts";
import { inBook, ofChapter } from "../../features/books/tools/shared.ts";
import { InputError } from "../../lib/errors.ts";
import { foldName } from "../../lib/text/fold.ts";
import { lineAt } from "../../lib/text/quotation.ts";
import { Cursor, Name, Text } from "../../tool/arguments.ts";
import { omitEmpty } from "../../tool/omit.ts";
import type { Context } from "../context.ts";
import { defineOperation } from "./operation.ts";

const CHARTED_ENTRIES = 25;

/* A tool shortens long texts for a model. What a person edits must be whole. */

export const readEntries = defineOperation({
  effect: "read",
  input: z.object({ ...inBook, kind: z.enum(ENTRY_KINDS) }),
  run: (input, { library }: Context) =>
    library.read(input.book, (book) =>
      listEntries(book)
        .filter((entry) => getKind(entry) === input.kind)
        .map((entry) => {
          const { name, aliases, description, voice, secret } = entry;
          const until = findReveal(book, entry)?.label ?? entry.secret_until;
          return { name, aliases, description, voice, secret, until, inheritedFrom: entry.from?.manifest.title };
        }),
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
    is_new: z.boolean().default(false),
    aliases: Text.default(""),
    description: Text.default(""),
    voice: Text.default(""),
    secret: Text.default(""),
    secret_until: Name.optional(),
  }),
  run: (input, { library }: Context) =>
    library.write(input.book, (book) => {
      const { name, kind, secret_until } = input;
      const known = listEntries(book).find((entry) => foldName(entry.name) === foldName(name));
      if (known && input.is_new) throw new InputError(`The bible has ${known.name} already. Edit that entry.`);
      const ifChanged = (field: "description" | "voice" | "secret"): string | undefined =>
        input[field] === (known?.[field]?.trim() ?? "") ? undefined : input[field];
      const aliases = input.aliases.split("\n").flatMap((alias) => alias.trim() || []);
      saveEntry(book, {
        name,
        kind,
        secret_until,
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
    library.read(input.book, (book) => PHASES.map((phase) => ({ phase, text: book.bible(phase) }))),
});

export const editPlan = defineOperation({
  effect: "write",
  input: z.object({ ...inBook, phase: z.enum(PHASES), text: Text }),
  run: ({ book: typed, phase, text }, { library }: Context) =>
    library.write(typed, (book) => {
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
      const start = parseOffset(input.cursor);
      const end = start + CHARTED_ENTRIES;
      return {
        chapters: book.chapters.map(({ label }) => label),
        rows: entries.slice(start, end).map(({ name }) => ({
          name,
          cells: locateMentions(book, name).found.map(([first, ...rest], index) => ({
            count: first === undefined ? 0 : rest.length + 1,
            line: lineAt(book.chapters[index]?.draft.text ?? "", first ?? 0),
          })),
        })),
        next_cursor: end < entries.length ? String(end) : undefined,
      };
    }),
});

const splitNames = (typed: string): string[] => typed.split(",").flatMap((name) => name.trim() || []);

/** Adds a fact or, with `id`, corrects one where it is, so that what rests on it stays. */
export const editFact = defineOperation({
  effect: "write",
  input: z.object({
    ...ofChapter,
    id: Name.optional(),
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
        about: splitNames(about),
        known_by: omitEmpty(splitNames(known_by)),
        time: time && checkTime(time),
      };
      if (!id) return void recordFact(book, book.chapter(chapter), fields);
      const known = book.facts.find((each) => each.id === id);
      if (!known) throw new InputError("This book has no such fact any more.");
      book.keepReplaced(`fact ${id}`, known.fact, fact);
      Object.assign(known, fields, { chapter_id: book.chapter(chapter).plan.id, from_reading: undefined });
    }),
});
