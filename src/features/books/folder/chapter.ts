import { LRUCache } from "lru-cache";
import { explain, InputError, isSystemError } from "../../../lib/errors.ts";
import { countWords } from "../../../lib/text/words.ts";
import { holdsProse } from "../chapters/prose.ts";
import { hashContent } from "./commit.ts";
import type { Folder } from "./folder.ts";
import { type Approval, type ChapterPlan, ChapterRecord, type Version } from "./formats.ts";

export const NO_TEXT = "empty";
const CACHED_CHARS = 8_000_000;

export interface Prose {
  readonly text: string;
  /** Byte order marks, line ends and blank space at the ends of lines do not count. */
  readonly version: string;
}

function readProse(raw: string): Prose {
  const text = raw
    .replace(/^\ufeff/, "")
    .replace(/\r\n?/g, "\n")
    .toWellFormed();
  return {
    text,
    version: text.trim()
      ? hashContent(
          text
            .trim()
            .replace(/(?<![ \t])[ \t]+\n/g, "\n")
            .normalize("NFC"),
        )
      : NO_TEXT,
  };
}

const knownProse = new LRUCache<string, Prose>({
  maxSize: CACHED_CHARS,
  sizeCalculation: (_, raw) => raw.length + 1,
  memoMethod: readProse,
});
export const toProse = (raw: string): Prose => knownProse.memo(raw);

const wordCounts = new LRUCache<string, number, string>({
  max: 10_000,
  memoMethod: (_version, _stale, { context }) => countWords(context),
});
export const wordsIn = ({ text, version }: Prose): number => wordCounts.memo(version, { context: text });

const textPath = (version: string): string => `history/texts/${version}.md`;
const recordPath = (id: string): string => `history/chapters/${id}.json`;

/** Makes sure that a text can be read again by its version. */
export function keepText(folder: Folder, { text, version }: Prose): void {
  if (version !== NO_TEXT && !folder.has(textPath(version))) folder.write(textPath(version), text);
}

export const readKeptText = (folder: Folder, version: string): string | undefined =>
  version === NO_TEXT ? "" : folder.read(textPath(version));

export type Origin = Omit<Version, "version" | "at" | "words">;

/** Where a chapter stands in its book. */
export interface Numbering {
  /** Its number, or if it has none its title. */
  label: number | string;
  /** What its files' names begin with. */
  stem: string;
  index: number;
}

/** One chapter: its plan, its present text, and all that has happened to it. */
export class Chapter {
  readonly plan: ChapterPlan;
  numbering: Numbering;
  /** Its files are renamed only when the change is committed. Undefined while it has none. */
  readonly storedStem: string | undefined;
  readonly #folder: Folder;
  #draft: Prose | undefined;
  #fault: InputError | undefined;
  #record: ChapterRecord | undefined;
  #recordAsRead = "";
  /** The draft of a new chapter, which waits until it is known where the chapter will stand. */
  #unplaced: string | undefined;

  constructor(folder: Folder, plan: ChapterPlan, numbering: Numbering, isStored: boolean) {
    this.#folder = folder;
    this.plan = plan;
    this.numbering = numbering;
    this.storedStem = isStored ? (plan.file ?? numbering.stem) : undefined;
  }

  get label(): number | string {
    return this.numbering.label;
  }

  /** For a sentence. */
  get name(): string {
    return this.plan.numbered ? `Chapter ${this.label}` : `"${this.label}"`;
  }

  get stem(): string {
    return this.storedStem ?? this.numbering.stem;
  }

  get draftPath(): string {
    return `manuscript/${this.stem}-draft.md`;
  }

  get briefPath(): string {
    return `briefs/${this.stem}-brief.md`;
  }

  get previousPath(): string {
    return this.draftPath.replace(/\.md$/, ".prev.md");
  }

  /** If its file cannot be read, the text that was last seen stands in, so that the rest of the book can be used. */
  get draft(): Prose {
    try {
      this.#draft ??= toProse((this.storedStem && this.#folder.read(this.draftPath)) ?? "");
    } catch (error) {
      if (!(error instanceof InputError || isSystemError(error))) throw error;
      this.#fault = new InputError(explain(error));
      const last = this.record.versions.findLast(({ beside }) => !beside);
      this.#draft = toProse((last && this.#folder.read(textPath(last.version))) ?? "");
    }
    return this.#draft;
  }

  /** Why its file cannot be read. */
  get fault(): InputError | undefined {
    return this.draft && this.#fault;
  }

  get hasText(): boolean {
    return this.draft.version !== NO_TEXT;
  }

  get hasProse(): boolean {
    return holdsProse(this.draft.text);
  }

