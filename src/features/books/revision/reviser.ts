import { InputError } from "../../../lib/errors.ts";
import { findQuotation, type Span, widenToSentences } from "../../../lib/text/quotation.ts";
import { countTokens } from "../../../lib/text/tokens.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { knownBy } from "../bible/disclosures.ts";
import { findMentioned } from "../bible/entries.ts";
import { extractProse } from "../chapters/prose.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, toProse } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import type { Suggestion } from "../folder/formats.ts";
import { biblePart, bookLine, entryLineIn, factsBearingOn, formatHeading } from "../pipeline/briefing.ts";
import { type Dossier, tagged } from "../pipeline/dossier.ts";
import { listLiked } from "../pipeline/stage.ts";
import type { Begun, Step } from "../pipeline/step.ts";
import { chapterStill } from "../pipeline/writer.ts";
import type { RevisedPassage } from "../results/revision.ts";
import { template } from "../templates.ts";
import { createAnchor, locate, type Place, readPlace } from "./anchors.ts";
import { honourKept, listKept } from "./kept.ts";
import { findPassage, findScene } from "./passage.ts";
import { listOpenFindings } from "./resolve.ts";
import { placeSuggestions, showSuggestion } from "./suggestions.ts";

const BEFORE_CHARS = 1500;
const AFTER_CHARS = 700;
const PART_TOKENS = 500;

export interface Revising {
  chapter?: string | undefined;
  quote?: string | undefined;
  scene?: number | undefined;
  finding?: string | undefined;
  notes?: string | undefined;
}

interface Task {
  place: Place;
  notes: string;
}

/** A finding, or someone's comment. The sentences that it quotes are the passage, unless another is named. */
function readFinding(book: Book, id: string): { chapter: Chapter; span: Span | undefined; notes: string } {
  const comment = book.suggestions.find((suggestion) => suggestion.id === id && suggestion.comment);
  const place = comment && locate(book, comment);
  if (place) return { chapter: place.chapter, span: place, notes: comment.comment ?? "" };
  const finding = listOpenFindings(book, [id]).find((open) => open.id === id);
  if (!finding)
    throw new InputError(`No open finding has the id "${id}".`, { next: "See get_chapter or check_continuity." });
  const { chapter, quote, problem } = finding;
  const fix = "fix" in finding && finding.fix ? ` Fix: ${finding.fix}` : "";
  return { chapter, span: quote ? findQuotation(chapter.draft.text, quote) : undefined, notes: problem + fix };
}

function readTask(book: Book, { chapter: typed, quote, scene, finding, notes }: Revising): Task {
  if (quote && scene) throw new InputError("quote and scene both name the passage.", { next: "Pass one of them." });
  const found = finding ? readFinding(book, finding.toLowerCase()) : undefined;
  const chapter = found?.chapter ?? (typed === undefined ? undefined : book.chapter(typed));
  if (!chapter) throw new InputError("No passage is named.", { next: "Pass chapter with quote or scene, or finding." });
  const span = quote
    ? findPassage(chapter, quote)
    : scene
      ? findScene(chapter, scene)
      : found?.span && widenToSentences(chapter.draft.text, found.span, 600);
  if (!span)
    throw new InputError(found ? `That finding quotes no words that ${chapter.name} has.` : "No passage is named.", {
      next: "Pass quote or scene.",
    });
  return { place: { chapter, ...span }, notes: [found?.notes, notes].filter(Boolean).join("\n") };
}

/** What of the kept passages lies within a place. */
function readKeptWithin(book: Book, place: Place): string[] {
  const clip = ({ start, end }: Span): Place => ({
    ...place,
    start: Math.max(start, place.start),
    end: Math.min(end, place.end),
  });
  return listKept(book, place.chapter, place).map((kept) => readPlace(clip(kept.place)));
}

const listRejected = (book: Book, place: Place): Suggestion[] =>
  book.suggestions.filter(
    ({ status, chapter_id, before, after }) =>
      status === "rejected" &&
      after &&
      before &&
      chapter_id === place.chapter.plan.id &&
      readPlace(place).includes(before),
  );

