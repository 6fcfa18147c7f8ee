/** A ruling is said in a few words. A longer line is something that was pasted. */
const MAX_SENTENCE_CHARS = 400;
const MAX_PROMPT_CHARS = 4000;

/** Where a clause that commands or resolves begins. "It never loads" and "it switches to dark mode" only describe. */
const RESOLVE = String.raw`(?:^|[,;:] |\b(?:please|and|but|so|then|ok|okay|actually|just|let'?s|let us|(?:we|you|I)(?:'ll|'re| will| are| should| must| shall| need to| want to| have to)?|should|must|want you to) )`;
/** What the last word of a description looks like: "we never got", "you always forget", "never mind". */
const NO_RULE = String.raw`(?:mind|\w+(?<!e)ed|got|get|had|have|has|was|were|been|did|saw|see|seen|said|told|heard|knew|thought|seem|seems|forget|happy|again[.!]*$)\b`;
const PLACE = String.raw`(?:the |a |my |that |this )?(?:\S+ )?(?:branch|tab|window|file|folder|directory|mode|task|main|master)\b`;

const RULINGS = [
  String.raw`\b(?:from now on|from here on|going forward|henceforth|from today)\b`,
  String.raw`${RESOLVE}(?:never|always) (?!${NO_RULE})\w`,
  String.raw`\b(?:don'?t|do not) ever\b|${RESOLVE}(?:stop using|no longer use)\b|\b(?:don'?t|do not) use .+ any ?more\b`,
  String.raw`${RESOLVE}(?:switch|switching|standardi[sz]e|standardi[sz]ing) (?:over |back |from \S+ )?(?:to|on) (?!${PLACE})`,
  String.raw`${RESOLVE}(?:use|using|prefer|choose|pick|go with|going with)\b.+\b(?:instead of|rather than)\b|^instead of .+\b(?:use|go with)\b`,
  String.raw`\b(?:we|I)(?:'ve| have)? (?:decided|settled on)\b|\b(?:let'?s|we'?ll|we will) (?:go|stick) with\b|^(?:new rule|rule|decision):`,
].map((source) => new RegExp(source, "i"));

/** The sentences of a prompt that sound as if the person has settled something. Code, quotations and questions do not. */
export function findRuling(prompt: string): string | undefined {
  const sentences = prompt
    .slice(0, MAX_PROMPT_CHARS)
    .replace(/<private\b.*?(?:<\/private>|$)|```.*?(?:```|$)/gis, "\n")
    .replace(/^(?:>| {4}|\t).*/gm, "")
    .replaceAll("’", "'")
    .split(/(?<=[.!?])\s+|[\r\n]+/)
    .map((sentence) => sentence.replace(/^[\s*-]+/, "").trim());
  const isRuling = (sentence: string): boolean =>
    sentence.length <= MAX_SENTENCE_CHARS &&
    !sentence.endsWith("?") &&
    RULINGS.some((pattern) => pattern.test(sentence.replace(/"[^"]*"|“[^”]*”/g, "it")));
  return sentences.filter(isRuling).join(" ") || undefined;
}
