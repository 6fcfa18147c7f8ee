import { InputError, ThroughlineError } from "../../../lib/errors.ts";
import { countTokens } from "../../../lib/text/tokens.ts";
import { countWords, isUnspaced, lastWords } from "../../../lib/text/words.ts";
import { AllFailedError } from "../../../models/router.ts";
import { omitEmpty } from "../../../tool/omit.ts";
import { extractProse, holdsProse } from "../chapters/prose.ts";
import type { Book } from "../folder/book.ts";
import { type Chapter, NO_TEXT, toProse, wordsIn } from "../folder/chapter.ts";
import { hashContent } from "../folder/commit.ts";
import type { Finding } from "../folder/formats.ts";
import type { Library } from "../library.ts";
import type { StartedChapter, WrittenDraft } from "../results/pipeline.ts";
import { honourKept, readKept, repinKept } from "../revision/kept.ts";
import type { Similarities } from "../search/passages.ts";
import { template } from "../templates.ts";
import { bookLine, describeRecall, describeRulings, gatherBackground, plannedBrief, readBrief } from "./briefing.ts";
import { type Dossier, tagged } from "./dossier.ts";
import { assessChapter, isAuthors, listLiked, openFindings } from "./stage.ts";
import type { Ask, Begun, Outcome, Step } from "./step.ts";

const MAX_CONTINUATIONS = 3;
const USUAL_WORDS = 3000;
/** A text shorter than this is a placeholder, which anything may replace. */
const MIN_GUARDED_WORDS = 20;
const SEAM_WORDS = 8;
const MIN_OVERLAP_CHARS = 8;
const MAX_PREFACE_CHARS = 400;
const MAX_OVERLAP_CHARS = 4000;
/** How far from its target a draft may be without remark. */
const LENGTH_TOLERANCE = 0.3;

export function startChapter(book: Book, chapter: Chapter): StartedChapter {
  chapter.record.started = true;
  const brief = readBrief(book, chapter);
  if (brief === plannedBrief(chapter)) book.folder.generate(chapter.briefPath, `${brief}\n`);
  return {
    chapter: chapter.label,
    brief,
    path: book.folder.absolute(chapter.briefPath),
    ...assessChapter(book, chapter),
  };
}

export function findingLine({ quote, problem, fix }: Finding, reviewer: string): string {
  return `- (${reviewer}) ${quote ? `"${quote}": ` : ""}${problem}${fix ? ` Fix: ${fix}` : ""}`;
}

