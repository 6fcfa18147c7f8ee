import type { Certainty } from "./names.ts";
import { isExpression, isRandom, isSlug, looksSecret, mayBeSecret } from "./values.ts";

export interface Assignment {
  name: string;
  /** The line before the name. */
  lead: string;
  join: Partial<Record<"field" | "operator" | "element" | "argument" | "verb" | "space", string>>;
  value: string;
  isQuoted: boolean;
  /** The first characters after the value. */
  rest: string;
}

/** Whether the value can only be data, as in a shell or a settings file; could be code; or could be a sentence's. */
type Setting = "environment" | "data" | "code" | "prose";

/** A variable or a type is named after what it holds, and a password seldom is. */
const IDENTIFIER =
  /(?:^|_)(?:pass|pw|secret|token|key)[a-z]*(?:_|$)|^[a-z]+[A-Z][a-z]|(?:Str|String|Type|Field)$|^[A-Z_]+$|^(?:self|this)\b/;

/** What a sentence says of a password, where it does not say the password. */
const DESCRIPTION = /(?:ed|ing|ble|ly|ful|al|ive|[ae]nt|[ao]ry|ous|less|ect|ure|ic|[ae]te|ere|en|own|text|set|ion)$/;

function findSetting({ name, lead, join, value, isQuoted, rest }: Assignment): Setting | undefined {
  const isVariable = /^[A-Z][A-Z\d_]+$/.test(name);
  const endsLine = /^[ \t]*(?:$|[\r\n#]|\\[nr])/.test(rest);
  if (join.element) return lead.endsWith("<") && rest.startsWith("</") ? "data" : undefined;
  if (join.argument) return /\(["']$/.test(lead) && rest[1] === ")" && !/^[A-Z_]+$/.test(value) ? "code" : undefined;
  if (join.field) return isVariable ? "environment" : "data";
  // Alone, "pass" is a verb or a test's result.
  if (/(?:^|-)pass$/i.test(name) && !name.startsWith("-") && (join.space || join.verb)) return undefined;
  if (name === "PASS" && lead.endsWith("--- ")) return undefined;
  if (join.verb)
    return !/(?<!set) to:? $/.test(join.verb) || /set|change|update|rotate/i.test(lead) ? "prose" : undefined;
  if (join.space) {
    if (/\b(?:ENV|setx?|setenv)(?: -\w+)? $/.test(lead) && /[_.]/.test(name)) return "data";
    // Prose about an option goes on with a word.
    if (name.startsWith("-")) return isQuoted || /^ -/.test(rest) || (endsLine && /\s-/.test(lead)) ? "data" : "code";
    return /^[ \t]*$/.test(lead) && endsLine && /^[a-z_]+$/.test(name) ? "code" : "prose";
  }
  const isTight = join.operator === "=" || join.operator === ":-";
  if (isQuoted) return isVariable && isTight ? "environment" : "data";
  if (isVariable && isTight) return /^[([{]|\(/.test(value) && isExpression(value) ? "code" : "environment";
  if (isExpression(value)) return "code";
  if (isTight && (/[?&;]$/.test(lead) || name.startsWith("-"))) return "data";
  if (IDENTIFIER.test(value)) return "code";
  if (isTight && !/^(?:\)|,(?!\w))/.test(rest)) return "data";
  if (!/^[\s>+-]*$/.test(lead) || !endsLine || /^(?:self|this)\./.test(name)) return "code";
  return "data";
}

/** A label or a message, which forms and translations keep under the same names. */
const isSentence = (value: string): boolean =>
  /\s/.test(value) && /^\s|^\p{Lu}\p{Ll}* |[.:?\s]$|pass|token|key|secret|required/u.test(value);

const letters = (text: string): string => text.replace(/[^a-z\d]/gi, "").toLowerCase();

/** After a name that is surely a secret's, in code or in a sentence. */
function isStated({ value, isQuoted, join, rest }: Assignment): boolean {
  if (join.space) return looksSecret(value) && !isSlug(value);
  if (looksSecret(value) || /^[a-z]{3,}(?:-[a-z]{3,}){3,}$/.test(value)) return true;
  if (!join.verb) return false;
  if (isQuoted) return !/_|\.[a-z]|^-|\(/.test(value);
  return /^(?:\d{6,}|[a-z]{8,})$/.test(value) && !DESCRIPTION.test(value) && /^(?:$|[.\r\n])/.test(rest);
}

/** After a name such as `token`, which other things have too. */
function isToken({ value, join }: Assignment, setting: Setting): boolean {
  if (!/^[\w.~+/=:%|@!#$-]+$/.test(value) || isSlug(value)) return false;
  if (setting === "data") return looksSecret(value) || /^[a-z]{16,}$/.test(value);
  const isCommit = join.space && /^[\da-f]{40}$/.test(value) && setting === "prose";
  return value.length >= (join.space && setting === "prose" ? 20 : 12) && looksSecret(value) && !isCommit;
}

/** The less sure the name and the more the setting allows, the more the value itself must look like a secret. */
export function assignsSecret(assignment: Assignment, certainty: Certainty): boolean {
  const { name, value, join } = assignment;
  const setting = findSetting(assignment);
  if (!setting || !mayBeSecret(value) || isSentence(value) || letters(value) === letters(name)) return false;
  switch (certainty) {
    case "sure":
      return setting === "environment" || setting === "data" || isStated(assignment);
    case "likely":
      if (setting === "environment") return value.length >= 6 && !/^[\d.,_]+$/.test(value);
      return /(?:pass|pwd?)$/i.test(name) ? looksSecret(value) : isToken(assignment, setting);
    case "possible":
      return !join.space && value.length >= 16 && isRandom(value) && isToken(assignment, setting);
  }
}
