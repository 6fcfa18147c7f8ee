import { InputError } from "../../../lib/errors.ts";
import { foldName } from "../../../lib/text/fold.ts";
import { findQuotation, lineAt, sentenceAt } from "../../../lib/text/quotation.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import { STOP_WORDS } from "../../../search/stop-words.ts";
import { nameParts, rewordEntry } from "../bible/entries.ts";
import { isEnglish } from "../bible/language.ts";
import { applyEdits, type Hunk, shiftSpan, sliceSpan } from "../chapters/alignment.ts";
import type { Book } from "../folder/book.ts";
import type { Chapter } from "../folder/chapter.ts";
import { PHASES, PITCH } from "../folder/formats.ts";
import type { DoubtfulPlace } from "../results/chapters.ts";
import { locateMarks, type Mark, moveMark } from "./anchors.ts";
import { createRenamer, type Usage } from "./name-forms.ts";

const CAUSE = "rename";

export interface Renamed {
  /** How many uses were renamed in each chapter's text. */
  counts: Map<Chapter, number>;
  doubtful: DoubtfulPlace[];
}

function studyUsage(book: Book, name: string): Usage {
  const own = nameParts(name);
  const others = book.entries
    .filter((character) => ![character.name, ...character.aliases].some((known) => foldName(known) === foldName(name)))
    .map((character) => nameParts(character.name))
    // "Darcy" in the cast is the "Mr. Darcy" who is being renamed.
    .filter((parts) => parts.length > 1 || !own.includes(parts[0] ?? ""))
    .flat();
  const known = new Map<string, boolean>();
  const isOrdinary = (word: string): boolean => {
    const lower = word.toLowerCase();
    const isWritten = (): boolean =>
      book.chapters.some(({ draft }) => draft.text.includes(lower) && wholePhrase(lower, "").test(draft.text));
    if (!known.has(word)) known.set(word, lower !== word && (STOP_WORDS.has(lower) || isWritten()));
    return known.get(word) === true;
  };
  return { isEnglish: isEnglish(book), isOrdinary, isAnothers: (word) => others.includes(word) };
}

/** One rename, as it goes through a book. */
class Rename {
  readonly done: Renamed = { counts: new Map(), doubtful: [] };
  readonly #book: Book;
  readonly #find: ReturnType<typeof createRenamer>;
  readonly #marks: Mark[];

  constructor(book: Book, from: string, to: string) {
    this.#book = book;
    this.#find = createRenamer(from, to, studyUsage(book, from));
    this.#marks = locateMarks(book);
  }

