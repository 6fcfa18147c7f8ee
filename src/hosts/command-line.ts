import type { Launch } from "./host.ts";

export const quoteForPosix = (word: string): string =>
  /^[\w./:=,@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

export const formatForPosix = ({ command, args }: Launch): string => [command, ...args].map(quoteForPosix).join(" ");

/** PowerShell or bash would act on these between double quotes. */
const EXPANDED = /[$`"“”„]/;

/** Quotes only the parts of a path that need it, as in `C:/"Program Files"/nodejs`. */
const quoteParts = (path: string): string =>
  path.replace(/[$`"“”„]+|[^/$`"“”„]+/g, (part) =>
    /^[\w.:-]+$/.test(part) ? part : EXPANDED.test(part) ? `'${part}'` : `"${part}"`,
  );

/**
 * One line that PowerShell and Git's bash both read, since a host may choose either. PowerShell takes a line that opens
 * with a quote for a string, and its remedy, `&`, is an error in bash. So the program's path opens bare.
 */
export function formatForWindows({ command, args }: Launch): string {
  const [program = "", ...words] = [command, ...args].map((word) => word.replaceAll("\\", "/"));
  const quote = (word: string): string =>
    /^[\w-]+$/.test(word) ? word : EXPANDED.test(word) ? quoteParts(word) : `"${word}"`;
  return [quoteParts(program), ...words.map(quote)].join(" ");
}
