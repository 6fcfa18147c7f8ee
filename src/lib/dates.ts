export const DAY_MS = 24 * 60 * 60 * 1000;

const ISO_DATE =
  /^(\d{4})[-/.](\d{1,2})[-/.](\d{1,2})(?:[T ](\d{2}:\d{2}(?::\d{2}(?:\.\d+)?)?) ?(Z|[+-]\d{2}:?\d{2})?)?/i;
const NAMED_MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\b\d{4}\b/i;
const YEAR_LAST = /^(\d{1,2})[-/.](\d{1,2})[-/.](\d{4})\b/;

function toIso(text: string): string | undefined {
  const date = new Date(text);
  const year = date.getUTCFullYear();
  return year >= 0 && year <= 9999 ? date.toISOString() : undefined;
}

/**
 * A date as people write it, as an ISO time; one without a zone is read as UTC, so that every machine agrees.
 * Undefined if it is no date, or could be two: 01/02/2024.
 */
export function readDate(written: string): string | undefined {
  const text = written.trim();
  const iso = text.match(ISO_DATE);
  if (iso) {
    const [, year, month = "", day = "", time = "00:00", zone = "Z"] = iso;
    const date = `${year}-${month.padStart(2, "0")}-${day.padStart(2, "0")}`;
    // Date would roll 30 February over into March.
    return toIso(date)?.startsWith(date) ? toIso(`${date}T${time}${zone.toUpperCase()}`) : undefined;
  }
  const [, first, second, year] = text.match(YEAR_LAST) ?? [];
  if (year) {
    if (Number(first) > 12 || Number(first) === Number(second)) return readDate(`${year}-${second}-${first}`);
    return Number(second) > 12 ? readDate(`${year}-${first}-${second}`) : undefined;
  }
  if (!NAMED_MONTH.test(text)) return undefined;
  const plain = text.replace(/(?<=\d)(?:st|nd|rd|th)\b(?: of)?/i, "");
  return toIso(`${plain} UTC`) ?? toIso(plain);
}
