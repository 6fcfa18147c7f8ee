import * as z from "zod";
import { type Entry, ID } from "./entry.ts";

export const Id = z.string().regex(ID);

/** Checks an entry that comes from outside: from an export, or from a remote. */
export const EntrySchema: z.ZodType<Entry> = z.object({
  id: Id,
  clock: z
    .int()
    .min(1)
    .max(2 ** 48),
  at: z.iso.datetime({ precision: 3 }),
  author: z.string().regex(/^\P{Cc}{0,200}$/u),
  kind: z.string().regex(/^[a-z_]{1,40}$/),
  key: Id,
  replaces: z.array(Id),
  body: z.record(z.string(), z.unknown()).nullable(),
});
