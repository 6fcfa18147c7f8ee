/** A ruling is said in a few words. A longer line is something that was pasted. */
const MAX_SENTENCE_CHARS = 400;
/** People write before or after what they paste, so this much is read at either end. */
const END_CHARS = 2000;

/** Where a clause that commands or resolves begins. "It never loads" and "it switches to dark mode" only describe. */
const RESOLVE = String.raw`(?:^|[,;:] |\b(?:please|and|but|so|ok|okay|actually|just|let'?s|let us|we|you|(?:we|you|I)(?:'ll|'re|'m| will| are| shall| need to| want to| have to)|should|must|(?:want you|sure|remember) to) )`;
/** What follows "never" in a description: "we never got", "but never prints", "never mind". */
const NO_RULE = String.raw`(?:mind|\w+(?<!e)ed|\w+(?<![su])s|got|get|had|have|were|been|did|saw|see|seen|said|told|heard|knew|thought|seem|forget|happy|again[.!]*$)\b`;
const PLACE = String.raw`(?:\S+ ){0,2}(?:branch|tab|window|pane|view|terminal|file|folder|directory|mode|task|main|master)\b`;
/** What makes an order outlast the task in hand. */
const SCOPE = String.raw`\b(?:ever|any ?more|anywhere|everywhere|by default|without asking|(?:in|across|throughout) (?:this|the|our) (?:whole )?(?:repo|repository|project|code ?base))\b`;

const RULINGS = [
  String.raw`\b(?:from now on|from (?:here|this point) on|from today on|henceforth|as a rule|in future\b(?! \w+s\b)|(?:going|moving) forward\b(?! (?:in|to|with|through)\b))`,
  String.raw`${RESOLVE}(?:never|always) (?!${NO_RULE})\w`,
  String.raw`${RESOLVE}(?:don'?t|do not|avoid|use|keep)\b[^,]*${SCOPE}`,
  String.raw`${RESOLVE}(?:stop (?:using|adding|writing|putting|creating)|no longer use|only use)\b|^no more [^,!]+$|^(?:prefer|we don'?t use) `,
  String.raw`^(?:all|every|each|any) .+ (?:must|ha(?:s|ve) to|needs? to) |^(?:whenever|(?:every|each|any) time) (?:you|we)\b.*,`,
  String.raw`${RESOLVE}(?:switch|switching|standardi[sz]e|standardi[sz]ing) (?:over |back |(?:from|the|our) \S+ )?(?:to|on) (?!${PLACE})`,
  String.raw`${RESOLVE}(?:use|using|prefer|choose|pick|go with|going with)\b.+(?:\b(?:instead of|rather than)|, not)\b|^instead of .+\b(?:use|go with)\b`,
  String.raw`\b(?:let'?s|we'?ll|we will) (?:use(?! (?:the|a|it|this|that)\b)|adopt|(?:go|stick) with)\b|\bwe(?:'re| are) (?:dropping|adopting|(?:going|sticking) with|(?:moving|migrating) (?:to|off|away))\b`,
  String.raw`\b(?:we|I)(?:'ve| have)? (?:decided|settled on)\b|\bI prefer\b|\b(?:our|the) (?:convention|rule|policy) (?:here )?is(?! \w+(?:ed|ing)\b)\b`,
  String.raw`^(?:new rule|rule|decision|decided|convention|remember):|^(?:please )?remember that\b`,
].map((source) => new RegExp(source, "i"));

/** It is a question with or without its mark. */
const QUESTION =
  /\?$|^(?:why|what|how|which|where|who|should|shall|is|are|does|did|do (?:we|you|I)|have (?:we|you))\b|\bwhether\b/i;
/** It is an order with or without one. */
const REQUEST = /^(?:can|could|would|will) you (?:please )?(.*?)\??$/i;

function isRuling(sentence: string): boolean {
  if (sentence.length > MAX_SENTENCE_CHARS) return false;
  const plain = sentence
    .replace(/"[^"]*"|“[^”]*”|`[^`]*`/g, "it")
    .replaceAll("*", "")
    .replace(REQUEST, "$1");
  return !QUESTION.test(plain) && RULINGS.some((pattern) => pattern.test(plain));
}

/** The sentences of a prompt that sound as if the person has settled something. Code, quotations and questions do not. */
export function findRuling(prompt: string): string | undefined {
  const prose = prompt
    // `opencode run` puts a whole prompt in quotes.
    .replace(/^"([^"]*)"\s*$/, "$1")
    .replace(/<private\b.*?(?:<\/private>|$)|```.*?(?:```|$)/gis, "\n")
    .replace(/^(?:>| {4}|\t).*/gm, "");
  const ends = prose.length > 2 * END_CHARS ? `${prose.slice(0, END_CHARS)}\n${prose.slice(-END_CHARS)}` : prose;
  const sentences = ends
    .replaceAll("’", "'")
    .split(/(?<=[.!?])\s+|[\r\n]+/)
    .map((sentence) => sentence.replace(/^[\s*-]+/, "").trim());
  return sentences.filter(isRuling).join(" ") || undefined;
}
