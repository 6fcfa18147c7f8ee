import { strict } from "chrono-node/en";
import { readIsoDate } from "./dates.ts";

const MAX_CHARS = 200;
const CLOCK = /(?<![\d+:-])\d{1,2}:\d\d/;
const NAMED_ZONE = /^\W*\p{Lu}\p{Ll}+\/\p{Lu}/u;

/** Forms that chrono does not know, each with how to put it so that it does. */
const REWRITES: [RegExp, string][] = [
  [/(\d{4}) ?[年년] ?(\d{1,2}) ?[月월] ?(\d{1,2}) ?[日号일]/, "$1-$2-$3 "],
  [/(\d{1,2}) ?[時时点시] ?(\d\d) ?[分분](?: ?(\d\d) ?[秒초])?/, "$1:$2:$3"],
  [/(?:下午|晚上|午後|오후) ?([\d:]+)/, "$1 PM"],
  [/(?:上午|午前|오전) ?([\d:]+)/, "$1 AM"],
  [/^(\d{4})(\d\d)(\d\d)[T_ -]?(\d\d)(\d\d)(\d\d)?(?!\d)/i, "$1-$2-$3 $4:$5:$6"],
  [/(?<=\d\d:\d\d):(?!\d)/, ""],
  [/^(\d{4})(\d\d)(\d\d)(?!\d)/, "$1-$2-$3"],
  [/^(\d{4})[/.] ?(\d{1,2})[/.] ?(\d{1,2})\b/, "$1-$2-$3"],
  // As git and Unix print it, with the year after the time.
  [/^(?:\p{L}{3} )?(\p{L}{3} \d{1,2}) ([\d:]{5,8})( \p{Lu}{3,4})? (\d{4})/u, "$1 $4 $2$3"],
  [/^(\p{L}{3,9})\.?,? (\d{4})$/u, "1 $1 $2"],
];

/** With the year first. 01/02/2024 could be two days, and so is none. */
function reorderYearLast(text: string): string {
  return text.replace(/\b(\d{1,2})[-/.](\d{1,2})[-/.](\d{4}|\d\d)\b/, (_, first, second, year) => {
    const [a, b] = [Number(first), Number(second)];
    if (year.length < 4 || (a <= 12 && b <= 12 && a !== b)) return "";
    return a > 12 ? `${year}-${b}-${a}` : `${year}-${a}-${b}`;
  });
}

/** A date as people write it, as an ISO time in UTC. Undefined if it is none, or could be two. */
export function readDate(written: string): string | undefined {
  const iso = readIsoDate(written);
  if (iso || written.length > MAX_CHARS) return iso;
  const plain = written.normalize("NFKC").trim().replace(/\s+/g, " ");
  const text = reorderYearLast(REWRITES.reduce((text, [form, usual]) => text.replace(form, usual), plain));
  const [found] = strict.parse(text, { instant: new Date(0), timezone: 0 });
  if (!found?.start.isCertain("year") || !found.start.isCertain("day") || !/\d{4}/.test(found.text)) return undefined;
  // chrono passes over what it cannot read, such as the "30" of "30 February 2026" the hour 25 or Europe/Berlin.
  const [before, after] = [text.slice(0, found.index), text.slice(found.index + found.text.length)];
  if (/\d/.test(before) || (found.start.isCertain("hour") && NAMED_ZONE.test(after))) return undefined;
  if (found.start.isCertain("hour")) return readIsoDate(found.start.date().toISOString());
  return CLOCK.test(after.slice(0, 10)) ? undefined : readIsoDate(found.start.date().toISOString().slice(0, 10));
}
