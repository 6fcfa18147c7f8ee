// A narrator says "Here is the scene" and "Should I continue?" too, so a line is an aside only if every sentence of it
// speaks of the writing as work that was asked for.

const WORK = "(?:chapter|draft|passage|scene|paragraph|sentence|revision|rewrite|version|text)";
const CRAFT = String.raw`\b(?:${WORK}|opening|ending|tone|pacing|dialogue|prose|voice|detail|length|word count|change|edit|adjustment|tweak)s?\b`;
const STATE = String.raw`(?:full|complete|first|second|new|fresh|revised|rewritten|updated|edited|expanded|polished|\w+er)`;
const EDIT = "(?:revise|rewrite|adjust|tweak|expand|shorten|tighten|polish|refine|rework|draft)";
const ASSENT = "(?:sure|certainly|of course|absolutely|okay|ok|got it|understood)[!,.:]";
const HERE = `(?:${ASSENT} *)?(?:here(?: is|['’]s| it is)|below is),? `;
const NUMBERED = String.raw`(?:chapter|scene) (?:\d+|one|two|three|four|five|six|seven|eight|nine|ten)\b`;
/** What no narrator presents: "the revised scene", "Chapter 3". */
const DELIVERY = `(?:(?:the|your|my|an?) (?:${STATE},? )+${WORK}|(?:the |your )?(?:${STATE} )*${NUMBERED})`;

const toPattern = (...choices: string[]): RegExp => new RegExp(`^(?:${choices.join("|")})`, "i");

const PRESENTS = toPattern(
  `${HERE}${DELIVERY}`,
  `${HERE}(?:the|your|an?) ${WORK}(?:[.:!]$|(?: (?:of|for) ${NUMBERED})|.* (?:you|as) (?:asked|requested|wanted)|,? (?:revised|rewritten))`,
  `(?:${ASSENT} *)?I(?:['’]ve| have|['’]ll) (?:revised?|rewritten|rewrite|reworked|drafted) .*${CRAFT}`,
  `(?:revised|rewritten) ${WORK}:$`,
);
const OFFERS = toPattern(
  `(?:please |just )?let me know (?:if|whether) (?:you|there).*(?:${CRAFT}|\\b${EDIT}|me to continue|anything else)`,
  `(?:please |just )?let me know (?:what you think|your thoughts)(?:[.!]$|.*${CRAFT})`,
  `(?:would you like|do you want|want) me to (?:(?:continue|go on|proceed)(?:\\?|.*${CRAFT})|${EDIT}|.*\\b${WORK}\\b)`,
  `(?:would you like|do you want) (?:any|some|another|further|more) .*${CRAFT}`,
  `(?:shall|should) I (?:(?:continue|go on|move on|proceed|write|start) .*\\b${WORK}\\b|${EDIT} .*${CRAFT})`,
  `feel free to (?:ask|request|suggest|let me know|share).*${CRAFT}`,
  `if you(?:['’]d| would)? (?:like|want).*\\bI can (?:also )?${EDIT}`,
  `(?:I['’](?:m|d be) )?happy to (?:${EDIT}|make .*${CRAFT})`,
  `I hope (?:this|that) (?:helps[.!]$|${WORK}\\b|(?:is|captures) what you)`,
);
const REMARKS = toPattern(
  `${ASSENT}$`,
  `I(?:['’]ve| have)? (?:also )?(?:\\w+ed|kept|cut|made|left|rewrote|rewritten) .*${CRAFT}`,
  "I hope (?:this|that|it) (?:helps|works)",
  "enjoy[.!]$",
);
const INLINE_LABEL = new RegExp(`^[*_]*${HERE}(?:${DELIVERY}|(?:the|your) (?:chapter|draft)):[*_]* +`, "i");

const unwrap = (line: string): string => line.replace(/^[*_([]+|[*_)\]]+$/g, "");

function consistsOf(line: string, decisive: RegExp): boolean {
  const sentences = unwrap(line).split(/(?<=[.!?]) +/);
  const isAside = (sentence: string): boolean => [PRESENTS, OFFERS, REMARKS].some((pattern) => pattern.test(sentence));
  return sentences.some((sentence) => decisive.test(sentence)) && sentences.every(isAside);
}

/** "Here is the chapter: " with the story after it on the same line. */
export const findInlineLabel = (line: string): string | undefined => line.match(INLINE_LABEL)?.[0];

export function isPreface(line: string): boolean {
  const label = findInlineLabel(line);
  // What follows a chapter's number is its title. What follows another label may be the story.
  return consistsOf(line, PRESENTS) && !(label && /[.!?"”]$/.test(line) && !/\d:[*_]* +$/.test(label));
}

export const isOffer = (line: string): boolean => consistsOf(line, OFFERS);

export const isAssent = (line: string): boolean => new RegExp(`^${ASSENT}$`, "i").test(unwrap(line));
