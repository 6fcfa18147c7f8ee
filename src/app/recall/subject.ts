import { type Query, readQuery } from "../../search/query.ts";
import { listQueryTerms } from "../../search/terms.ts";

/** A longer prompt is mostly something pasted, or a list of details. */
const WHOLE_PROMPT_CHARS = 600;
const END_CHARS = 300;
const MAX_TERMS = 32;
/** A blank line or a code fence. */
const BREAK = /\n\s*\n|```/;

/**
 * How people steer an agent, whatever the work is. Notes seldom use these words, so by their rarity alone they would
 * seem to name a subject.
 */
const STEERING = `ok okay yes yeah yep nope sure please thanks thank hi hello hey sorry great good nice cool fine perfect
  right lgtm sounds looks seems continue proceed go ahead carry keep going try let lets want need like think know tell
  explain show help give take look see make get got put now next first still already maybe actually really well
  something anything everything thing things stuff way bit done one much many`;
let steeringTerms: Set<string> | undefined;

/** People say what they want before what they paste, or after it. */
function takeOwnWords(prompt: string): string {
  const text = prompt.trim();
  if (text.length <= WHOLE_PROMPT_CHARS) return text;
  const [start, end] = [text.slice(0, END_CHARS), text.slice(-END_CHARS)];
  const opening = start.slice(0, (BREAK.exec(start) ?? /\n|$/.exec(start))?.index);
  const paragraphs = end.split(BREAK);
  const closing = paragraphs.length > 1 ? paragraphs.at(-1) : end.match(/\n.*[?？]$/)?.[0];
  return `${opening}\n${closing ?? ""}`;
}

/** What a prompt is about. It is not widened: nobody has asked, so a guess is not worth the risk. */
export function readSubject(prompt: string, files: string[]): Query {
  steeringTerms ??= new Set(listQueryTerms(STEERING));
  const query = readQuery(takeOwnWords(prompt), { files });
  const terms = query.terms.filter((term) => !steeringTerms?.has(term)).slice(0, MAX_TERMS);
  return { ...query, terms, dates: [], isWidened: false };
}
