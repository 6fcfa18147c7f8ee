import { MONTHS } from "./traits.ts";

const DAY_MINUTES = 24 * 60;
const MAX_PERIODS = 8;

/** In minutes since 1970; `to` is not in it. */
export interface Period {
  from: number;
  to: number;
}

/** A day, a month or a year. Without a year it comes round in every one. */
export interface NamedDate {
  year?: number | undefined;
  /** From 0. */
  month?: number | undefined;
  day?: number | undefined;
  /** Where it is more than one day. */
  days?: number;
}

const DAY = String.raw`(\d{1,2})(?:st|nd|rd|th)?\b`;
const YEAR = String.raw`((?:19|20)\d\d)`;
const MONTH = `(${MONTHS.map((month) => `${month.slice(0, 3)}(?:${month.slice(3)})?`).join("|")}|sept)`;
const DATE = new RegExp(
  String.raw`\b(?:(?:${DAY} (?:of )?)?${MONTH}\b(?: ${DAY})?(?:,? ?${YEAR})?|(?<![-./#])${YEAR}(?:[-/年](0?[1-9]|1[0-2])(?:[-/月](\d{1,2}))?)?(?![-./]?\d))`,
  "gi",
);
/** Alone and in lower case these are other words. */
const DOUBTFUL_MONTH = /^(?:may|march|\w{3})$/;

const parseNumber = (digits: string | undefined): number | undefined => (digits ? Number(digits) : undefined);

function relativeDates(text: string, now: Date): NamedDate[] {
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const monday = day - ((now.getUTCDay() + 6) % 7);
  const dates: Record<string, NamedDate> = {
    yesterday: { year, month, day: day - 1 },
    "last week": { year, month, day: monday - 7, days: 7 },
    "last month": { year, month: month - 1 },
    "last year": { year: year - 1 },
  };
  return (text.toLowerCase().match(/\b(?:yesterday|last (?:week|month|year))\b/g) ?? []).flatMap(
    (words) => dates[words] ?? [],
  );
}

export function datesIn(text: string, now: Date): NamedDate[] {
  const written = [...text.matchAll(DATE)].flatMap((match): NamedDate[] => {
    const [whole, dayBefore, name, dayAfter, yearAfter, year, month, day] = match;
    // Any number may look like a year.
    const isYear =
      /\b(?:in|of|during|from) $/i.test(text.slice(Math.max(0, match.index - 8), match.index)) ||
      text[match.index + 4] === "年";
    if (!name && !month && !isYear) return [];
    if (!name)
      return [{ year: parseNumber(year), month: month ? Number(month) - 1 : undefined, day: parseNumber(day) }];
    if (DOUBTFUL_MONTH.test(whole) && (whole === whole.toLowerCase() || match.index === 0)) return [];
    const index = MONTHS.findIndex((known) => known.startsWith(name.toLowerCase()));
    return [{ year: parseNumber(yearAfter), month: index, day: parseNumber(dayBefore ?? dayAfter) }];
  });
  return [...written, ...relativeDates(text, now)].slice(0, MAX_PERIODS);
}

/** The period that a date stands for, for someone who spoke at this minute. */
export function resolvePeriod({ year, month, day, days = 1 }: NamedDate, minute: number): Period {
  const meant = year ?? new Date(minute * 60_000).getUTCFullYear();
  const from = Date.UTC(meant, month ?? 0, day ?? 1) / 60_000;
  return { from, to: day === undefined ? Date.UTC(meant, (month ?? 11) + 1) / 60_000 : from + days * DAY_MINUTES };
}

/** 1 within a period. People tell of a day for a few days after it, and plan it the day before. */
export function nearness({ from, to }: Period, minute: number): number {
  const fading = Math.max((from - minute) / DAY_MINUTES, (minute - to) / (3 * DAY_MINUTES), 0);
  return fading > 3 ? 0 : Math.exp(-fading);
}
