import * as z from "zod";
import { WaitSeconds } from "../../../models/models.ts";
import { AnswerTokens, Count, isNone, limitedList, Name, Path, Text } from "../../../tool/arguments.ts";

export const inBook = {
  book: Path.trim().optional().meta({ doc: "The book's slug or folder. By default, the one that was last loaded." }),
};
export const ofChapter = {
  ...inBook,
  chapter: Name.meta({ doc: "The chapter's number, or its title if it has no number." }),
};

export const step = {
  text: Text.optional().meta({ doc: "Your own answer to the step, as after `needs_host`. No model is then called." }),
  version: Name.optional().meta({
    doc: "The `version` in the `next_arguments` of `needs_host`. The answer is refused if the text has changed since.",
  }),
  max_tokens: AnswerTokens.optional().meta({
    doc: "The most tokens that a `needs_host` result may take. By default the chapter and 6,000 more.",
  }),
  parts: z
    .boolean()
    .optional()
    .meta({ doc: "Hand a long `needs_host` prompt over in parts. It is so by default for Gemini CLI and Codex." }),
  part: Count.optional().meta({ doc: "The part to hand over, as `next_arguments` gives it." }),
  wait_seconds: WaitSeconds,
};

/** Unlike a list of names, it is not divided at commas. */
const sentences = z.preprocess(
  (given) => (typeof given === "string" ? given.split("\n").filter((line) => line.trim() && !isNone(line)) : given),
  limitedList(Text),
);

export const plan = {
  synopsis: Text.optional().meta({ doc: "What happens in the chapter." }),
  target_words: Count.optional().meta({ doc: "How many words it is meant to have." }),
  pov: Name.optional().meta({ doc: "Whose point of view it is told from." }),
  time: Name.optional().meta({
    doc: 'When it happens in the story: a date or a day\'s number, and any label, as in "day 12, the ball".',
  }),
  plant: sentences
    .optional()
    .meta({ doc: "The set-ups that the writer is to plant in it, one to a line, without their pay-off." }),
  position: Count.optional().describe("The number that it gets."),
};
