import type { Outline, Postings } from "../journal/posting-format.ts";
import { nearness, periodOf } from "./periods.ts";
import type { Query } from "./query.ts";
import type { Board, Collect } from "./rank.ts";
import { TRAITS } from "./traits.ts";
import type { Weights } from "./weights.ts";

const LOAN_TO_LATER = 0.5;
const LOAN_TO_EARLIER = 0.35;
const LOAN_DECAY = 0.6;
const LOAN_REACH = 4;
const TOPIC_REACH = 3;
const SITTING_GAP_MINUTES = 60;
const USUAL_SIZE = Math.log2(200);
/** What a named speaker or day adds, for each unit of its weight, to a turn that may share no word with the query. */
const SPEAKER_GRANT = 2.5;
const DATE_GRANT = 1;

/** A term that comes in runs names a subject; one that is spread evenly is a manner of speaking. Counts the runs' turns. */
export function topics({ positions }: Postings): number {
  let near = 0;
  for (let index = 1; index < positions.length; index++)
    if ((positions[index] ?? 0) - (positions[index - 1] ?? 0) <= TOPIC_REACH) near++;
  return near;
}

/** A long turn matches by chance, and costs more to show. */
const brevity = (size: number): number => -Math.LN2 * Math.max(0, size - USUAL_SIZE);

/** What ends in a question seldom holds the answer. */
const statements = (traits: number): number => (traits & TRAITS.endsInQuestion ? -1 : 0);

/** What "I" did or want, the user said. */
const self = (traits: number, query: Query): number => (query.isAboutSelf && traits & TRAITS.byUser ? 1 : 0);

/** "When" wants a time, "how many" a number, and "who" a name. */
const answerKinds = (traits: number, query: Query): number => (traits & query.wantedTrait ? 1 : 0);

/** A query that names a day asks what was said around it. */
function dates(minute: number, query: Query): number {
  return query.dates.reduce((best, date) => Math.max(best, nearness(periodOf(date, minute), minute)), 0);
}

/** Scores the turns of one thread, by position. */
export class ConversationBoard implements Board {
  readonly #outline: Outline;
  readonly #query: Query;
  readonly #weights: Weights;
  readonly #scores: Float32Array;
  /** One term's scores and loans, and zero between terms. */
  readonly #offers: Float32Array;
  readonly #ownTerms: Uint8Array;
  readonly #isBySpeaker: Uint8Array;
  readonly #sittingOf: Int32Array;
  readonly #sittingScores: Float32Array;
  #terms = 0;

  constructor(outline: Outline, query: Query, weights: Weights) {
    const { positions, minutes } = outline;
    const size = positions.reduce((highest, position) => Math.max(highest, position), 0) + 1;
    this.#outline = outline;
    this.#query = query;
    this.#weights = weights;
    this.#scores = new Float32Array(size);
    this.#offers = new Float32Array(size);
    this.#ownTerms = new Uint8Array(size);
    this.#isBySpeaker = new Uint8Array(size);
    this.#sittingOf = new Int32Array(size);
    let sitting = 0;
    for (let index = 1; index < positions.length; index++) {
      if (Math.abs((minutes[index] ?? 0) - (minutes[index - 1] ?? 0)) > SITTING_GAP_MINUTES) sitting++;
      this.#sittingOf[positions[index] ?? 0] = sitting;
    }
    this.#sittingScores = new Float32Array(sitting + 1);
  }

  /** People say "I" and not their own name, so a name in a query means that speaker's turns. */
  speakers({ positions }: Postings): void {
    for (let index = 0; index < positions.length; index++) this.#isBySpeaker[positions[index] ?? 0] = 1;
  }

  add(postings: Postings, scores: Float32Array, isInQuery: boolean): void {
    this.#neighbours(postings, scores);
    this.#sittings(postings, scores);
    if (!isInQuery) return;
    this.#terms++;
    for (let index = 0; index < scores.length; index++) {
      const position = postings.positions[index] ?? 0;
      this.#ownTerms[position] = (this.#ownTerms[position] ?? 0) + 1;
    }
  }

  collect(take: Collect): void {
    const { positions, traits, sizes, minutes } = this.#outline;
    const [query, weights] = [this.#query, this.#weights];
    let [minute, onDate] = [-1, 0];
    for (let index = positions.length - 1; index >= 0; index--) {
      const position = positions[index] ?? 0;
      if (query.dates.length > 0 && minutes[index] !== minute) {
        minute = minutes[index] ?? 0;
        onDate = weights.dates * dates(minute, query);
      }
      const bySpeaker = weights.speakers * (this.#isBySpeaker[position] ?? 0);
      const score = (this.#scores[position] ?? 0) + SPEAKER_GRANT * bySpeaker + DATE_GRANT * onDate;
      if (score === 0) continue;
      const its = traits[index] ?? 0;
      const gains =
        bySpeaker + onDate + weights.self * self(its, query) + weights.answerKinds * answerKinds(its, query);
      // A turn that holds the whole query is no chance match, and must not fall behind the neighbours that it lends to.
      const isWhole = this.#ownTerms[position] === this.#terms;
      const losses = isWhole ? 0 : weights.brevity * brevity(sizes[index] ?? 0) + weights.statements * statements(its);
      const ofSitting = weights.sittings * (this.#sittingScores[this.#sittingOf[position] ?? 0] ?? 0);
      take(position, (score + ofSitting) * Math.exp(gains + losses));
    }
  }

  /**
   * A subject is named once and then called "it", so a turn takes the best loan from those nearby. The turn that
   * `answers` a question gets more of what was asked.
   */
  #neighbours({ positions, asked }: Postings, scores: Float32Array): void {
    const [offers, totals] = [this.#offers, this.#scores];
    const { neighbours, answers } = this.#weights;
    const offer = (position: number, score: number): void => {
      if (position < 0 || position >= offers.length) return;
      const gain = score - (offers[position] ?? 0);
      if (gain <= 0) return;
      offers[position] = score;
      totals[position] = (totals[position] ?? 0) + gain;
    };
    for (let index = 0; index < scores.length; index++) {
      const [position, score] = [positions[index] ?? 0, scores[index] ?? 0];
      offer(position, score);
      if (asked?.[index]) offer(position + 1, score * (neighbours * LOAN_TO_LATER + answers));
      for (let step = 1, loan = neighbours * score; step <= LOAN_REACH; step++, loan *= LOAN_DECAY) {
        offer(position + step, loan * LOAN_TO_LATER);
        offer(position - step, loan * LOAN_TO_EARLIER);
      }
    }
    offers.fill(0);
  }

  /** One sitting keeps to a few subjects, so each term's best score in it speaks for all its turns. */
  #sittings({ positions }: Postings, scores: Float32Array): void {
    const best = new Float32Array(this.#sittingScores.length);
    for (let index = 0; index < scores.length; index++) {
      const sitting = this.#sittingOf[positions[index] ?? 0] ?? 0;
      const gain = (scores[index] ?? 0) - (best[sitting] ?? 0);
      if (gain <= 0) continue;
      best[sitting] = scores[index] ?? 0;
      this.#sittingScores[sitting] = (this.#sittingScores[sitting] ?? 0) + gain;
    }
  }
}