  get record(): ChapterRecord {
    if (!this.#record) {
      this.#record = this.#folder.readJson(recordPath(this.plan.id), ChapterRecord) ?? ChapterRecord.parse({});
      this.#recordAsRead = JSON.stringify(this.#record);
    }
    return this.#record;
  }

  get approval(): Approval | undefined {
    return this.record.approvals.at(-1);
  }

  get isApproved(): boolean {
    return this.approval?.version === this.draft.version;
  }

  /** What prompts and exports use, until newer text is approved. */
  get approved(): Prose | undefined {
    return this.approval && this.prose(this.approval.version);
  }

  /** Where the present text came from. Text that we have not seen is the author's. */
  get origin(): Origin {
    const isIt = ({ version }: { version: string }): boolean => version === this.draft.version;
    const origin: Origin = this.record.versions.findLast(isIt) ?? { by: "author" };
    // The author has taken it as whole.
    return origin.partial && this.record.approvals.some(isIt) ? { ...origin, partial: undefined } : origin;
  }

  prose(version: string): Prose {
    if (version === this.draft.version) return this.draft;
    const text = readKeptText(this.#folder, version);
    if (text !== undefined) return toProse(text);
    throw new InputError(`${this.#folder.absolute(textPath(version))} is missing. It is a version of ${this.name}.`, {
      next: "Restore it from a backup.",
    });
  }

  /** Adds a text to the versions, unless it is the latest already. */
  keep(prose: Prose, origin: Origin): void {
    const { versions } = this.record;
    const { version } = prose;
    const latest = origin.beside ? versions.at(-1) : versions.findLast(({ beside }) => !beside);
    if (version === NO_TEXT) return;
    keepText(this.#folder, prose);
    if (latest?.version === version && latest.partial === origin.partial) return;
    versions.push({ ...origin, version, at: new Date().toISOString(), words: wordsIn(prose) });
  }

  keepDraft(): void {
    this.keep(this.draft, { ...this.origin, beside: undefined });
  }

  /** The only way in which a draft is overwritten. */
  replaceDraft(prose: Prose, origin: Origin): void {
    if (this.fault) throw this.fault;
    const previous = toProse((this.storedStem && this.#folder.read(this.previousPath)) ?? "");
    // Authors edit the wrong file too.
    if (!this.record.versions.some(({ version }) => version === previous.version))
      this.keep(previous, { by: "author", beside: true });
    this.keepDraft();
    this.keep(prose, origin);
    if (prose.version === this.draft.version) return;
    if (this.hasText && this.storedStem) this.#folder.write(this.previousPath, this.draft.text);
    if (this.storedStem) this.#folder.write(this.draftPath, this.#folder.spellLike(this.draftPath, prose.text), true);
    else this.#unplaced = prose.text;
    this.#draft = prose;
  }

  /** Changes some of its words, but not whose text it is. An approval of it holds on, unless `staysApproved` is false. */
  amend(text: string, cause: string, staysApproved = this.isApproved): void {
    const { by, model, partial } = this.origin;
    this.replaceDraft(toProse(text), { by, model, partial, cause });
    if (staysApproved) this.carryApproval(this.draft.version, cause);
  }

  /** The same for the approved text, while the draft is a newer one. */
  amendApproved(text: string, cause: string): void {
    const prose = toProse(text);
    if (prose.version === this.approval?.version) return;
    this.keepDraft();
    this.keep(prose, { by: "author", beside: true, cause });
    this.carryApproval(prose.version, cause);
  }

  /** Unlike a new approval, this settles no findings. */
  carryApproval(version: string, cause: string): void {
    const { approval } = this;
    const carried = { version, at: new Date().toISOString(), from: undefined, carried_over: cause };
    if (approval?.version !== version)
      this.record.approvals.push({ how: "restructured", reviews: 0, ...approval, ...carried });
  }

  approve(how: Approval["how"], from?: string): void {
    if (this.fault) throw this.fault;
    this.keepDraft();
    const { record } = this;
    const carried =
      how === "restructured" || (how === "minor_edit" && from === (this.approval?.from ?? this.approval?.version));
    const forced = how === "forced" || how === "imported" || (carried && this.approval?.forced) || undefined;
    record.approvals.push({
      version: this.draft.version,
      at: new Date().toISOString(),
      how,
      forced,
      from,
      reviews: record.reviews.length,
    });
    record.rounds = 0;
  }

  save(): void {
    if (this.#unplaced !== undefined) this.#folder.create(this.draftPath, this.#unplaced);
    if (this.#record && JSON.stringify(this.#record) !== this.#recordAsRead)
      this.#folder.writeJson(recordPath(this.plan.id), this.#record);
  }
}
