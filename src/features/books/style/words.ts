import type { Norm, Profiled, Remark } from "./norm.ts";

const MIN_USES = 4;
const MIN_OVERUSE = 3;
/** A log-likelihood that chance reaches about once in ten thousand words. */
const MIN_SURPRISE = 15;
/** As if the rest of the book had this many more words, none of them this one. A short book has no norm to speak of. */
const PRIOR_WORDS = 3000;
const ECHO_WORDS = 40;
const ECHO_SENTENCES = 2;
/** An echo is heard if the word comes by chance within reach of itself less often than this. */
const MAX_ECHO_CHANCE = 0.02;

const DETERMINER = /^(?:the|an?|his|her|my|your|their|our)$/;
const FILLERS =
  "actually almost basically certainly definitely just literally merely quite rather really seemed simply slightly slowly somehow somewhat suddenly totally very".split(
    " ",
  );
/** For each 1,000 words. */
const MAX_FILLER_RATE = 2;

const findPlaces = ({ chapter, profile }: Profiled, word: string): Remark["places"] =>
  profile.words.flatMap((each, at) => (each === word ? { chapter, offset: profile.offsets[at] ?? 0 } : []));

const formatRate = (uses: number, words: number): string => ((1000 * uses) / words).toFixed(1);

/** The words that a chapter uses far more than the rest of the book does. */
export function findPetWords(norm: Norm, part: Profiled): Remark[] {
  const { counts, words } = part.profile;
  return [...counts].flatMap(([word, count]): Remark | [] => {
    if (count < MIN_USES || !(norm.isNoticeable(word) || (norm.isEnglish && FILLERS.includes(word)))) return [];
    const elsewhere = (norm.counts.get(word) ?? 0) - count;
    const expected = (words.length * (elsewhere + 1)) / (norm.words - words.length + PRIOR_WORDS);
    const weight = 2 * (count * Math.log(count / expected) - count + expected);
    if (count < MIN_OVERUSE * expected || weight < MIN_SURPRISE) return [];
    const message = `"${word}" comes ${count} times in this chapter, and ${elsewhere} in the rest of the book.`;
    // A noun that comes often is more likely what the chapter is about than a habit.
    const asNoun = words.filter((each, at) => each === word && DETERMINER.test(words[at - 1] ?? "")).length;
    return {
      kind: "pet_word",
      words: word,
      count,
      message,
      places: findPlaces(part, word),
      weight: weight * (1 - (0.8 * asNoun) / count),
    };
  });
}

/** A habit of the whole book does not show against its own norm, so the usual ones are looked for by name. */
export function findFillers(parts: Profiled[]): Remark[] {
  const total = parts.reduce((sum, { profile }) => sum + profile.words.length, 0);
  return FILLERS.flatMap((word): Remark | [] => {
    const count = parts.reduce((sum, { profile }) => sum + (profile.counts.get(word) ?? 0), 0);
    if (count < MIN_USES || 1000 * count < MAX_FILLER_RATE * total) return [];
    const message = `"${word}" comes ${formatRate(count, total)} times in each 1,000 words, and seldom adds anything.`;
    return {
      kind: "filler",
      words: word,
      count,
      message,
      places: parts.flatMap((part) => findPlaces(part, word)),
      weight: count,
    };
  });
}

/** An uncommon word that comes again within two sentences. */
export function findEchoes(norm: Norm, { chapter, profile: { words, offsets, sentences } }: Profiled): Remark[] {
  const echoes: Remark[] = [];
  const last = new Map<string, { at: number; sentence: number; echo?: Remark | undefined }>();
  for (const [sentence, { first, words: length }] of sentences.entries()) {
    for (let at = first; at < first + length; at++) {
      const word = words[at] ?? "";
      const before = last.get(word);
      const isNear =
        before !== undefined && at - before.at <= ECHO_WORDS && sentence - before.sentence <= ECHO_SENTENCES;
      const chance = (ECHO_WORDS * Math.max(0, (norm.counts.get(word) ?? 0) - 2 * MIN_USES)) / norm.words;
      let echo: Remark | undefined;
      // A word that is doubled at once is doubled on purpose.
      if (isNear && at - before.at > 1 && chance <= MAX_ECHO_CHANCE && norm.isNoticeable(word)) {
        const places = [{ chapter, offset: offsets[before.at] ?? 0 }];
        echo = before.echo ?? {
          kind: "echo",
          words: word,
          message: `"${word}" comes again within a few lines.`,
          places,
          weight: 0,
        };
        if (!before.echo) echoes.push(echo);
        echo.count = echo.places.push({ chapter, offset: offsets[at] ?? 0 });
        echo.weight +=
          Math.log(word.length * (norm.words / (norm.counts.get(word) ?? 1))) - (at - before.at) / ECHO_WORDS;
      }
      last.set(word, { at, sentence, echo });
    }
  }
  return echoes;
}
