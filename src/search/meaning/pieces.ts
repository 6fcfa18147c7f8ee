import { countTokens, takeTokens } from "../../lib/text/tokens.ts";
import { derivedId } from "../../storage/log/entry.ts";

/** Small models are trained on texts of about this size, and blur longer ones. */
const PIECE_TOKENS = 150;
/** Bounds what one pasted file can cost. The rest of it is found by its words. */
const MAX_PIECES = 8;
const NAME = /(\p{Lu}[\p{L}\p{M}]+)(?:['’]s)?/gu;

const hashName = (word: string): string => derivedId("speaker", word).slice(0, 12);

/** Hashes, so that no name outlasts its erasure. */
export const hashSpeaker = (name: string): string[] =>
  Array.from(name.matchAll(NAME), ([, word = ""]) => hashName(word));

/** A speaker's name would make every turn that greets them close to every question about them. */
export function removeSpeakers(text: string, speakers: ReadonlySet<string>): string {
  if (speakers.size === 0) return text;
  const rest = text.replace(NAME, (whole, word: string) => (speakers.has(hashName(word)) ? "" : whole));
  return /[\p{L}\p{N}]/u.test(rest) ? rest : text;
}

/** The parts of a text that get a vector each. They end with a sentence where they can. */
export function splitIntoPieces(text: string): string[] {
  const pieces: string[] = [];
  let rest = takeTokens(text, PIECE_TOKENS * MAX_PIECES).trim();
  while (rest && pieces.length < MAX_PIECES) {
    // A few words left over would be close to anything.
    const most = countTokens(rest) <= 1.3 * PIECE_TOKENS ? rest : takeTokens(rest, PIECE_TOKENS);
    const sentences = most.match(/^.{100,}(?:[.!?]["”’]?\s|[。！？\n])/s)?.[0] ?? most.match(/^.{100,}\s/s)?.[0];
    const piece = most === rest ? rest : (sentences ?? most);
    // A server may refuse a broken surrogate, and the same batch would then fail for ever.
    pieces.push(piece.replace(/[\s\p{Cs}]+/gu, " ").trim() || "?");
    rest = rest.slice(piece.length).trim();
  }
  return pieces;
}
