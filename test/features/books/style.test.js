import { expect, test } from "vitest";
import { importer } from "../../support/book.js";

const NOUNS =
  "harbour lantern meadow kettle orchard window letter candle bridge saddle garden pillow ladder basket mirror cellar".split(
    " ",
  );
/** Sentences of eight words, with no two alike. */
const plain = (from, count = 30) =>
  Array.from(
    { length: count },
    (_, at) => `It was by ${from + at} ${NOUNS[(from + at) % 16]} ${from + at} of it.`,
  ).join(" ");

async function checked(texts, more) {
  const { app, run } = await importer();
  const book = await run("a.md", texts.map((text, at) => `# Chapter ${at + 1}\n\n${text}`).join("\n\n"));
  return { ...book, app, check: (chapter) => app.call("check_style", { chapter, ...more }) };
}
const ofKind = ({ findings }, kind) => findings.filter((finding) => finding.kind === kind);

test("a report finds pet words, repeats and echoes at their places, and none in plain prose", async () => {
  const shrugs = [0, 1, 2, 3, 4, 5].map((at) => `He shrugged. ${plain(100 + 7 * at, 7)}`).join("\n\n");
  const breath = "She let out a ragged breath.";
  const { check } = await checked([
    plain(0),
    `${shrugs}\n\nThe glimmer faded. A glimmer stayed.\n\n${breath}`,
    `${plain(200)} ${breath}`,
    `${breath} ${plain(300)}`,
  ]);
  expect((await check(1)).findings).toEqual([]);
  const report = await check(2);
  expect(ofKind(report, "pet_word")).toMatchObject([
    { words: "shrugged", count: 6, chapter: 2, line: 1, quote: "He shrugged." },
  ]);
  expect(ofKind(report, "echo")).toMatchObject([{ words: "glimmer", line: 13 }]);
  expect(ofKind(await check(), "repeated_phrase")).toMatchObject([
    { words: "she let out a ragged breath", count: 3, line: 15, also_at: [{ chapter: 3 }, { chapter: 4 }] },
  ]);
});

test.each([
  ['“Go home, Mr. Lee!” she said. "No." It rained.', 3, 0.56],
  ["« Rentrez chez vous », dit-il. Il pleuvait.", 2, 0.5],
  ["他說：「回家吧。」下雨了。", 2, 0.38],
])("sentences and dialogue are counted in %j", async (text, count, dialogue_share) => {
  expect(await (await checked([text, text])).check(1)).toMatchObject({ sentences: { count }, dialogue_share });
});

test("a report says what it could not check", async () => {
  const { not_checked } = await (await checked(["Le phare était froid.", "La mer montait."])).check();
  expect(not_checked).toContain("filler words: the book is not in English");
});

test("a drafted chapter strays as far as it is unlike the author's", async () => {
  const { app, write, check } = await checked([plain(0), plain(40), plain(80)]);
  for (const [chapter, text] of [
    [4, plain(120)],
    [
      5,
      "Slowly, achingly—and quite endlessly—the light, which nobody had truly wanted, went on, and on, and on over the water. ".repeat(
        8,
      ),
    ],
  ]) {
    await app.call("add_chapter", { title: "Drafted" });
    await write(chapter, text);
  }
  const report = await check();
  expect(report.drift.map(({ chapter, distance }) => [chapter, distance > 2])).toEqual([
    [4, false],
    [5, true],
  ]);
  expect(new Set(ofKind(report, "drift").map(({ chapter }) => chapter))).toEqual(new Set([5]));
});
