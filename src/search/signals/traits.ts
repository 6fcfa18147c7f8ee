import type { Projection } from "../../storage/projections/projection.ts";

/** What a turn is like, as bits. They are stored in the index: raise PROJECTION_VERSION when one changes its meaning. */
export const TRAITS = { byUser: 1, endsInQuestion: 2, time: 4, number: 8, name: 16 } as const;

export const MONTHS = "january february march april may june july august september october november december".split(
  " ",
);

const TIME = new RegExp(
  String.raw`\b(?:yesterday|today|tonight|tomorrow|ago|recently|(?:year|month|week|weekend)s?|(?:mon|tues|wednes|thurs|fri|satur|sun)day` +
    String.raw`|(?:last|next|this) (?:night|spring|summer|autumn|fall|winter)|${MONTHS.filter((month) => month !== "may").join("|")}|(?:19|20)\d\d)\b`,
  "i",
);
const NUMBER = /\d|\b(?:two|three|four|five|six|seven|eight|nine|ten|twice|second|third|few|couple)\b/i;
/** A capital inside a sentence, unless it only addresses someone: "Thanks, Ana!" */
const NAME = /(?:[a-z] |")(?<!\b(?:[Hh]ey|[Hh]i|[Tt]hanks) )[A-Z][a-z]|, [A-Z][a-z]+ [a-zA-Z]/;
const SENTENCE = /[^.!?？。！\n]+[?？]?/g;
const QUESTION_MARK = /[?？]/;

/** How a turn is indexed for ranking. */
export function analyseTurn(text: string, role: string, speaker: string | undefined): NonNullable<Projection["turn"]> {
  const sentences = QUESTION_MARK.test(text) ? (text.match(SENTENCE) ?? []) : [];
  const traits =
    (role === "user" ? TRAITS.byUser : 0) |
    (QUESTION_MARK.test(text.trimEnd().slice(-1)) ? TRAITS.endsInQuestion : 0) |
    (TIME.test(text) ? TRAITS.time : 0) |
    (NUMBER.test(text) ? TRAITS.number : 0) |
    (NAME.test(text) ? TRAITS.name : 0);
  return {
    speaker,
    traits,
    questions: sentences.filter((sentence) => QUESTION_MARK.test(sentence.slice(-1))).join(" "),
  };
}