function buildDossier(book: Book, { place, notes }: Task): Dossier {
  const { chapter, start, end } = place;
  const [{ text }, passage] = [chapter.draft, readPlace(place)];
  const [lead, tail] = [text.slice(Math.max(0, start - BEFORE_CHARS), start), text.slice(end, end + AFTER_CHARS)];
  const subject = `${passage}\n${notes}`;
  const cast = knownBy(book, chapter, findMentioned(book, `${subject}\n${lead.slice(-300)}`));
  const rejected = listRejected(book, place).map(({ after = "" }) => after);
  const parts = [
    biblePart(book, "style"),
    { tag: "characters", items: cast.map((entry) => entryLineIn(book, chapter, entry)) },
    {
      tag: "established_facts",
      items: factsBearingOn(book, chapter, `${subject} ${cast.map(({ name }) => name).join(" ")}`),
    },
    { tag: "editor_liked", items: listLiked(chapter) },
    { tag: "rejected", items: rejected.reverse() },
  ];
  const task = [
    tagged("text_before", (start > BEFORE_CHARS ? lead.replace(/^\S*/, "…") : lead).toWellFormed()),
    tagged("passage", passage),
    tagged("text_after", (tail.length === AFTER_CHARS ? tail.replace(/\s\S{0,40}$/, " …") : tail).toWellFormed()),
    tagged("keep_word_for_word", readKeptWithin(book, place).join("\n\n")),
    tagged("notes", notes || "Make it better."),
    `${bookLine(book)} This is in ${formatHeading(chapter)}. Rewrite the passage.`,
  ];
  return {
    instructions: template(book.folder, "reviser"),
    parts: () => parts.map((part) => ({ ...part, group: "reference", maxTokens: PART_TOKENS })),
    task: task.join(""),
    chapterTokens: countTokens(passage),
  };
}

export function reviserStep(input: Revising): Step<RevisedPassage> {
  return {
    tool: "revise_passage",
    job: "reviser",
    begin(book): Begun<RevisedPassage> {
      const task = readTask(book, input);
      const { place } = task;
      const [before, { draft }, kept] = [readPlace(place), place.chapter, readKeptWithin(book, place)];
      if (kept.includes(before))
        throw new InputError("That passage is kept as the author wrote it.", {
          next: "Call keep_passage with release=true first.",
        });
      const { quote, scene, finding, notes } = input;
      return {
        // Of the passage alone, so that work elsewhere in the chapter does not void the answer.
        version: hashContent(before),
        arguments: { chapter: place.chapter.label, quote, scene, finding, notes },
        outputTokens: Math.min(Math.max(4096, Math.ceil(countTokens(before) * 3)), 32_000),
        dossier: () => buildDossier(book, task),
        finish(now, { text: answer, model, isTruncated }): RevisedPassage {
          const chapter = chapterStill(now, place.chapter);
          const prose = extractProse(toProse(answer).text, draft.text);
          const { text: after, broken } = honourKept(prose.text.trim(), kept);
          const isRejected = listRejected(now, place).some((old) => old.before === before && old.after === after);
          const fault =
            (isTruncated && "was cut off before its end") ||
            (!after && "holds no prose") ||
            (broken[0] && `changes the kept passage ${broken[0]}`) ||
            (after === before.trim() && "is the same as the passage") ||
            (isRejected && "has been rejected before");
          if (fault) {
            const warning = `The answer ${fault}, so it is no suggestion. It is kept in ${now.folder.setAside("passage.md", answer)}.`;
            return { status: "not_taken", chapter: chapter.label, warning };
          }
          const anchor = createAnchor(now, { ...place, chapter }, draft);
          const isSame = (other: Suggestion): boolean =>
            other.status === "open" &&
            other.version === anchor.version &&
            other.start === anchor.start &&
            other.end === anchor.end &&
            other.after === after;
          const suggestion: Suggestion = now.suggestions.find(isSame) ?? {
            ...anchor,
            after,
            author: model ?? "host",
            comment: task.notes || undefined,
            status: "open",
            finding: finding?.toLowerCase(),
          };
          if (!now.suggestions.includes(suggestion)) now.suggestions.push(suggestion);
          const placed = { suggestion, chapter, place: locate(now, suggestion) };
          return {
            status: "done",
            ...showSuggestion(placed, placeSuggestions(now)),
            left_out: omitEmpty(prose.asides),
            next: "Show it to the author, then call resolve_suggestion to accept or reject it.",
          };
        },
      };
    },
  };
}
