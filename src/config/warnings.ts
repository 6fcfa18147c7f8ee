import { isTypo, nearest } from "../lib/text/nearest.ts";
import type { Dotenv, DotenvLine } from "./dotenv.ts";
import { isFolderVariable, isVariable, VARIABLES } from "./names.ts";
import { expandHome } from "./variables.ts";

const OWN_PREFIX = /^(?:THROUGHLINE|STORYWRIGHT|THREADFORGE|STORY_TELLER)_/;

/** A file may hold other programs' settings too, so only a name that looks like one of ours is questioned. */
function questionName(name: string): string | undefined {
  const meant = VARIABLES.find((known) => isTypo(name, known));
  if (!meant && !OWN_PREFIX.test(name)) return undefined;
  return `${name} is no setting, and is ignored. Did you mean ${meant ?? nearest(name, VARIABLES, 1)[0]}?`;
}

/** No value is quoted, since it may be a key. */
function questionLine({ name, text, value, number }: DotenvLine, { lines }: Dotenv): string | undefined {
  if (name === undefined) {
    const named = VARIABLES.find((known) => text.toUpperCase().split(/\W+/, 3).includes(known));
    return named && `${named} is not set by it. Write ${named}=value.`;
  }
  if (!isVariable(name)) return questionName(name);
  const later = lines.findLast((line) => line.name === name);
  if (later && later.number > number && later.value !== value && value !== "")
    return `${name} is set again on line ${later.number}, which counts instead.`;
  if (value !== "" && text.includes(`=${value}#`))
    return `${name} ends at its #, which starts a comment. If the # belongs to it, put the value in quotes.`;
  if (/^\$\{\w+\}|^\$[A-Z_]+$/.test(isFolderVariable(name) ? expandHome(value) : value))
    return `${name} names another variable, which is not expanded. Write the value itself.`;
  return undefined;
}

/** What a settings file says that probably is not meant. */
export function findWarnings(dotenv: Dotenv | undefined): string[] {
  return (
    dotenv?.lines.flatMap((line) => {
      const warning = questionLine(line, dotenv);
      return warning ? `Line ${line.number} of ${dotenv.path}: ${warning}` : [];
    }) ?? []
  );
}
