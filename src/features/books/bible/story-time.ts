import { DAY_MS } from "../../../lib/dates.ts";
import { InputError } from "../../../lib/errors.ts";
import { readDate } from "../../../lib/written-dates.ts";
import { isNone } from "../../../tool/arguments.ts";

const DAY_NUMBER = /^(day ?)?([-−+]?\d{1,3}(?:,\d{3})+|[-−+]?\d{1,7})(?=$|[,:;(—–]| )/i;
const ISO_DATE = /^(\d{4})-(\d\d)(?:-(\d\d))?(?![\d-])/;
const WRITTEN_DATE = /^[^(;:—–]*?\b\d{4}\b(?:年\d+月\d+日)?/;
const YEAR = /^(\d{4})(?=$|[,:;(—–]| [-–—(])/;
const ERA_DATE =
  /^(?:(?:(\d\d?) )?(\p{L}{3,}) )??(?:A\.?D\.? (\d{1,4})|(\d{1,4}) ?(B\.?C\.?(?:E\.?)?|A\.?D\.?|C\.?E\.?))(?!\w)/iu;
const CLOCK =
  /^(?:,? (?:at )?|T)(?:(noon|midnight)|(\d\d?)(?::(\d\d))? ?([ap])\.?m\b\.?|(\d\d?):(\d\d)(?::\d\d)?Z?)(?!\w)/i;

export interface StoryTime {
  /** Dates and days' numbers cannot be compared with each other. */
  scale: "day" | "date";
  /** In days, with the time of day as a fraction. */
  value: number;
  label: string | undefined;
}

type Day = [scale: StoryTime["scale"], value: number, length: number];

function toDate(year: number, month: number, day: number, length: number): Day | undefined {
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  return date.getUTCDate() === day && date.getUTCMonth() === month
    ? ["date", date.getTime() / DAY_MS, length]
    : undefined;
}

function readDay(text: string): Day | undefined {
  const [iso, year, month, day = "1"] = text.match(ISO_DATE) ?? text.match(YEAR) ?? [];
  if (iso) return toDate(Number(year), Number(month ?? 1) - 1, Number(day), iso.length);
  const [dated, dayOfMonth = "1", monthName = "January", yearAfter, yearBefore, era = ""] = text.match(ERA_DATE) ?? [];
  if (dated) {
    const count = Number(yearAfter ?? yearBefore);
    const inMonth = new Date(readDate(`1 ${monthName} 2000`) ?? Number.NaN).getUTCMonth();
    // There is no year 0.
    return count > 0
      ? toDate(/^b/i.test(era) ? 1 - count : count, inMonth, Number(dayOfMonth), dated.length)
      : undefined;
  }
  const [written = ""] = /^day/i.test(text) ? [] : (text.match(WRITTEN_DATE) ?? []);
  if (/\D/.test(written.replace(/^[-−+]/, ""))) {
    const date = readDate(written);
    return date ? ["date", Date.parse(date) / DAY_MS, written.length] : undefined;
  }
  const [whole, isLabelled, number = ""] = text.match(DAY_NUMBER) ?? [];
  // "15 October", "3 weeks later" and "9:30" are no days' numbers.
  if (!whole || (!isLabelled && /^(?: \p{L}|:\d)/u.test(text.slice(whole.length)))) return undefined;
  return ["day", Number(number.replace("−", "-").replaceAll(",", "")), whole.length];
}

/** The time of day that a text opens with, in minutes, and its length. Undefined for one that no day has. */
function readClock(text: string): [minutes: number, length: number] | undefined {
  const [whole, word, halfHours, halfMinutes, half, hours = halfHours, minutes = halfMinutes ?? "0"] =
    text.match(CLOCK) ?? [];
  if (!whole) return [0, 0];
  // Midnight ends its day.
  if (word) return [/noon/i.test(word) ? 12 * 60 : 24 * 60 - 1, whole.length];
  if (Number(hours) > (half ? 12 : 23) || Number(minutes) > 59) return undefined;
  const hour = half ? (Number(hours) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hours);
  return [hour * 60 + Number(minutes), whole.length];
}

/** A date or a day's number, perhaps a time of day, and then any label: "1811-10-15", "day 12, 9pm, the ball". */
export function parseStoryTime(typed: string): StoryTime | undefined {
  const text = typed.trim();
  const [scale, day = 0, dayLength = 0] = readDay(text) ?? [];
  const [minutes, clockLength = 0] = readClock(text.slice(dayLength)) ?? [];
  if (!scale || minutes === undefined) return undefined;
  const label = text.slice(dayLength + clockLength).replace(/^[\s,:;(—–-]+|\)$/g, "");
  return { scale, value: day + minutes / (24 * 60), label: label || undefined };
}

/** The time as it is stored: as it was typed, or undefined for "none". */
export function checkTime(typed: string): string | undefined {
  if (isNone(typed)) return undefined;
  if (parseStoryTime(typed)) return typed;
  throw new InputError(`The time "${typed}" is neither a date nor a day's number.`, {
    next: 'Write it as "1811-10-15" or "day 12", with any label after a comma.',
  });
}
