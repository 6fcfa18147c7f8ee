// The parts of result schemas. A feature keeps its own in a `results.ts`, from which its code imports only types.
//
// The type checker looks for undeclared fields only in a literal whose type is written out. So build a result in a
// function with a return type, write `field: isSo ? value : undefined`, and spread only what has a declared type.
import * as z from "zod";

/** An object's schema, built on first use: no call needs it, and building them all would slow every start. */
export function result<Shape extends z.ZodRawShape>(fields: () => Shape): z.ZodLazy<z.ZodObject<Shape>> {
  return z.lazy(() => z.object(fields()));
}

/** A result that takes one of several forms. */
export function either<const Forms extends readonly z.ZodType[]>(...forms: Forms): z.ZodLazy<z.ZodUnion<Forms>> {
  return z.lazy(() => z.union(forms));
}

/** The fields of a schema for exactly `Value`, a type that a lower layer owns. Use it with `satisfies`. */
export type Fields<Value> = { [Name in keyof Value]-?: z.ZodType<Value[Name]> };

export const text = (meaning: string): z.ZodString => z.string().describe(meaning);
export const number = (meaning: string): z.ZodNumber => z.number().describe(meaning);
export const boolean = (meaning: string): z.ZodBoolean => z.boolean().describe(meaning);
/** True, or left out. */
export const flag = (meaning: string): z.ZodOptional<z.ZodBoolean> => boolean(meaning).optional();
export const texts = (meaning: string): z.ZodArray<z.ZodString> => list(z.string(), meaning);

export function list<Item extends z.ZodType>(item: Item, meaning: string): z.ZodArray<Item> {
  return z.array(item).describe(meaning);
}

/** The fields of a result that is built from another's. */
export const fields = <Shape extends z.ZodRawShape>(schema: z.ZodLazy<z.ZodObject<Shape>>): Shape =>
  schema.unwrap().shape;

/** What the chain may add to the result of any tool. */
export const CommonFields = result(() => ({
  ignored: texts("The arguments that the tool does not have. They had no effect.").optional(),
  masked: texts(
    "What was taken out of the text before it was stored or sent: kinds of credential, or `private text`.",
  ).optional(),
  behind: text("Says which remotes could not be read in time, so that the result may be out of date.").optional(),
  indexing: flag("The search index is being rebuilt, so a search may miss some matches."),
}));
export type CommonFields = z.output<typeof CommonFields>;

/** Ends a page of a list. */
export const Paged = result(() => ({
  omitted: number("How many items come after this page.").optional(),
  next_cursor: text("Pass it as `cursor` for the next page. The last page has none.").optional(),
}));
export type Paged = z.output<typeof Paged>;
