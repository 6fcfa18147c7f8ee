import * as z from "zod";

export const BOOK_FORMAT = 1;

export const MANIFEST = "throughline.json";
export const CHARACTERS = "bible/characters.json";
export const FACTS = "bible/facts.json";
export const REVISION_QUEUE = "briefs/revision_queue.json";

export const PHASES = ["premise", "characters", "world", "outline", "style"] as const;
export type Phase = (typeof PHASES)[number];

// Objects are loose, so that what an author adds by hand is written back. Ids and versions become parts of paths.
const Id = z.string().regex(/^[a-z0-9]{1,32}$/);
const Optional = z
  .string()
  .nullish()
  .transform((text) => text ?? undefined)
  .optional();

export const ChapterPlan = z.looseObject({
  id: Id,
  title: z.string().min(1),
  numbered: z.boolean().default(true),
  synopsis: Optional,
  target_words: z.number().positive().optional(),
  pov: Optional,
  locked: z.boolean().optional(),
  /** What its files are called now. If the list is reordered by hand, they are renamed to follow it. */
  file: z
    .string()
    .regex(/^(?:chapter-\d+|section-[^-./\\]+)$/)
    .optional(),
});
export type ChapterPlan = z.infer<typeof ChapterPlan>;

export const Manifest = z.looseObject({
  format: z.int(),
  title: z.string(),
  author: Optional,
  language: Optional,
  third_agents: z.array(z.string()).default([]),
  /** The furthest phase of planning that has been done or skipped. */
  planned: z.enum(PHASES).optional(),
  chapters: z
    .array(ChapterPlan)
    .refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "two chapters have one id"),
  removed: z.array(ChapterPlan).default([]),
  imported_order: z.array(Id).optional(),
});
export type Manifest = z.infer<typeof Manifest>;

export const Character = z.looseObject({
  name: z.string().min(1),
  description: Optional,
  aliases: z.array(z.string()).default([]),
  voice: Optional,
});
export type Character = z.infer<typeof Character>;

export const Fact = z.looseObject({
  id: z.string(),
  fact: z.string(),
  chapter_id: z.string(),
  quote: Optional,
  about: z.array(z.string()).default([]),
  secret: z.boolean().optional(),
  replaces: Optional,
  status: z.enum(["open", "paid", "dropped"]).optional(),
});
export type Fact = z.infer<typeof Fact>;

const Version = z.object({
  version: Id,
  at: z.string(),
  by: z.enum(["model", "host", "author", "import"]),
  words: z.number(),
  model: Optional,
  partial: z.boolean().optional(),
  /** It never was the draft: the author's own text held that place. */
  beside: z.boolean().optional(),
});
export type Version = z.infer<typeof Version>;

const Finding = z.object({
  quote: Optional,
  problem: z.string(),
  fix: Optional,
  line: z.number().optional(),
  quote_not_found: z.boolean().optional(),
});
export type Finding = z.infer<typeof Finding>;

const StatedFact = z.object({ fact: z.string(), quote: z.string(), about: z.array(z.string()) });
export type StatedFact = z.infer<typeof StatedFact>;

const Review = z.object({
  reviewer: z.string(),
  version: Id,
  at: z.string(),
  model: Optional,
  verdict: z.enum(["approve", "revise", "unreadable"]),
  findings: z.array(Finding),
  facts: z.array(StatedFact),
  /** The hash under which its report is kept. */
  report: Id,
});
export type Review = z.infer<typeof Review>;

const Approval = z.object({
  version: Id,
  at: z.string(),
  how: z.enum(["reviewed", "forced", "minor_edit", "imported", "restructured"]),
  forced: z.boolean().optional(),
  /** For a minor edit, the version whose reviews it carries. */
  from: Id.optional(),
  /** How many reviews had been made by then. It settles their findings. */
  reviews: z.number(),
});
export type Approval = z.infer<typeof Approval>;

/** All that has happened to one chapter. Its stage is derived from this and the present text. */
export const ChapterRecord = z.looseObject({
  started: z.boolean().optional(),
  /** Drafts by the writer since the author last approved or asked for one. */
  rounds: z.number().default(0),
  /** The text in the manuscript file that was last imported. */
  imported: Id.optional(),
  imported_title: Optional,
  versions: z.array(Version).default([]),
  reviews: z.array(Review).default([]),
  approvals: z.array(Approval).default([]),
});
export type ChapterRecord = z.infer<typeof ChapterRecord>;

export const RevisionNote = z.looseObject({
  chapter: z.union([z.number(), z.string()]),
  chapter_id: Optional,
  notes: z.union([z.string(), z.array(z.string()).transform((notes) => notes.join("\n"))]),
  status: z.string().default("open"),
  at: Optional,
  /** The text that it was made on. */
  version: Optional,
});
export type RevisionNote = z.infer<typeof RevisionNote>;
