import { InputError } from "../../../lib/errors.ts";
import { ELLIPSIS, findQuotation, lineAt, type Span } from "../../../lib/text/quotation.ts";
import { wholePhrase } from "../../../lib/text/words.ts";
import type { Chapter } from "../folder/chapter.ts";
import { isSceneBreak } from "../importers/blocks.ts";

const MAX_NAMED_PLACES = 5;
const PUNCTUATION = String.raw`[^\p{L}\p{M}\p{N}\s]`;
const [OPENING, CLOSING] = [new RegExp(`^${PUNCTUATION}*`, "u"), new RegExp(`${PUNCTUATION}*$`, "u")];

/** A quotation that was matched by its letters takes in as much punctuation as it has at its ends. */
function withPunctuation(text: string, { start, end }: Span, quote: string): Span {
  if (text.slice(start, end) === quote) return { start, end };
  const [opening = "", closing = ""] = [quote.match(OPENING)?.[0], quote.match(CLOSING)?.[0]];
  const lead = text.slice(Math.max(0, start - opening.length), start).match(CLOSING)?.[0] ?? "";
  const tail = text.slice(end, end + closing.length).match(OPENING)?.[0] ?? "";
  return { start: start - lead.length, end: end + tail.length };
}

function findEach(text: string, quote: string, from = 0): Span[] {
  const exact = Array.from(text.slice(from).matchAll(wholePhrase(quote)), ({ index }) => from + index);
  if (exact.length > 0) return exact.slice(0, MAX_NAMED_PLACES).map((start) => ({ start, end: start + quote.length }));
  const spans: Span[] = [];
  for (let at = from; spans.length < MAX_NAMED_PLACES; ) {
    const found = findQuotation(text.slice(at), quote);
    if (!found) break;
    spans.push(withPunctuation(text, { start: at + found.start, end: at + found.end }, quote));
    at += found.end;
  }
  return spans;
}

/** Each end is the nearest that follows. Of two starts before one end, the nearer is meant. */
function findRanges(text: string, [first = "", ...rest]: string[]): Span[] {
  const ranges = findEach(text, first).flatMap((start) => {
    const last = rest.reduce<Span | undefined>((before, part) => before && findEach(text, part, before.end)[0], start);
    return last ? { start: start.start, end: last.end } : [];
  });
  return ranges.filter((range, index) => ranges[index + 1]?.end !== range.end);
}

/** The one place that a quotation names. An ellipsis in it may stand for any amount of text. */
export function findPassage({ draft: { text }, name }: Chapter, typed: string): Span {
  const quote = typed.replace(/\r\n?/g, "\n").trim();
  const parts = quote.split(ELLIPSIS).map((part) => part.trim());
  const isRange = parts.length > 1 && parts.every(Boolean) && !text.includes(quote);
  const spans = isRange ? findRanges(text, parts) : findEach(text, quote);
  const [span] = spans;
  if (span && spans.length === 1) return span;
  if (!span) throw new InputError(`${name} does not hold that passage.`, { next: "Copy it from get_chapter." });
  const lines = [...new Set(spans.map(({ start }) => lineAt(text, start)))].join(", ");
  throw new InputError(`${name} holds that passage more than once (line ${lines}).`, { next: "Quote more of it." });
}

/** What lies between scene breaks, less the blank lines around it and the chapter's own heading. */
export function listScenes(text: string): Span[] {
  const scenes: Span[] = [];
  let scene: Span | undefined;
  for (const { 0: line, index } of text.matchAll(/^.*\S.*$/gm)) {
    const isOwnHeading = scenes.length === 0 && /^#{1,3} +\S/.test(line);
    if (isSceneBreak(line.trim()) || isOwnHeading) scene = undefined;
    else if (scene) scene.end = index + line.length;
    else {
      scene = { start: index, end: index + line.length };
      scenes.push(scene);
    }
  }
  return scenes;
}

/** From 1. */
export function findScene({ draft, name }: Chapter, number: number): Span {
  const scenes = listScenes(draft.text);
  const scene = scenes[number - 1];
  if (scene) return scene;
  throw new InputError(`${name} has no scene ${number}: it has ${scenes.length}.`, {
    next: "Scenes are divided by a line such as * * *.",
  });
}
