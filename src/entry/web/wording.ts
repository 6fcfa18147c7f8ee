import { findTool } from "../../app/registry/registry.ts";

const SENTENCE_GAP = /(?<=[.?]) (?=\w)/;
const NAMES_AN_ARGUMENT = /^(?:Pass|Call|Raise|Send the call)\b|\b[a-z_]+=\S|\b(?:or|then) (?:pass|call) /;

const isForAgent = (sentence: string): boolean =>
  NAMES_AN_ARGUMENT.test(sentence) || sentence.match(/\b[a-z]+(?:_[a-z]+)+/g)?.some(findTool) === true;

/** Leaves out the sentences that only an agent could act on. */
export const dropAgentAdvice = (text: string): string =>
  text
    .split(SENTENCE_GAP)
    .filter((sentence) => !isForAgent(sentence))
    .join(" ");

/** The same for a message whose first sentence says what is wrong, and so must stay. */
export function toPlainWords(message: string): string {
  const [cause, ...rest] = message.split(SENTENCE_GAP);
  return `${cause} ${dropAgentAdvice(rest.join(" "))}`.trim();
}
