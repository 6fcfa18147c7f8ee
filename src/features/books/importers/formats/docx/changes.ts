import type { Edit } from "../../../chapters/alignment.ts";
import { applyTidily } from "../../../chapters/spacing.ts";
import { OWN_CHANGES } from "../../../export/records.ts";
import { type Block, type EditorsMark, layOut, renderMarkdown, SCENE_BREAK } from "../../blocks.ts";
import { readHeading } from "../../headings.ts";
import { readPlain, toBlock } from "../paragraphs.ts";
import { settle, type Tracking, type WordParagraph } from "./body.ts";

const OPENING_WORDS = 10;
const LEAD_CHARS = 40;

/** What one person did in one place: an insertion, a deletion, or one in place of the other. */
interface Change {
  author: string;
  move: string | undefined;
  parts: Set<Tracking>;
  first: number;
  last: number;
  /** The end of the unchanged text before it. */
  lead: string;
  deleted: string;
  inserted: string;
}

/** The chapter that a paragraph is in or, for a heading and other matter, the next. */
export interface Owner {
  piece: number;
  isProse: boolean;
}

export const isOwnChange = (author: string | undefined): boolean => author?.endsWith(OWN_CHANGES) === true;

/** Our own insertions are plain text. Our deletions stay marked, and are always accepted. */
export function adoptOwnChanges(paragraphs: WordParagraph[]): void {
  for (const part of paragraphs.flatMap(({ runs, end }) => [...runs, end]))
    if (isOwnChange(part.insertedBy)) part.insertedBy = undefined;
}

export function groupChanges(paragraphs: WordParagraph[], owners: Owner[] = []): Change[] {
  const changes: Change[] = [];
  let open: Change | undefined;
  for (const [index, { runs, end }] of paragraphs.entries()) {
    if (owners[index] !== owners[index - 1]) open = undefined;
    let lead = "";
    for (const [part, text] of [...runs.map((run) => [run, run.text] as const), [end, "\n\n"] as const]) {
      const { insertedBy, deletedBy, move } = part;
      // What was inserted and then deleted is in neither reading of the text.
      if (!text || (insertedBy && deletedBy) || isOwnChange(deletedBy)) continue;
      const author = insertedBy ?? deletedBy;
      if (!author || author !== open?.author || (part !== end && move !== open.move)) open = undefined;
      const before = lead;
      if (!insertedBy) lead = (lead + text).slice(-LEAD_CHARS);
      if (!author) continue;
      open ??= { author, move, parts: new Set(), first: index, last: index, lead: before, deleted: "", inserted: "" };
      if (open.parts.size === 0) changes.push(open);
      open.parts.add(part);
      open.last = index;
      open[insertedBy ? "inserted" : "deleted"] += text;
    }
  }
  return changes;
}

/** A paragraph that is wholly inserted has no block, and goes with the prose before it. */
export function findOwners(paragraphs: WordParagraph[], blocks: Block[], pieces: Block[][]): Owner[] {
  const ofProse = new Map(
    pieces.flatMap((own, piece) => {
      const owner = { piece, isProse: true };
      return own.map(({ source }) => [source, owner]);
    }),
  );
  const written = new Set(blocks.map(({ source }) => source));
  const known = paragraphs.map(({ source }) => ofProse.get(source));
  const following = [...known, known.findLast(Boolean)];
  for (let index = known.length - 1; index >= 0; index--) following[index] ??= following[index + 1];
  let previous: Owner | undefined;
  return paragraphs.map(({ source }, index) => {
    const outside = { piece: following[index]?.piece ?? 0, isProse: false };
    const isAfterHeading = !written.has(source) && previous?.isProse === false;
    previous =
      known[index] ?? (written.has(source) ? outside : ((isAfterHeading ? following[index] : previous) ?? outside));
    return previous;
  });
}

