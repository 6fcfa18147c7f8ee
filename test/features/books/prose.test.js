import { expect, test } from "vitest";
import { withBook } from "../../support/book.js";

const STORY = "The ferry came at noon.\n\nNobody got off.";

test("what a model says to whoever asked is left out", async () => {
  const { write, read } = await withBook();
  const openings = [
    "Here's the revised chapter with the changes you asked for. I kept the tone.\n\n",
    "Here is the chapter: ",
    "**Here is the revised draft:** ",
    "Sure!\n\nHere is Chapter 1, in which the ferry comes:\n\n",
    "Certainly! I've rewritten the scene from Ines's side.\n\n",
    "Okay, here's a tighter version:\n\n",
    "Revised chapter:\n\n",
  ];
  const closings = [
    "I tightened the opening. Let me know if you want more changes.",
    "Let me know what you think!",
    "I hope this helps! Feel free to ask for any adjustments.",
    "Would you like me to continue with Chapter 2, where Ines meets the keeper?",
    "Would you like me to continue?",
    "Shall I go on to the next chapter?",
    "*(Let me know if you'd like me to adjust the pacing or tone.)*",
    "Happy to revise further.",
  ];
  for (const answer of [...openings.map((line) => line + STORY), ...closings.map((line) => `${STORY}\n\n${line}`)]) {
    const { left_out } = await write(1, answer);
    expect.soft([read(1).trim(), left_out?.length > 0], answer).toEqual([STORY, true]);
  }
});

test("prose that only sounds like that stays", async () => {
  const { write, read } = await withBook();
  const openings = [
    "Here is the text of the letter she sent:",
    "Here is the scene: a kitchen, in the rain.",
    "Here is the chapter of my life that I never tell.",
    "Here is my version.",
    "Of course, I have thought about that scene for years.",
    "Sure.",
    "I kept the opening clear of snow.",
  ];
  const closings = [
    "Should I continue down this road, or turn back while there is light?",
    "Should I continue?",
    "Shall I ever forget the tone of his voice?",
    "Happy to be home, she let the scene fade.",
    "I hope this changes nothing between us.",
    "Would you like to know how the sentence was carried out?",
    "Let me know if the weather changes.",
    "Feel free, the sign said, to continue on foot.",
    "I tightened the rope. Let me know what you think!",
    '"Let me know what you think!"',
  ];
  for (const answer of [
    ...openings.map((line) => `${line}\n\n${STORY}`),
    ...closings.map((line) => `${STORY}\n\n${line}`),
  ]) {
    await write(1, answer);
    expect.soft(read(1).trim()).toBe(answer);
  }
});

test("a heading is no draft, however it is marked up", async () => {
  const { write } = await withBook();
  for (const heading of [
    "**The Fog**",
    "_The Fog_",
    "The Fog\n=======",
    "The Fog\n---",
    "Who Goes There?\n===",
    "<h1>The Fog</h1>",
    "# Chapter 1\n\n**The Fog**\n\n* * *",
  ])
    expect.soft((await write(1, heading)).kept_beside, heading).toBe(true);
  for (const prose of ["**Run!**", "She left.\n---", "**The Fog**\n\nIt came."])
    expect.soft((await write(1, prose)).kept_beside, prose).toBeUndefined();
});
