import { WaitSeconds } from "../../../models/models.ts";
import { AnswerTokens, Count, Name, Path, Text } from "../../../tool/arguments.ts";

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
  wait_seconds: WaitSeconds,
};

export const plan = {
  synopsis: Text.optional().meta({ doc: "What happens in the chapter." }),
  target_words: Count.optional().meta({ doc: "How many words it is meant to have." }),
  pov: Name.optional().meta({ doc: "Whose point of view it is told from." }),
  position: Count.optional().describe("The number that it gets."),
};
