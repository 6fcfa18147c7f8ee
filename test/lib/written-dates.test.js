import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTime } from "../../src/features/threads/importers/imported.ts";

test.each([
  ["2026-02-17 03:04 PM", "2026-02-17T15:04"],
  ["2026-02-17 12:04 am", "2026-02-17T00:04"],
  ["2026/2/17 3:04:00\u202fPM", "2026-02-17T15:04"],
  ["02/17/2026, 03:04 PM", "2026-02-17T15:04"],
  ["17.02.2026 15:04", "2026-02-17T15:04"],
  ["February 17th, 2026 at 3:04 PM EST", "2026-02-17T20:04"],
  ["Tue, 17 Feb 2026 15:04:00 +0100", "2026-02-17T14:04"],
  ["Tue Feb 17 15:04:00 2026 +0100", "2026-02-17T14:04"],
  ["2026-02-17 15:04:00 UTC", "2026-02-17T15:04"],
  ["2026-02-17 (revised in May)", "2026-02-17T00:00"],
  ["20260217", "2026-02-17T00:00"],
  [20260217, "2026-02-17T00:00"],
  ["20260217T150400Z", "2026-02-17T15:04"],
  ["202602171504", "2026-02-17T15:04"],
  ["2026年2月17日", "2026-02-17T00:00"],
  ["２０２６年２月１７日 下午3:04", "2026-02-17T15:04"],
  ["2026年2月17日 15時04分00秒", "2026-02-17T15:04"],
  ["March 2024", "2024-03-01T00:00"],
  [1771340640, "2026-02-17T15:04"],
  ["1771340640000", "2026-02-17T15:04"],
])("%j is %s", (written, time) => {
  expect(parseTime(written)).toBe(`${time}:00.000Z`);
});

test.each([
  "2026-02-30",
  "30 February 2026",
  "February 30, 2026",
  "20260230",
  "2026年2月30日",
  "01/02/2026",
  "17/02/26",
  "2026-02-17 25:00",
  "2026-02-17 15:04 Europe/Berlin",
  "03:04 PM",
  "17 February",
  12,
])("%j is no clear time", (written) => {
  expect(parseTime(written)).toBeUndefined();
});

test("a time reads back from the forms in which programs print it", () => {
  const minutes = fc.integer({ min: 2e7, max: 4e7 }).map((count) => new Date(count * 60_000));
  const options = { timeZone: "UTC", dateStyle: "long", timeStyle: "short" };
  const property = fc.property(minutes, (date) => {
    const forms = [date.toUTCString(), ...["en-US", "en-GB", "ja"].map((tag) => date.toLocaleString(tag, options))];
    for (const form of forms) expect(parseTime(form), form).toBe(date.toISOString());
  });
  fc.assert(property, { seed: 18, numRuns: 100 });
});
