import { countTokens, shorten, takeTokens } from "../lib/text/tokens.ts";
import { tokenize } from "../search/terms.ts";

interface Piece {
  start: number;
  tokens: number;
  matched: string[];
}

const SENTENCE_END = /[.!?]\s+|[。！？\n]\s*/g;

/** Cuts a text at sentence ends, and a long sentence at spaces, into pieces of at most `maxTokens`. */
function splitPieces(text: string, weights: ReadonlyMap<string, number>, maxTokens: number): Piece[] {
  const ends = [...text.matchAll(SENTENCE_END)].map((match) => match.index + match[0].length);
  const pieces: Piece[] = [];
  let start = 0;
  for (const end of [...ends, text.length]) {
    while (start < end) {
      let piece = takeTokens(text.slice(start, end), maxTokens);
      if (start + piece.length < end) piece = piece.slice(0, piece.lastIndexOf(" ") + 1) || piece;
      // Counted as escaped, which is how the answer pays for it.
      const tokens = countTokens(JSON.stringify(piece)) - 0.5;
      pieces.push({ start, tokens, matched: tokenize(piece).filter((term) => weights.has(term)) });
      start += piece.length;
    }
  }
  return pieces;
}

/** Where the stretch of `maxTokens` begins that says most about a query. */
export function passageStart(text: string, weights: ReadonlyMap<string, number>, maxTokens: number): number {
  const room = maxTokens - 0.5;
  const pieces = splitPieces(text, weights, Math.max(4, room / 2));
  let best = { start: 0, score: 0 };
  for (const [first, { start, matched }] of pieces.entries()) {
    if (first > 0 && matched.length === 0) continue;
    const seen = new Map<string, number>();
    let score = 0;
    let tokens = 0;
    for (let index = first; index < pieces.length; index++) {
      const piece = pieces[index];
      tokens += piece?.tokens ?? 0;
      if (!piece || tokens > room) break;
      for (const term of piece.matched) {
        const repeats = (seen.get(term) ?? 0) + 1;
        seen.set(term, repeats);
        // Another of the query's terms is worth more than the same one again.
        score += (weights.get(term) ?? 0) / repeats ** 3;
      }
    }
    // An earlier passage, above all the opening with its title, yields only to one that is clearly better.
    if (score > best.score * 1.1) best = { start, score };
  }
  return best.start;
}

/** The stretch of `text` that says most about a query, within `maxTokens`. An ellipsis marks each cut. */
export function bestPassage(text: string, weights: ReadonlyMap<string, number>, maxTokens: number): string {
  if (takeTokens(text, maxTokens).length === text.length) return text;
  const start = passageStart(text, weights, maxTokens);
  return start === 0 ? shorten(text, maxTokens) : `…${shorten(text.slice(start), maxTokens - 0.25)}`;
}