/** A continuation is asked to begin with the last few words, since a cut may fall inside one. */
function joined(soFar: string, more: string): string {
  const [before, after] = [soFar.trimEnd(), more.trimStart()];
  if (!before || after.startsWith(before)) return more;
  for (let length = Math.min(before.length, after.length, MAX_OVERLAP_CHARS); length >= MIN_OVERLAP_CHARS; length--) {
    if (before.endsWith(after.slice(0, length))) return before + after.slice(length);
  }
  // It may have said something first.
  const seam = lastWords(before, SEAM_WORDS);
  const at = after.slice(0, MAX_PREFACE_CHARS).indexOf(seam);
  if (at >= 0 && seam.length >= 3 * MIN_OVERLAP_CHARS) return before + after.slice(at + seam.length);
  const needsSpace = /\S$/.test(soFar) && /^[\p{L}\p{N}"“]/u.test(more) && !isUnspaced(more.charAt(0));
  return soFar + (needsSpace ? " " : "") + more;
}

/** Once there is any text, a failure ends the asking and loses nothing. */
async function writeOn(ask: Ask, start: string): Promise<Outcome> {
  let outcome: Outcome = { text: start, isTruncated: true };
  for (let count = 0; count <= MAX_CONTINUATIONS && outcome.isTruncated; count++) {
    const { text } = outcome;
    const request = `You were cut off. Continue to the end of the chapter, with no comment. Begin by repeating exactly these last words: ${lastWords(text, SEAM_WORDS)}`;
    try {
      const reply = await ask(
        text
          ? [
              { role: "assistant", content: text },
              { role: "user", content: request },
            ]
          : [],
      );
      outcome = {
        ...reply,
        text: joined(text, reply.text),
        fallbacks: outcome.fallbacks?.length ? outcome.fallbacks : reply.fallbacks,
      };
    } catch (error) {
      const failure = error instanceof AllFailedError ? error : undefined;
      if (failure?.partial)
        return {
          ...failure.partial,
          text: joined(text, failure.partial.text),
          isTruncated: true,
          fallbacks: failure.fallbacks,
        };
      if (count === 0 || !(error instanceof ThroughlineError)) throw error;
      return { ...outcome, fallbacks: failure?.fallbacks ?? [{ model: outcome.model ?? "", reason: error.message }] };
    }
  }
  return outcome;
}

function buildDossier(
  book: Book,
  chapter: Chapter,
  library: Library,
  draft: string,
  similarities?: Similarities,
): Dossier {
  const findings = openFindings(chapter).map((finding) => findingLine(finding, finding.reviewer));
  const notes = book.openNotes(chapter).map((note) => `- ${note.notes}`);
  const previous = book.chapters[chapter.numbering.index - 1];
  const gap =
    previous && !previous.approval
      ? `${previous.name} comes just before this one, but is not approved, so its prose is not shown. `
      : "";
  const order = draft ? "Revise the draft, and answer with the whole chapter." : "Write the chapter.";
  return {
    instructions: template(book.folder, "writer"),
    parts: gatherBackground(book, chapter, library, draft, { similarities }),
    task: `${tagged("brief", readBrief(book, chapter))}${tagged("draft", draft)}${tagged("author_notes", notes.join("\n"))}${tagged(
      "editor_liked",
      listLiked(chapter)
        .map((liked) => `- ${liked}`)
        .join("\n"),
    )}${tagged("findings", findings.join("\n"))}${describeRulings(book, chapter, toProse(draft))}${bookLine(book)} ${gap}${order}`,
    chapterTokens: countTokens(draft),
  };
}

function lengthWarning(words: number, target: number | undefined): string | undefined {
  const isFar = target && Math.abs(words - target) > target * LENGTH_TOLERANCE;
  return isFar
    ? `At ${words} words, the draft is far ${words < target ? "below" : "above"} its target of ${target}.`
    : undefined;
}

/** Why a whole draft is not to be taken as the chapter. */
function objectTo(text: string, broken: string[], replacedWords: number, target = replacedWords): string | undefined {
  if (!holdsProse(text)) return "The draft has no prose.";
  if (broken.length > 0) return `The draft changes what the author has kept: ${broken.slice(0, 3).join(", ")}.`;
  const words = countWords(text);
  const isShort = replacedWords >= MIN_GUARDED_WORDS && 2 * words < Math.min(replacedWords, target);
  return isShort
    ? `The draft has ${words} words, under half of the ${replacedWords} that it would replace.`
    : undefined;
}

function refuseUnasked(book: Book, chapter: Chapter): void {
  if (book.openNotes(chapter).length > 0 || !(isAuthors(chapter) || chapter.isApproved)) return;
  throw new InputError(
    `${chapter.name} is ${isAuthors(chapter) ? "the author's own text" : "approved"}, so the writer leaves it alone.`,
    {
      next: `Call request_revision with chapter ${chapter.label} first.`,
    },
  );
}

export function chapterStill(book: Book, { plan }: Chapter): Chapter {
  const chapter = book.byId(plan.id);
  if (!chapter) throw new InputError(`"${plan.title}" has been removed from the book meanwhile.`);
  return chapter;
}

export function writerStep(library: Library, typed: string, isGiven: boolean): Step<WrittenDraft> {
  return {
    tool: "run_writer_agent",
    job: "writer",
    recall: (book) => describeRecall(book, book.chapter(typed)),
    begin(book, similarities): Begun<WrittenDraft> {
      const begunOn = book.chapter(typed);
      const { draft, plan, origin, record } = begunOn;
      if (plan.locked)
        throw new InputError(`${begunOn.name} is locked.`, { next: "Call edit_chapter with locked=false." });
      if (!isGiven) refuseUnasked(book, begunOn);
      begunOn.keepDraft();
      const answered = new Set(book.openNotes(begunOn).map(({ notes }) => notes));
      // A partial text is written on. What it was revising is the last whole one.
      const whole = origin.partial ? record.versions.findLast(({ partial, beside }) => !partial && !beside) : draft;
      const replaced = begunOn.prose(whole?.version ?? NO_TEXT);
      const kept = readKept(book, begunOn, replaced);
      const words = Math.max(plan.target_words ?? USUAL_WORDS, wordsIn(draft));
      return {
        version: draft.version,
        basis: hashContent([plan.id, ...answered].join()).slice(0, 6),
        arguments: { chapter: begunOn.label },
        outputTokens: Math.min(Math.max(8192, Math.ceil(words * 3)), 32_000),
        dossier: () => buildDossier(book, begunOn, library, replaced.text, similarities),
        converse: (ask) => writeOn(ask, origin.partial ? draft.text : ""),
        finish(now, { text, model, isTruncated }): WrittenDraft {
          const chapter = chapterStill(now, begunOn);
          if (!/[\p{L}\p{N}]/u.test(text))
            throw new InputError("The draft is empty.", { next: "Pass the chapter's prose as text." });
          const extracted = extractProse(toProse(text).text, replaced.text);
          const { text: mended, broken } = honourKept(extracted.text, [
            ...new Set([...kept, ...readKept(now, chapter, replaced)]),
          ]);
          const prose = toProse(mended.trim() ? mended : text);
          const isOvertaken = chapter.draft.version !== draft.version || chapter.plan.locked;
          // One that was cut off is judged once it is whole.
          const objection = isOvertaken
            ? "The chapter was edited or locked while the writer ran."
            : isTruncated
              ? undefined
              : objectTo(mended, broken, wordsIn(replaced), chapter.plan.target_words);
          const made = { by: model ? "model" : "host", model, partial: isTruncated || undefined } as const;
          chapter.record.rounds++;
          chapter.record.started = true;
          if (objection) {
            chapter.keepDraft();
            chapter.keep(prose, { ...made, beside: true });
          } else {
            chapter.replaceDraft(prose, made);
            if (!isTruncated) repinKept(now, chapter, kept);
            for (const note of isTruncated ? [] : now.openNotes(chapter))
              if (answered.has(note.notes)) note.status = "done";
          }
          const notTaken = `${objection} The chapter stays as it was, and this text is version ${prose.version} beside it. To take it anyway, call edit_chapter with restore=${prose.version}.`;
          return {
            status: isTruncated ? "partial" : "done",
            chapter: chapter.label,
            words: wordsIn(prose),
            path: now.folder.absolute(chapter.draftPath),
            version: prose.version,
            kept_beside: objection ? true : undefined,
            left_out: omitEmpty(extracted.asides),
            warning: objection ? notTaken : lengthWarning(wordsIn(prose), chapter.plan.target_words),
            ...assessChapter(now, chapter),
          };
        },
      };
    },
  };
}
