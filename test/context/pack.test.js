import fc from "fast-check";
import { expect, test } from "vitest";
import { pack } from "../../src/context/pack.ts";
import { packSections } from "../../src/context/sections.ts";
import { shorten } from "../../src/lib/text/tokens.ts";
import { tokens } from "../support/world.js";

test("pack keeps the longest start that fits its budget", () => {
  const sum = (costs) => costs.reduce((a, b) => a + b, 0);
  fc.assert(
    fc.property(fc.array(fc.nat(50)), fc.nat(200), (costs, budget) => {
      const { kept, omitted } = pack(costs, budget, (cost) => cost);
      expect(sum(kept)).toBeLessThanOrEqual(budget);
      expect(kept).toEqual(costs.slice(0, costs.length - omitted));
      if (omitted > 0) expect(sum(kept) + costs[kept.length]).toBeGreaterThan(budget);
    }),
    { numRuns: 500 },
  );
});

test("sections together never pass their budget, and account for every item", () => {
  const text = fc
    .tuple(fc.constantFrom("word ", "語", '"\n', "😀"), fc.nat(400))
    .map(([unit, count]) => unit.repeat(count));
  const section = fc.record({ texts: fc.array(text), share: fc.integer({ min: 1, max: 5 }), yields: fc.boolean() });
  fc.assert(
    fc.property(fc.array(section, { maxLength: 6 }), fc.nat(2000), (sections, budget) => {
      const truncatable = sections.map((part) => ({
        ...part,
        maxTextTokens: 300,
        items: part.texts.map((note) => (size) => ({ note: shorten(note, size) })),
      }));
      const packed = packSections(truncatable, budget);
      expect(tokens(packed.flatMap(({ kept }) => kept.map((item) => JSON.stringify(item))).join())).toBeLessThanOrEqual(
        budget,
      );
      expect(packed.map(({ kept, omitted }) => kept.length + omitted)).toEqual(
        sections.map(({ texts }) => texts.length),
      );
    }),
    { numRuns: 200 },
  );
});
