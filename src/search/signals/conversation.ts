import {
  countPostings,
  estimateCharacters,
  joinBlocks,
  type Outline,
  type PostingList,
  type Postings,
} from "../../storage/index/posting-format.ts";
import type { ScoreAccumulator, TopDocuments, WeightedTerm } from "../accumulator.ts";
import { saturate } from "../bm25.ts";
import type { Query } from "../query.ts";
import type { Weights } from "../weights.ts";
import { GUESSES } from "./closeness.ts";
import { nearness, resolvePeriod } from "./periods.ts";
import { TRAITS } from "./traits.ts";

const BOOST_TO_LATER = 0.5;
const BOOST_TO_EARLIER = 0.35;
const BOOST_DECAY = 0.6;
const BOOST_DISTANCE = 4;
/** Neighbours are often close themselves, so they get less of closeness than of a word. */
const LENT_CLOSENESS = 0.5;
const SELDOM = 3;
const SELDOM_SHARE = 0.02;
const TOPIC_DISTANCE = 3;
const SITTING_GAP_MINUTES = 60;
const USUAL_CHARACTERS = 200;
/** How many values a turn's traits or its size can take. */
const KINDS = 64;
/** What a named speaker or day adds, for each unit of its weight, to a turn that may share no word with the query. */
const SPEAKER_GRANT = 2.5;
const DATE_GRANT = 1;

/** A term that comes in runs names a subject; one that is spread evenly is a manner of speaking. Counts the runs' turns. */
export function topics(list: PostingList): number {
  const { positions } = joinBlocks(list);
  let near = 0;
  for (let index = 1; index < positions.length; index++)
    if ((positions[index] ?? 0) - (positions[index - 1] ?? 0) <= TOPIC_DISTANCE) near++;
  return near;
}

/**
 * How much a speaker's name counts as a word. One that is said often is only how they are greeted. One that is said
 * seldom is news of them, or a bill that is not Bill.
 */
export function nameAsWord(said: PostingList, spoken: PostingList, query: Query): number {
  return query.terms.length === 1 || countPostings(said) <= SELDOM + SELDOM_SHARE * countPostings(spoken) ? 1 : 0;
}

/** A long turn matches by chance, and costs more to show. */
const brevity = (size: number): number => -Math.max(0, Math.log(estimateCharacters(size) / USUAL_CHARACTERS));

/** What ends in a question seldom holds the answer. */
const statements = (traits: number): number => (traits & TRAITS.endsInQuestion ? -1 : 0);

/** What "I" did or want, the user said. */
const self = (traits: number, query: Query): number => (query.isAboutSelf && traits & TRAITS.byUser ? 1 : 0);

/** "When" wants a time, "how many" a number, and "who" a name. */
const answerKinds = (traits: number, query: Query): number => (traits & query.wantedTrait ? 1 : 0);

/** A query that names a day asks what was said around it. */
function dates(minute: number, query: Query): number {
  return query.dates.reduce((best, date) => Math.max(best, nearness(resolvePeriod(date, minute), minute)), 0);
}

/** Scores the turns of one thread, by position. */
export class ConversationAccumulator implements ScoreAccumulator {
  readonly #outline: Outline;
  readonly #query: Query;
  readonly #weights: Weights;
  readonly #scores: Float32Array;
  /** One term's scores and neighbour boosts, and zero between terms. */
  readonly #offers: Float32Array;
  readonly #ownTerms: Uint8Array;
  readonly #isBySpeaker: Uint8Array;
  readonly #sittingAt: Int32Array;
  readonly #sittingScores: Float32Array;
  readonly #averageLength: number;
  #terms = 0;

  constructor(outline: Outline, size: number, averageLength: number, query: Query, weights: Weights) {
    const { positions, minutes } = outline;
    this.#outline = outline;
    this.#averageLength = averageLength;
    this.#query = query;
    this.#weights = weights;
    this.#scores = new Float32Array(size);
    this.#offers = new Float32Array(size);
    this.#ownTerms = new Uint8Array(size);
    this.#isBySpeaker = new Uint8Array(size);
    this.#sittingAt = new Int32Array(size);
    let sitting = 0;
    for (let index = 1; index < positions.length; index++) {
      if (Math.abs((minutes[index] ?? 0) - (minutes[index - 1] ?? 0)) > SITTING_GAP_MINUTES) sitting++;
      this.#sittingAt[positions[index] ?? 0] = sitting;
    }
    this.#sittingScores = new Float32Array(sitting + 1);
  }

  /** People say "I" and not their own name, so a name in a query means that speaker's turns. */
  speakers(list: PostingList): void {
    const { positions } = joinBlocks(list);
    for (let index = 0; index < positions.length; index++) this.#isBySpeaker[positions[index] ?? 0] = 1;
  }

  add({ list, weight, isInQuery }: WeightedTerm): void {
    const postings = joinBlocks(list);
    const scores = this.#openings(postings, weight);
    this.#neighbours(postings, scores);
    this.#sittings(postings, scores);
    if (!isInQuery) return;
    this.#terms++;
    for (let index = 0; index < scores.length; index++) {
      const position = postings.positions[index] ?? 0;
      this.#ownTerms[position] = (this.#ownTerms[position] ?? 0) + 1;
    }
  }

