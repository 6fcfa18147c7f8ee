import type { AnalysedDocument, Occurrence } from "../storage/index/posting-format.ts";
import type { Projected } from "../storage/projections/projection.ts";
import { normaliseTerm, tokenize } from "./terms.ts";

/** How many of a text's first terms are its opening. */
export const OPENING_TERMS = 25;

/** The term under which a word of a speaker's name is indexed. No text gives such a term. */
export const speakerTerm = (term: string): string => `@${term}`;

export function analyse({ entry, projection: { text = "", identifiers = [], turn } }: Projected): AnalysedDocument {
  const terms = tokenize(text);
  const asked = new Set(turn?.questions ? tokenize(turn.questions) : []);
  const occurrences = new Map<string, Occurrence>();
  for (const [index, term] of terms.entries()) {
    const occurrence = occurrences.get(term) ?? { count: 0, inOpening: 0, isAsked: asked.has(term) };
    if (occurrence.count++ === 0) occurrences.set(term, occurrence);
    if (index < OPENING_TERMS) occurrence.inOpening++;
  }
  for (const term of identifiers.map(normaliseTerm)) occurrences.set(term, { count: 1, inOpening: 0, isAsked: false });
  for (const term of turn?.speaker ? tokenize(turn.speaker) : [])
    occurrences.set(speakerTerm(term), { count: 1, inOpening: 0, isAsked: false });
  const outline = turn && { traits: turn.traits, characters: text.length, at: entry.at };
  return { occurrences, length: terms.length, outline };
}
