import type { Chapter } from "../folder/chapter.ts";
import type { Drift } from "../results/style.ts";
import type { Norm, Profiled, Remark } from "./norm.ts";

/** Less prose than this says little about how someone writes. */
const MIN_WORDS = 100;
/** An author with few chapters, or very even ones, is still allowed this share of their mean. */
const MIN_SPREAD = 0.15;
const NOTABLE_DISTANCE = 2.5;

interface Measure {
  name: string;
  /** The least difference that a reader might feel. */
  least: number;
  needs?: "English" | "spaces";
  of(part: Profiled): number;
}

const average = (values: number[]): number =>
  values.reduce((sum, value) => sum + value, 0) / Math.max(1, values.length);
const spread = (values: number[], mean = average(values)): number =>
  Math.sqrt(average(values.map((value) => (value - mean) ** 2)));
const listLengths = ({ profile }: Profiled): number[] => profile.sentences.map(({ words }) => words);
const rate =
  (pattern: RegExp) =>
  ({ chapter, profile }: Profiled): number =>
    (1000 * (chapter.draft.text.match(pattern)?.length ?? 0)) / profile.words.length;

const MEASURES: Measure[] = [
  { name: "words in a sentence", least: 1, of: (part) => average(listLengths(part)) },
  { name: "spread of sentence lengths", least: 1.5, of: (part) => spread(listLengths(part)) },
  {
    name: "letters in a word",
    least: 0.15,
    needs: "spaces",
    of: ({ profile }) => average(profile.words.map(({ length }) => length)),
  },
  { name: "per cent of dialogue", least: 12, of: ({ profile }) => (100 * profile.spokenWords) / profile.words.length },
  { name: "commas in 1,000 words", least: 8, of: rate(/[,，、]/g) },
  { name: "dashes in 1,000 words", least: 2, of: rate(/—|--| – /g) },
  { name: "semicolons in 1,000 words", least: 2, of: rate(/[;；]/g) },
  { name: "adverbs in -ly in 1,000 words", least: 4, needs: "English", of: rate(/[a-z]{3}ly\b/g) },
  { name: "contractions in 1,000 words", least: 4, needs: "English", of: rate(/n['’]t\b|['’](?:ll|re|ve|m)\b/g) },
];

export const round = (value: number): number => Math.round(value * 10) / 10;

/** An author's corrections do not make a drafted chapter their own: it is whoever last wrote the whole of it. */
function isDrafted({ record, origin }: Chapter): boolean {
  const wholes = record.versions.filter(({ beside, by }) => !beside && by !== "author");
  return ["model", "host"].includes((origin.by === "author" ? wholes.at(-1) : origin)?.by ?? "author");
}

/** How far each drafted chapter among `parts` is from the author's own, in the author's standard deviations. */
export function measureDrift(norm: Norm, parts: Profiled[]): { drifts: Drift[]; remarks: Remark[]; hasNorm: boolean } {
  const isLongEnough = ({ profile }: Profiled): boolean => profile.words.length >= MIN_WORDS;
  const own = norm.chapters.filter((part) => isLongEnough(part) && !isDrafted(part.chapter));
  const drafted = parts.filter((part) => isLongEnough(part) && isDrafted(part.chapter));
  if (own.length === 0 || drafted.length === 0) return { drifts: [], remarks: [], hasNorm: drafted.length === 0 };
  const usual = MEASURES.filter(({ needs }) => !needs || (needs === "English" ? norm.isEnglish : !norm.isUnspaced)).map(
    (measure) => {
      const values = own.map(measure.of);
      const floor = measure.needs === "spaces" ? 0 : MIN_SPREAD * average(values);
      return { measure, mean: average(values), deviation: Math.max(spread(values), floor, measure.least) };
    },
  );
  const remarks: Remark[] = [];
  const drifts = drafted.map((part) => {
    const { chapter } = part;
    const distances = usual.map(({ measure, mean, deviation }) => {
      const value = measure.of(part);
      const weight = Math.abs(value - mean) / deviation;
      const message = `The ${measure.name}: ${round(value)} here, and ${round(mean)} in the author's own chapters.`;
      if (weight >= NOTABLE_DISTANCE)
        remarks.push({ kind: "drift", message, places: [{ chapter, offset: part.profile.offsets[0] ?? 0 }], weight });
      return weight;
    });
    return { chapter: chapter.label, distance: round(average(distances)) };
  });
  return { drifts, remarks, hasNorm: true };
}