  /** Its stage stays: the approval and the reviews are of the same text under another name. */
  inProse(chapter: Chapter): void {
    const { draft, record, approved, isApproved } = chapter;
    const { edits, doubtful } = this.#find(draft.text);
    const { text, hunks } = applyEdits(draft.text, edits);
    for (const span of doubtful) {
      const { start } = shiftSpan(hunks, span);
      this.done.doubtful.push({ chapter: chapter.label, line: lineAt(text, start), quote: sentenceAt(text, start) });
    }
    if (approved && !isApproved) chapter.amendApproved(this.#change(approved.text), CAUSE);
    if (edits.length === 0) return;
    chapter.amend(text, CAUSE);
    record.renamed_from = { ...record.renamed_from, [chapter.draft.version]: draft.version };
    this.done.counts.set(chapter, edits.filter((edit) => !/^an?$/i.test(edit.text)).length);
    if (record.read?.version === draft.version) record.read.version = chapter.draft.version;
    this.#followQuotations(chapter, draft.text, hunks);
    for (const note of this.#book.openNotes(chapter))
      if (note.version === draft.version) note.version = chapter.draft.version;
    for (const mark of this.#marks.filter(({ place }) => place.chapter === chapter))
      moveMark(this.#book, mark, { chapter, ...shiftSpan(hunks, mark.place) });
  }

  inPlanOf(chapter: Chapter): void {
    const { plan, label } = chapter;
    const where = { chapter: label, in: "plan" };
    plan.title = this.#change(plan.title, where);
    plan.synopsis &&= this.#change(plan.synopsis, where);
    plan.pov &&= this.#changeName(plan.pov);
    plan.plant &&= plan.plant.map((setUp) => this.#change(setUp, where));
    this.#inFile(chapter.briefPath);
    for (const note of this.#book.openNotes(chapter)) note.notes = this.#change(note.notes, where);
    const own = <Item extends { chapter_id: string }>(items: Item[]): Item[] =>
      items.filter(({ chapter_id }) => chapter_id === plan.id);
    for (const suggestion of own(this.#book.suggestions).filter(({ status }) => status !== "accepted")) {
      if (suggestion.status === "rejected") suggestion.before = this.#change(suggestion.before);
      suggestion.after &&= this.#change(suggestion.after, { chapter: label, in: `suggestion ${suggestion.id}` });
    }
    for (const fact of [...own(this.#book.facts), ...chapter.record.reviews.flatMap(({ facts }) => facts)]) {
      const about = fact.about.map((name) => this.#changeName(name));
      const isAboutThem = about.join() !== fact.about.join();
      fact.fact = isAboutThem ? this.#changeName(fact.fact) : this.#change(fact.fact, { chapter: label, in: "facts" });
      fact.about = about;
      fact.known_by &&= fact.known_by.map((name) => this.#changeName(name));
    }
    for (const learning of own(this.#book.learnings)) learning.by = learning.by.map((name) => this.#changeName(name));
  }

  inBible(): void {
    for (const phase of PHASES) this.#inFile(`bible/${phase}.md`);
    this.#inFile(PITCH);
    for (const character of this.#book.entries) {
      const where = { in: `character ${character.name}` };
      for (const text of [character.description, character.secret, character.voice]) this.#change(text ?? "", where);
      rewordEntry(
        character,
        (name) => this.#changeName(name),
        (text) => this.#change(text),
      );
    }
  }

  /** A quotation must go on matching the prose, so it changes exactly as its passage did. */
  #followQuotations({ record, draft, plan }: Chapter, before: string, hunks: Hunk[]): void {
    const follow = (quote: string): string => {
      const span = findQuotation(before, quote);
      const now = span && sliceSpan(draft.text, shiftSpan(hunks, span));
      return !span || now === sliceSpan(before, span) ? quote : (now ?? quote);
    };
    const quoting: { quote?: string | undefined }[] = [
      ...[...this.#book.facts, ...this.#book.learnings].filter(({ chapter_id }) => chapter_id === plan.id),
      ...record.reviews.flatMap(({ findings, facts }) => [...findings, ...facts]),
      ...(record.dismissed ?? []),
    ];
    for (const item of quoting) item.quote &&= follow(item.quote);
    for (const dismissal of record.dismissed ?? []) dismissal.sentence &&= follow(dismissal.sentence);
  }

  #inFile(path: string): void {
    const { folder } = this.#book;
    const before = folder.read(path) ?? "";
    const after = this.#change(before, { in: path });
    if (after !== before) folder[folder.isGenerated(path) ? "generate" : "write"](path, after);
  }

  #change(text: string, where?: Omit<DoubtfulPlace, "quote">): string {
    const { edits, doubtful } = this.#find(text);
    for (const { start } of where ? doubtful : [])
      this.done.doubtful.push({ ...where, quote: sentenceAt(text, start) });
    return applyEdits(text, edits).text;
  }

  #changeName(name: string): string {
    return applyEdits(name, this.#find(name, true).edits).text;
  }
}

/** In one chapter, or else in the whole book with its bible. */
export function rename(book: Book, only: Chapter | undefined, from: string, to: string): Renamed {
  if (!to.trim()) throw new InputError("A rename needs the new name.", { next: "Pass it as replace." });
  const work = new Rename(book, from.trim(), to.trim());
  const readPlan = (): string =>
    JSON.stringify([book.manifest, book.entries, PHASES.map((phase) => book.bible(phase))]);
  const planBefore = readPlan();
  for (const chapter of only ? [only] : book.chapters) {
    work.inProse(chapter);
    work.inPlanOf(chapter);
  }
  if (!only) work.inBible();
  const { counts, doubtful } = work.done;
  if (counts.size + doubtful.length === 0 && readPlan() === planBefore)
    throw new InputError(`${only?.name ?? "The book"} does not hold that name.`, {
      next: "Look for it with search_manuscript.",
    });
  book.arrange([...book.chapters]);
  return work.done;
}
