import { DAY_MS } from "../lib/dates.ts";
import { readDate } from "../lib/written-dates.ts";

const MINUTE_MS = 60_000;
/** "m" is no unit: it could be either of two. */
const UNITS: [RegExp, number][] = [
  [/^min(?:ute)?s?$/, MINUTE_MS],
  [/^(?:h|hrs?|hours?)$/, 60 * MINUTE_MS],
  [/^(?:d|days?)$/, DAY_MS],
  [/^(?:w|weeks?)$/, 7 * DAY_MS],
  [/^(?:mo|months?)$/, 30.44 * DAY_MS],
  [/^(?:y|years?)$/, 365.25 * DAY_MS],
];
const AGO = /^(?:(?:the )?(?:last|past) )?(\d{1,4}|an? |one )\s*([a-z]+)(?: ago)?$/;

/** When a named day, week, month or year began. */
function readCalendarWords(text: string, now: Date): number | undefined {
  const [year, month, day] = [now.getUTCFullYear(), now.getUTCMonth(), now.getUTCDate()];
  const monday = day - ((now.getUTCDay() + 6) % 7);
  return new Map([
    ["now", now.getTime()],
    ["today", Date.UTC(year, month, day)],
    ["yesterday", Date.UTC(year, month, day - 1)],
    ["tomorrow", Date.UTC(year, month, day + 1)],
    ["this week", Date.UTC(year, month, monday)],
    ["last week", Date.UTC(year, month, monday - 7)],
    ["this month", Date.UTC(year, month)],
    ["last month", Date.UTC(year, month - 1)],
    ["this year", Date.UTC(year)],
    ["last year", Date.UTC(year - 1)],
  ]).get(text);
}

function readAgo(text: string, now: Date): number | undefined {
  const [, count = "", unit = ""] = text.match(AGO) ?? [];
  const length = UNITS.find(([names]) => names.test(unit))?.[1];
  return length && Math.max(0, now.getTime() - (/\d/.test(count) ? Number(count) : 1) * length);
}

/** The start of a period that someone names, such as "2025-03", "last week" or "3 days ago", as an ISO time in UTC. */
export function readMoment(written: string, now: Date): string | undefined {
  const text = written.trim().toLowerCase().replace(/\s+/g, " ");
  const relative = readCalendarWords(text, now) ?? readAgo(text, now);
  if (relative !== undefined) return new Date(relative).toISOString();
  const [, year, month = "1"] = text.match(/^(\d{4})(?:[-/.](\d{1,2}))?$/) ?? [];
  return readDate(year ? `${year}-${month}-1` : written);
}
