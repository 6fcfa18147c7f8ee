export const DAY_MS = 24 * 60 * 60 * 1000;

const ISO_DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?$/i;

/** An ISO 8601 date or time, in UTC. One without a zone is read as UTC, so that every machine agrees. */
export function readIsoDate(written: string): string | undefined {
  const [, day, time = "00:00", zone = "Z"] = written.trim().match(ISO_DATE) ?? [];
  // Date would roll 30 February over into March.
  if (!day || !new Date(day).toJSON()?.startsWith(day)) return undefined;
  const moment: string | null = new Date(`${day}T${time}${zone.toUpperCase()}`).toJSON();
  return moment && /^\d{4}-/.test(moment) ? moment : undefined;
}
