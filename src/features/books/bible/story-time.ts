import { DAY_MS } from "../../../lib/dates.ts";
import { InputError } from "../../../lib/errors.ts";
import { readDate } from "../../../lib/written-dates.ts";
import { isNone } from "../../../tool/arguments.ts";

const DAY_NUMBER = /^(?:day ?)?([-−+]?\d{1,7})(?:,? (\d\d?):(\d\d))?(?=$|[,:;(—–]| [-–—(]| \D)/i;
const ISO_DATE = /^(\d{4})-(\d\d)(?:-(\d\d))?(?:,?[ T](\d\d?):(\d\d)(?::\d\dZ?)?)?(?![\d-])/;
const WRITTEN_DATE = /^[^(;:—–]*?\b\d{4}\b(?:年\d+月\d+日)?/;

export interface StoryTime {
  /** Dates and days' numbers cannot be compared with each other. */
  scale: "day" | "date";
  /** In days, with the time of day as a fraction. */
  value: number;
  label: string | undefined;
}

const toFraction = (hours = "0", minutes = "0"): number => (Number(hours) + Number(minutes) / 60) / 24;

function readTime(text: string): [scale: StoryTime["scale"], value: number, length: number] | undefined {
  const [iso, year, month, day = "01", ...clock] = text.match(ISO_DATE) ?? [];
  if (iso) {
    const date = new Date(`${year}-${month}-${day}`);
    return date.getUTCDate() === Number(day)
      ? ["date", date.getTime() / DAY_MS + toFraction(...clock), iso.length]
      : undefined;
  }
  const [written = ""] = /^day/i.test(text) ? [] : (text.match(WRITTEN_DATE) ?? []);
  if (/\D/.test(written.replace(/^[-−+]/, ""))) {
    const date = readDate(written);
    return date ? ["date", Date.parse(date) / DAY_MS, written.length] : undefined;
  }
  const [whole, number = "", ...time] = text.match(DAY_NUMBER) ?? [];
  // "15 October" lacks its year, and is not day 15.
  if (!whole || (/^\d+ \p{Lu}/u.test(text) && readDate(`${text.split(" ", 2).join(" ")} 2000`))) return undefined;
  return ["day", Number(number.replace("−", "-")) + toFraction(...time), whole.length];
}

/** A date or a day's number, and then any label: "1811-10-15", "day 12, the ball". */
export function parseStoryTime(typed: string): StoryTime | undefined {
  const text = typed.trim();
  const [scale, value = 0, length] = readTime(text) ?? [];
  return scale && { scale, value, label: text.slice(length).replace(/^[\s,:;(—–-]+|\)$/g, "") || undefined };
}

/** The time as it is stored: as it was typed, or undefined for "none". */
export function checkTime(typed: string): string | undefined {
  if (isNone(typed)) return undefined;
  if (parseStoryTime(typed)) return typed;
  throw new InputError(`The time "${typed}" is neither a date nor a day's number.`, {
    next: 'Write it as "1811-10-15" or "day 12", with any label after a comma.',
  });
}
