import * as z from "zod";
import { parseOffset } from "../../context/pages.ts";
import { findReveal, getKind, listEntries, saveEntry } from "../../features/books/bible/entries.ts";
import { locateMentions } from "../../features/books/bible/mentions.ts";
import { ENTRY_KINDS, PHASES } from "../../features/books/folder/formats.ts";
import { inBook } from "../../features/books/tools/shared.ts";
import { InputError } from "../../lib/errors.ts";
import { foldName } from "../../lib/text/fold.ts";
import { Cursor, Name, Text } from "../../tool/arguments.ts";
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

/** How often each chapter mentions each entry. */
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
        rows: entries
          .slice(start, end)
          .map(({ name }) => ({ name, counts: locateMentions(book, name).found.map(({ length }) => length) })),
        next_cursor: end < entries.length ? String(end) : undefined,
      };
    }),
});