/** The edit that makes one text of another: as it was typed if that fits, and else the least one, in whole words. */
function findEdit(before: string, after: string, { lead, deleted, inserted }: Change): Edit {
  const most = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
  while (head < most && before[head] === after[head]) head++;
  while (tail < most && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  // A deletion may take a space with it. That is left to whoever accepts it, since another's insertion may need the space.
  const fitting: Edit[] = [];
  for (let start = head + 1; start >= Math.max(0, before.length - tail - deleted.length - 1); start--) {
    const edit = { start, end: start + deleted.length, text: inserted };
    if (before.startsWith(deleted, start) && applyTidily(before, [edit]).text === after) fitting.push(edit);
  }
  const strip = (text: string): string =>
    text
      .replace(/[*_\\]/g, "")
      .replace(/ +/g, " ")
      .trimStart();
  const typed = fitting.find(({ start }) =>
    strip(before.slice(Math.max(0, start - 3 * LEAD_CHARS), start)).endsWith(strip(lead)),
  );
  if (fitting[0]) return typed ?? fitting[0];
  const isInWord = (at: number): boolean =>
    /^[\w\p{L}\p{M}\p{Cs}]{2}$/u.test(before.slice(Math.max(0, at - 1), at + 1));
  for (let steps = 0; steps < 30 && isInWord(head); steps++) head--;
  tail = Math.min(tail, most - head);
  for (let steps = 0; steps < 30 && tail > 0 && isInWord(before.length - tail); steps++) tail--;
  return { start: head, end: before.length - tail, text: after.slice(head, after.length - tail) };
}

const opensChapter = ({ level, plain }: Block): boolean =>
  level === 1 || (level !== undefined && readHeading(plain)?.kind === "chapter");

function describeSplit(heading: Block, next: Block | undefined): string {
  const opening = next?.plain.replaceAll('"', "").split(/\s+/, OPENING_WORDS).join(" ").slice(0, 100);
  return `Start a new chapter here, "${heading.plain}"${opening ? `, with split_at="${opening}"` : "."}`;
}

const isTracked = (part: Tracking | undefined): boolean => Boolean(part?.insertedBy ?? part?.deletedBy);

/** Each change as an edit of its chapter's Markdown, found by writing the chapter with only that change accepted. */
export function listChanges(paragraphs: WordParagraph[], owners: Owner[], pieces: Block[][]): EditorsMark[] {
  const positions = new Map(paragraphs.map(({ source }, index) => [source, index]));
  const texts = pieces.map(renderMarkdown);
  return groupChanges(paragraphs, owners).flatMap((change): EditorsMark | EditorsMark[] => {
    const { author, move, parts } = change;
    let { first, last } = change;
    const owner = owners[first];
    if (!owner) return [];
    // Paragraphs whose ends are in question may join, and so are read together.
    while (owners[first - 1] === owner && isTracked(paragraphs[first - 1]?.end)) first--;
    while (owners[last + 1] === owner && isTracked(paragraphs[last]?.end)) last++;
    const read = (accepted: Set<Tracking>): WordParagraph[] =>
      settle(paragraphs.slice(first, last + 1), (part) => accepted.has(part) || isOwnChange(part.deletedBy));
    const { piece } = owner;
    if (!owner.isProse) {
      const [old, now] = [new Set<Tracking>(), parts].map((accepted) =>
        readPlain(read(accepted).flatMap(({ runs }) => runs)),
      );
      return old === now
        ? []
        : { piece, start: 0, end: 0, author, comment: `Outside the chapter's text, change "${old}" to "${now}".` };
    }
    const blocks = pieces[piece] ?? [];
    const findFrom = (index: number): number => {
      const at = blocks.findIndex(({ source }) => (positions.get(source) ?? -1) >= index);
      return at >= 0 ? at : blocks.findLastIndex(({ source }) => positions.has(source)) + 1;
    };
    const changed = read(parts).flatMap((paragraph) => toBlock(paragraph) ?? []);
    const withHeadings = [...blocks.slice(0, findFrom(first)), ...changed, ...blocks.slice(findFrom(last + 1))];
    const headings = changed.filter(
      (block) => opensChapter(block) && !blocks.some(({ source }) => source === block.source),
    );
    const all = withHeadings.filter((block) => !headings.includes(block));
    const splits = headings.map((heading): EditorsMark => {
      const follower = blocks[findFrom(first)];
      const start = (follower && layOut(blocks).spans.get(follower)?.start) ?? texts[piece]?.trimEnd().length ?? 0;
      const comment = describeSplit(heading, withHeadings[withHeadings.indexOf(heading) + 1]);
      return { piece, start, end: start, author, comment, isHeading: true };
    });
    const [before = "", after] = [
      texts[piece],
      renderMarkdown(all.filter(({ text }, at) => text !== SCENE_BREAK || all[at - 1]?.text !== text)),
    ];
    if (before === after) return splits;
    const { text, ...span } = findEdit(before, after, change);
    return [...splits, { piece, ...span, after: text, author, move }];
  });
}
