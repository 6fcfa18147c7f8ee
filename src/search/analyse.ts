import type { AnalysedDocument, Occurrence } from "../storage/index/posting-format.ts";
import type { Projected } from "../storage/projections/projection.ts";
import { fileTerm } from "./signals/notes.ts";
import { normaliseTerm, tokenize } from "./terms.ts";

/** How many of a text's first terms are its opening. */
export const OPENING_TERMS = 25;

/** The term under which a word of a speaker's name is indexed. No text gives such a term. */
export const speakerTerm = (term: string): string => `@${term}`;

export function analyse({
  entry,
  projection: { text = "", identifiers = [], files = [], turn },
}: Projected): AnalysedDocument {
  const terms = tokenize(text);
  const asked = new Set(turn?.questions ? tokenize(turn.questions) : []);
  const occurrences = new Map<string, Occurrence>();
  for (const [index, term] of terms.entries()) {
    const occurrence = occurrences.get(term) ?? { count: 0, inOpening: 0, isFlagged: asked.has(term) };
    if (occurrence.count++ === 0) occurrences.set(term, occurrence);
    if (index < OPENING_TERMS) occurrence.inOpening++;
  }
  const inPaths = new Map<string, number>();
  for (const term of tokenize(files.join("\n"))) inPaths.set(term, (inPaths.get(term) ?? 0) + 1);
  for (const [term, count] of inPaths) {
    const occurrence = occurrences.get(term);
    if (occurrence?.count === count) occurrence.isFlagged = true;
  }
  const cited = new Set(files.map(fileTerm));
  for (const term of cited) occurrences.set(term, { count: 1, inOpening: 0, isFlagged: false, length: cited.size });
  for (const term of identifiers.map(normaliseTerm))
    occurrences.set(term, { count: 1, inOpening: 0, isFlagged: false });
  for (const term of turn?.speaker ? tokenize(turn.speaker) : [])
    occurrences.set(speakerTerm(term), { count: 1, inOpening: 0, isFlagged: false });
  const outline = turn && { traits: turn.traits, characters: text.length, at: entry.at };
  return { occurrences, length: terms.length, outline };
}
