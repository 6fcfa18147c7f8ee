const SENTENCE_GAP = /(?<=[.?]) (?=\w)/;
/** A tool or an argument is known by its underscore. Quoted words are someone's own, and prove nothing. */
const SPEAKS_TO_AGENT =
  /^(?:Pass|Call|Raise|Send the call)\b|\b[a-z_]+=\S|\b(?:or|then) (?:pass|call) |(?<![\w/.-])[a-z]+_[a-z_]+\b(?![/-]|\.\w)/;

const isForAgent = (sentence: string): boolean => SPEAKS_TO_AGENT.test(sentence.replace(/"[^"]*"/g, '""'));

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
