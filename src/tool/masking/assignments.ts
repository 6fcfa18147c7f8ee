import { assignsSecret } from "./assigned-secret.ts";
import { classifyName, SECRET_WORD } from "./names.ts";
import type { Credential } from "./shapes.ts";

const GAP = String.raw`[ \t]{0,40}`;
const QUOTE = String.raw`\\?["'\x60]`;
const QUALIFIER = String.raw`(?:[_-]?(?:prod|production|staging|dev|test|live|old|new|base|value|data|confirmation|\d{1,2}))?`;

/** The ways in which a name is joined to its value. */
const JOINS = [
  // Kubernetes, Postman and .NET give the name and the value a field each.
  String.raw`(?<field>(?:${QUOTE})?,?\s{1,40}(?:${QUOTE})?value(?:${QUOTE})?[:=]${GAP})`,
  String.raw`(?<operator>(?:${QUOTE}\]?|\*\*)?(?:: ?[&\w]{1,12}(?= =))?${GAP}(?::=|=>|\?=|:-|=(?!=|~ )|:(?!:)|：|是)(?:\*\*(?= ))?${GAP})`,
  "(?<element>>)",
  `(?<argument>["'], ?(?=["']))`,
  String.raw`(?<verb>(?:${QUOTE})?(?: (?:for|of|on|to)(?: [\w.@-]{1,40}){1,3}?)?(?: (?:is|was|to)|'s)(?: now| still| just| set to)?:? )`,
  String.raw`(?<space>[ \t]{1,4}|\((?=["']))`,
];
const NAME_END = new RegExp(`(${SECRET_WORD})${QUALIFIER}(?:${JOINS.join("|")})`, "gi");
const NAME_START =
  /(?:\b(?:api|secret|secret access|access|private|licen[cs]e|account|client|encryption|master) |[\w.-]*)$/i;
const QUOTED = /(?:[bru@]?(["'`])((?:(?!\1)[^\\\n]|\\.){0,4000})\1|\\"([^"\n]{0,4000}?)\\")/y;
const VALUE_END =
  /[\s"'`\u3000-\u303f\uff00-\uffef]|\\[nr"]|<\/|\)?\]\(|&&|[;&,][\w.-]{1,30}=|;[a-z]{1,15} [a-z]{1,15}=|$/gi;

/** How far a name, and what leads up to it, is followed back. */
const LEAD_CHARS = 64;

function readValue(text: string, from: number): { start: number; end: number; isQuoted: boolean } {
  QUOTED.lastIndex = from;
  const quoted = QUOTED.exec(text);
  if (quoted) {
    const end = QUOTED.lastIndex - (quoted[1] ? 1 : 2);
    return { start: end - (quoted[2] ?? quoted[3] ?? "").length, end, isQuoted: true };
  }
  VALUE_END.lastIndex = from;
  const end = VALUE_END.exec(text)?.index ?? from;
  const punctuation = text.slice(Math.max(from, end - 4), end).match(/(?<!\.)(?:\.(?!\.)|[,;:?)\]}])*$/)?.[0] ?? "";
  return { start: from, end: end - punctuation.length, isQuoted: false };
}

/** Finds the values that are given to a secret's name, in settings, code, options, addresses and sentences. */
export function findAssignments(text: string): Credential[] {
  const found: Credential[] = [];
  NAME_END.lastIndex = 0;
  for (let match = NAME_END.exec(text); match; match = NAME_END.exec(text)) {
    const before = text.slice(Math.max(0, match.index - LEAD_CHARS), match.index).replace(/^[\s\S]*(?:\n|\\n)/, "");
    const prefix = before.match(NAME_START)?.[0] ?? "";
    const name = prefix + match[1];
    const lead = before.slice(0, before.length - prefix.length);
    const isVendors = name === "key" && /(?:[?&]|\b(?:my|our|the) )$/i.test(lead);
    const named = classifyName(name) ?? (isVendors ? { kind: "key", certainty: "possible" } : undefined);
    if (!named) continue;
    const { start, end, isQuoted } = readValue(text, NAME_END.lastIndex);
    const [value, rest] = [text.slice(start, end), text.slice(end, end + 8)];
    const assignment = { name, lead, join: match.groups ?? {}, value, isQuoted, rest };
    const isFound = assignsSecret(assignment, named.certainty);
    if (isFound) found.push({ start, end, kind: named.kind });
    // A short value may hold another assignment. Reading a long one again for each would take quadratic time.
    if (isFound || (!isQuoted && value.length > LEAD_CHARS)) NAME_END.lastIndex = end;
  }
  return found;
}
