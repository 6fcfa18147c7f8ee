import * as z from "zod";
import { InputError } from "../../../lib/errors.ts";
import { jsonText } from "../../../lib/json.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { shorten } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { claimEntry, findEntry, listEntries, saveEntry } from "../bible/entries.ts";
import { factsInForce } from "../bible/facts.ts";
import { parseStoryTime } from "../bible/story-time.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, toProse } from "../folder/chapter.ts";
import { CHARACTERS, MANIFEST, PHASES, type Phase, PITCH } from "../folder/formats.ts";
import type { PlannedPhase } from "../results/pipeline.ts";
import type { Next } from "../results/shared.ts";
import { withUndo } from "../revision/snapshots.ts";
import { template } from "../templates.ts";
import { biblePart, bookLine, COPY_NOTICE, entryLine, factLine, formatHeading, storySoFar } from "./briefing.ts";
import { type Dossier, type Part, tagged } from "./dossier.ts";
import { lenientList, Names, Phrase, readAnswer, Title } from "./meta.ts";
import { nextInBook, nextPhase } from "./status.ts";
import type { Begun, Step } from "./step.ts";

const OUTPUT_TOKENS = 16_000;
const RESULT_TOKENS = 4000;
const PITCH_TOKENS = 3000;
const EXCERPT_TOKENS = 30_000;

const Planned = z.object({
  title: Title,
  synopsis: Phrase,
  pov: Phrase,
  target_words: z.coerce.number().int().positive().optional().catch(undefined),
  numbered: z.boolean().catch(true),
  time: Phrase.transform((time) => (time && parseStoryTime(time) ? time : undefined)),
  plant: lenientList(z.string().trim().min(1)).transform(omitEmpty),
  reveals: Names,
});
type Planned = z.infer<typeof Planned>;
const PlanMeta = z.object({
  characters: lenientList(
    z.object({
      name: Title,
      description: Phrase,
      aliases: Names,
      voice: Phrase,
      secret: Phrase,
      secret_until: z.coerce.number().int().positive().transform(String).optional().catch(undefined),
    }),
  ),
  chapters: lenientList(Planned),
});

/** What a phase has made of its text. */
type Made = Pick<PlannedPhase, "characters" | "chapters" | "kept" | "removed" | "warning">;

const isImported = (book: Book): boolean => book.chapters.some(({ record }) => record.imported);

function buildDossier(book: Book, phase: Phase, notes: string | undefined): Dossier {
  const written = book.chapters.filter(({ hasText }) => hasText);
  const reference = (tag: string, items: string[]): Part => ({ tag, items, group: "reference" });
  const fixed = [
    ...PHASES.map((other) => ({
      ...biblePart(book, other),
      tag: other === phase && book.bible(phase) ? "last_attempt" : other,
    })),
    reference(
      "cast",
      listEntries(book).map((entry) => `${entryLine(entry)}${entry.secret ? `\nSecret: ${entry.secret}` : ""}`),
    ),
    { ...storySoFar(book, 0), tag: "earlier_books" },
    reference(
      "established_facts",
      factsInForce(book)
        .filter(({ from }) => from)
        .map((established) => factLine(established))
        .reverse(),
    ),
    reference(
      "chapters",
      book.chapters.map(
        (chapter) => `${formatHeading(chapter)}${chapter.hasText ? " (written)" : ""}. ${chapter.plan.synopsis ?? ""}`,
      ),
    ),
  ];
  const pitch = book.folder.read(PITCH)?.trim() ?? "";
  const fromProse = isImported(book)
    ? " The book is written already: describe what its prose does, invent nothing, and list only the chapters that it has."
    : "";
  return {
    instructions: `${template(book.folder, "plan")}\n\n${template(book.folder, `plan-${phase}`)}`,
    parts(sureTokens) {
      // Prose is what there is to plan from, so every chapter gets an equal part of most of the room.
      const each = Math.max(20, Math.min(3 * sureTokens, EXCERPT_TOKENS) / written.length - 12);
      return [
        ...fixed,
        reference(
          "prose",
          written.map((chapter) => `## ${formatHeading(chapter)}\n${shorten(chapter.draft.text, each)}`),
        ),
      ];
    },
    task: `${tagged("author_pitch", pitch === notes?.trim() ? "" : shorten(pitch, PITCH_TOKENS))}${tagged("author_notes", notes ?? "")}${bookLine(book)}${fromProse} Write the ${phase}.`,
    chapterTokens: 0,
  };
}

/** Matches by title. A chapter that has ever had text stays where it stood, whatever the outline says. */
function applyOutline(book: Book, outline: Planned[], isRedo: boolean): Made {
  const unmatched = [...book.chapters];
  const mayAdd = !isImported(book);
  const key = (title: string): string => foldName(title).replace(/^chapter \d+[.:] /, "");
  const chapters = outline.flatMap(({ title, numbered, reveals, ...plan }): Chapter[] => {
    const index = unmatched.findIndex((chapter) => key(chapter.plan.title) === key(title));
    const [known] = index < 0 ? [] : unmatched.splice(index, 1);
    if (!known && !mayAdd) return [];
    const chapter = known ?? book.newChapter({ title, numbered });
    Object.assign(chapter.plan, Object.fromEntries(Object.entries(plan).filter(([, value]) => value !== undefined)));
    for (const entry of reveals.flatMap((name) => findEntry(book, name) ?? []))
      claimEntry(book, entry).secret_until = chapter.plan.id;
    return [chapter];
  });
  if (!mayAdd) return { chapters: book.chapters.length };
  const kept = unmatched.filter(
    (chapter) => !isRedo || chapter.hasText || chapter.record.versions.length > 0 || chapter.plan.locked,
  );
  for (const chapter of kept) chapters.splice(chapter.numbering.index, 0, chapter);
  book.arrange(chapters);
  const titles = (some: Chapter[]): string[] | undefined =>
    some.length > 0 ? some.slice(0, 50).map(({ plan }) => plan.title) : undefined;
  return {
    chapters: chapters.length,
    kept: titles(kept),
    removed: titles(unmatched.filter((chapter) => !kept.includes(chapter))),
  };
}