  /** Closeness in meaning is one more term. A few guesses are not lent to neighbours, which would make them many. */
  closeness(margins: Map<number, number>): void {
    const postings = { positions: [...margins.keys()], counts: [], lengths: [] };
    const scores = Float32Array.from(margins.values(), (margin) => margin * this.#weights.closenessOfTurns);
    this.#sittings(postings, scores);
    const lent = margins.size > GUESSES ? LENT_CLOSENESS : 0;
    this.#neighbours(
      postings,
      scores.map((score) => lent * score),
    );
    for (const [index, position] of postings.positions.entries())
      this.#scores[position] = (this.#scores[position] ?? 0) + (1 - lent) * (scores[index] ?? 0);
  }

  collect<Source>(source: Source, top: TopDocuments<Source>, admitted?: Int32Array): void {
    const { positions, traits, sizes, minutes } = this.#outline;
    const [query, weights] = [this.#query, this.#weights];
    // The factors are tables, since they are the same for thousands of turns.
    const byTraits = Array.from({ length: KINDS }, (_, its) =>
      Math.exp(weights.self * self(its, query) + weights.answerKinds * answerKinds(its, query)),
    );
    const byEnding = Array.from({ length: KINDS }, (_, its) => Math.exp(weights.statements * statements(its)));
    const bySize = Array.from({ length: KINDS }, (_, size) => Math.exp(weights.brevity * brevity(size)));
    const [scores, ownTerms, isBySpeaker, sittingAt] = [
      this.#scores,
      this.#ownTerms,
      this.#isBySpeaker,
      this.#sittingAt,
    ];
    let [minute, onDate] = [-1, 0];
    for (let index = positions.length - 1; index >= 0; index--) {
      const position = positions[index] ?? 0;
      if (admitted && !((admitted[position >> 5] ?? 0) & (1 << (position & 31)))) continue;
      if (query.dates.length > 0 && minutes[index] !== minute) {
        minute = minutes[index] ?? 0;
        onDate = weights.dates * dates(minute, query);
      }
      const bySpeaker = isBySpeaker[position] ? weights.speakers : 0;
      const score = (scores[position] ?? 0) + SPEAKER_GRANT * bySpeaker + DATE_GRANT * onDate;
      if (score === 0) continue;
      const its = traits[index] ?? 0;
      let factor = byTraits[its] ?? 1;
      if (bySpeaker + onDate > 0) factor *= Math.exp(bySpeaker + onDate);
      // A turn that holds the whole query is no chance match, and must not fall behind the neighbours that it boosts.
      if (ownTerms[position] !== this.#terms) factor *= (byEnding[its] ?? 1) * (bySize[sizes[index] ?? 0] ?? 1);
      top.total++;
      top.offer(
        source,
        position,
        (score + weights.sittings * (this.#sittingScores[sittingAt[position] ?? 0] ?? 0)) * factor,
      );
    }
  }

  /** BM25 for each posting. A speaker names their subject first, so a term in a turn's opening counts for more. */
  #openings({ counts, lengths, inOpening }: Postings, weight: number): Float32Array {
    const scores = new Float32Array(counts.length);
    for (let index = 0; index < scores.length; index++) {
      const count = (counts[index] ?? 0) + this.#weights.openings * (inOpening?.[index] ?? 0);
      scores[index] = weight * saturate(count, (lengths[index] ?? 0) / this.#averageLength);
    }
    return scores;
  }

  /**
   * A subject is named once and then called "it", so a turn takes the best boost from those nearby. The turn that
   * `answers` a question gets more of what was asked.
   */
  #neighbours({ positions, flags: asked }: Postings, scores: Float32Array): void {
    const [offers, totals] = [this.#offers, this.#scores];
    const { neighbours, answers } = this.#weights;
    // What each turn around a posting gets of its score, from BOOST_DISTANCE before it to as many after.
    const shares = Float32Array.from({ length: 2 * BOOST_DISTANCE + 1 }, (_, index) => {
      const step = index - BOOST_DISTANCE;
      return step === 0
        ? 1
        : neighbours * (step > 0 ? BOOST_TO_LATER : BOOST_TO_EARLIER) * BOOST_DECAY ** (Math.abs(step) - 1);
    });
    const sharesOfAsked = shares.map((share, index) => (index === BOOST_DISTANCE + 1 ? share + answers : share));
    for (let index = 0; index < scores.length; index++) {
      const score = scores[index] ?? 0;
      const first = (positions[index] ?? 0) - BOOST_DISTANCE;
      const given = asked?.[index] ? sharesOfAsked : shares;
      const end = Math.min(first + given.length, offers.length);
      for (let position = Math.max(0, first); position < end; position++) {
        const offer = score * (given[position - first] ?? 0);
        const gain = offer - (offers[position] ?? 0);
        if (gain <= 0) continue;
        offers[position] = offer;
        totals[position] = (totals[position] ?? 0) + gain;
      }
    }
    offers.fill(0);
  }

  /** One sitting keeps to a few subjects, so each term's best score in it speaks for all its turns. */
  #sittings({ positions }: Postings, scores: Float32Array): void {
    const best = new Float32Array(this.#sittingScores.length);
    for (let index = 0; index < scores.length; index++) {
      const sitting = this.#sittingAt[positions[index] ?? 0] ?? 0;
      const gain = (scores[index] ?? 0) - (best[sitting] ?? 0);
      if (gain <= 0) continue;
      best[sitting] = scores[index] ?? 0;
      this.#sittingScores[sitting] = (this.#sittingScores[sitting] ?? 0) + gain;
    }
  }
}
