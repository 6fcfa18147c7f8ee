import * as z from "zod";

export const BOOK_FORMAT = 1;

export const MANIFEST = "throughline.json";
export const CHARACTERS = "bible/characters.json";
export const FACTS = "bible/facts.json";
export const REVISION_QUEUE = "briefs/revision_queue.json";

export const LEARNINGS = "bible/learned.json";
export const PITCH = "bible/pitch.md";
export const SUGGESTIONS = "revision/suggestions.json";
export const KEPT_PASSAGES = "revision/kept-passages.json";

export const PHASES = ["premise", "characters", "world", "outline", "style"] as const;
export type Phase = (typeof PHASES)[number];

// Objects are loose, so that what an author adds by hand is written back. Ids and versions become parts of paths.
export const Id = z.string().regex(/^[a-z0-9]{1,32}$/);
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
  /** When it happens in the story. */
  time: Optional,
  /** The set-ups that it is to plant. */
  plant: z.array(z.string()).optional(),
  locked: z.boolean().optional(),
  /** What its files are called now. If the list is reordered by hand, they are renamed to follow it. */
  file: z
    .string()
    .regex(/^(?:chapter-\d+|section-[^-./\\]+)$/)
    .optional(),
});
export type ChapterPlan = z.infer<typeof ChapterPlan>;

/** How the book goes out. Its cover and its front and back matter are files in `publishing`. */
const ExportSettings = z.looseObject({
  paper: z.enum(["letter", "a4"]).optional(),
  contact: Optional,
  typographic_quotes: z.boolean().optional(),
  cover: z.enum(["png", "jpg"]).optional(),
});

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
  /** The book that this is the sequel of, by its slug or folder. */
  follows: Optional,
  export: ExportSettings.optional(),
  imported_order: z.array(Id).optional(),
  /** Scenes that were moved between drafts. An export with only one of the two approved since has them twice or not at all. */
  scene_moves: z.array(z.object({ from: Id, to: Id, at: z.string() })).optional(),
});
export type Manifest = z.infer<typeof Manifest>;

export const ENTRY_KINDS = ["character", "place", "thing", "group"] as const;
export type EntryKind = (typeof ENTRY_KINDS)[number];

/** What `read_chapter` has recorded, and so may change. All else is the author's. */
const FromReading = z.boolean().optional();

/** Something that `read_chapter` said of an entry. While it stands unchanged, no earlier chapter knows of it. */
const Disclosure = z.object({
  field: z.enum(["name", "alias", "description", "voice"]),
  text: z.string(),
  chapter_id: z.string(),
});
export type Disclosure = z.infer<typeof Disclosure>;

export const BibleEntry = z.looseObject({
  /** By which a sequel knows it again under another name. */
  id: Optional,
  name: z.string().min(1),
  description: Optional,
  aliases: z.array(z.string()).default([]),
  voice: Optional,
  /** Absent for a character. */
  kind: z.enum(ENTRY_KINDS).optional(),
  /** What the writer is not told before the chapter with that id or, while there is none, that number. */
  secret: Optional,
  secret_until: z.union([z.string(), z.number()]).optional(),
  from_reading: FromReading,
  disclosures: z.array(Disclosure).optional(),
  /** The entry of an earlier book that it adds to, with the name that it had then. */
  continues: z.object({ id: z.string(), name: z.string() }).optional(),
});
export type BibleEntry = z.infer<typeof BibleEntry>;

export const Fact = z.looseObject({
  id: z.string(),
  fact: z.string(),
  chapter_id: z.string(),
  quote: Optional,
  about: z.array(z.string()).default([]),
  secret: z.boolean().optional(),
  replaces: Optional,
  status: z.enum(["open", "paid", "dropped"]).optional(),
  /** Who knows it when it is established. If absent, nobody is said not to. */
  known_by: z.array(z.string()).optional(),
  time: Optional,
  from_reading: FromReading,
  /** A hash of what was read, which shows whether the author has changed it since. */
  as_read: Optional,
});
export type Fact = z.infer<typeof Fact>;

/** Apart from its fact, which may be an earlier book's. */
export const Learning = z.looseObject({
  fact_id: z.string(),
  chapter_id: z.string(),
  by: z.array(z.string()),
  quote: Optional,
  from_reading: FromReading,
});
export type Learning = z.infer<typeof Learning>;

const Version = z.object({
  version: Id,
  at: z.string(),
  by: z.enum(["model", "host", "author", "import"]),
  words: z.number(),
  model: Optional,
  partial: z.boolean().optional(),
  /** It never was the draft: the author's own text held that place, or it was not taken. */
  beside: z.boolean().optional(),
  /** What made it of the version before, without changing whose text it is. */
  cause: Optional,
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

const StatedFact = z.object({
  fact: z.string(),
  quote: z.string(),
  about: z.array(z.string()),
  secret: z.boolean().optional(),
  status: z.enum(["open", "paid"]).optional(),
  replaces: Optional,
  known_by: z.array(z.string()).optional(),
  time: Optional,
});
export type StatedFact = z.infer<typeof StatedFact>;

const Review = z.object({
  reviewer: z.string(),
  version: Id,
  at: z.string(),
  model: Optional,
  verdict: z.enum(["approve", "revise", "unreadable"]),
  findings: z.array(Finding),
  facts: z.array(StatedFact),
  /** What works, and must be kept. */
  liked: z.array(z.string()).optional(),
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
  /** The change over which an earlier approval was carried. */
  carried_over: Optional,
});
export type Approval = z.infer<typeof Approval>;

/** A finding that the author does not want to hear of again. */
const Dismissal = z.object({
  id: z.string(),
  problem: z.string(),
  quote: Optional,
  /** It holds while the chapter has these words or, without them, this version. */
  sentence: Optional,
  version: Id.optional(),
  /** A reviewer's finding is known again by its quotation, since another review words it otherwise. */
  reviewer: Optional,
});
export type Dismissal = z.infer<typeof Dismissal>;

/** All that has happened to one chapter. Its stage is derived from this and the present text. */
export const ChapterRecord = z.looseObject({
  started: z.boolean().optional(),
  /** Drafts by the writer since the author last approved or asked for one. */
  rounds: z.number().default(0),
  /** The text in the author's own file when that was last imported. */
  imported: Id.optional(),
  imported_title: Optional,
  /** For a version that a rename made, the one whose reviews it keeps. */
  renamed_from: z.record(Id, Id).optional(),
  /** The text that `read_chapter` last read, and what it then put in the plan. */
  read: z.object({ version: Id, synopsis: Optional, pov: Optional, time: Optional }).optional(),
  dismissed: z.array(Dismissal).optional(),
  /** The findings whose suggestions were accepted. */
  answered: z.array(z.string()).optional(),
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

/** A stretch of one version of a chapter. Where it is now is found by comparing that version with the draft. */
const Anchor = z.looseObject({
  id: z.string(),
  chapter_id: z.string(),
  version: Id,
  start: z.int().min(0),
  end: z.int().min(0),
  /** The words of that stretch. */
  before: z.string(),
  at: z.string(),
});
export type Anchor = z.infer<typeof Anchor>;

export const KeptPassage = Anchor;

export const Suggestion = Anchor.extend({
  /** A comment has none. */
  after: z.string().optional(),
  author: z.string(),
  comment: Optional,
  status: z.enum(["open", "accepted", "rejected"]),
  /** The finding that it answers. */
  finding: Optional,
  /** The two halves of a move share this, and are decided together. */
  move: Optional,
  /** Tells it again if its file is imported twice. */
  fingerprint: Optional,
});
export type Suggestion = z.infer<typeof Suggestion>;