function passPhase(book: Book, phase: Phase): PlannedPhase {
  const { manifest } = book;
  if (!manifest.planned || PHASES.indexOf(phase) > PHASES.indexOf(manifest.planned)) manifest.planned = phase;
  const next = nextPhase(book);
  const call: Next = next
    ? { next_tool: "plan_book", next_arguments: { book: book.name, phase: next } }
    : nextInBook(book);
  return { status: "done", phase, next_phase: next ?? null, ...call };
}

function phaseToPlan(book: Book, named: Phase | undefined): Phase {
  const phase = named ?? nextPhase(book);
  if (phase) return phase;
  throw new InputError("Every phase of planning has been done or skipped.", {
    next: `To redo one, pass phase: ${PHASES.join(", ")}. Or call get_pipeline_status.`,
  });
}

/** The author's own words outlast whatever a model makes of them. Later notes on the premise add to them. */
function keepPitch({ folder }: Book, phase: Phase, notes: string | undefined): void {
  const pitch = folder.read(PITCH)?.trim() ?? "";
  if (phase === "premise" && notes && !pitch.includes(notes.trim()))
    folder.write(PITCH, `${`${pitch}\n\n${notes}`.trim()}\n`);
}

export function skipPhase(book: Book, named: Phase | undefined, notes: string | undefined): PlannedPhase {
  const phase = phaseToPlan(book, named);
  keepPitch(book, phase, notes);
  return { ...passPhase(book, phase), skipped: true };
}

function applyPlan(book: Book, phase: Phase, text: string, isTruncated: boolean): PlannedPhase {
  const { prose, meta } = readAnswer(text);
  const { characters = [], chapters = [] } =
    PlanMeta.safeParse(Array.isArray(meta) ? { characters: meta, chapters: meta } : meta).data ?? {};
  const before = book.bible(phase);
  const listed =
    phase === "characters"
      ? characters.map(({ name, aliases, description, voice }) => entryLine({ name, aliases, description, voice }))
      : chapters.map(({ title, synopsis }) => `${title}. ${synopsis ?? ""}`);
  const isListing = phase === "characters" || phase === "outline";
  const document = isListing
    ? [
        /^\s*[[{]/.test(prose) && listed.length > 0 ? "" : prose.trim(),
        listed.length > 0 && `${COPY_NOTICE} ${phase === "outline" ? MANIFEST : CHARACTERS}: change it there. -->`,
        ...listed,
      ]
        .filter(Boolean)
        .join("\n\n") || text
    : text.trim();
  let made: Made = {};
  if (phase === "characters" && characters.length > 0) {
    for (const { aliases, ...character } of characters)
      saveEntry(book, { ...character, aliases: aliases.length > 0 ? aliases : undefined });
    made = { characters: book.entries.filter(({ kind }) => !kind).length };
  } else if (phase === "outline" && chapters.length > 0) {
    if (book.chapters.length > 0) book.folder.setAside("chapters.json", jsonText(book.manifest.chapters));
    const apply = (): Made => applyOutline(book, chapters, before !== "");
    made = book.chapters.length > 0 ? withUndo(book, "outline", apply) : apply();
  } else if (isListing) {
    made = {
      warning: `The text is saved, but it ends with no readable meta block, so nothing was created. Redo this phase, or call add_${phase === "outline" ? "chapter" : "character"}.`,
    };
  }
  if (before) book.folder.setAside(`${phase}.md`, before);
  book.folder.write(`bible/${phase}.md`, `${document}\n`);
  return {
    ...passPhase(book, phase),
    status: isTruncated ? "partial" : "done",
    result: shorten(document, RESULT_TOKENS),
    path: book.folder.absolute(`bible/${phase}.md`),
    ...made,
  };
}

export function planningStep(named: Phase | undefined, notes: string | undefined): Step<PlannedPhase> {
  return {
    tool: "plan_book",
    job: "planning",
    begin(book): Begun<PlannedPhase> {
      const phase = phaseToPlan(book, named);
      keepPitch(book, phase, notes);
      const { version } = toProse(book.bible(phase));
      return {
        version,
        arguments: { phase },
        variant: notes,
        outputTokens: OUTPUT_TOKENS,
        dossier: () => buildDossier(book, phase, notes),
        finish(now, { text, isTruncated = false }): PlannedPhase {
          if (toProse(now.bible(phase)).version === version) return applyPlan(now, phase, text, isTruncated);
          const warning = `The ${phase} was edited meanwhile, so it stays. The model's is in ${now.folder.setAside(`${phase}.md`, text)}.`;
          return { ...passPhase(now, phase), warning };
        },
      };
    },
  };
}
