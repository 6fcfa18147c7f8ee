import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { claudeCodeTranscript } from "../test/support/transcripts.js";
import { createCorpus } from "./corpus.mjs";
import { withMachines } from "./machine.mjs";
import { Comparison, judgeAim } from "./measure.mjs";

/** In megabytes. */
export const usualSizes = [50];
const ONE_MORE = "Capture one more turn";
/** Two medians of the same work differ by this much on a quiet machine. */
const NOISE = 1.1;

/** As in real transcripts, most of the bytes are tool output. */
function addTurn({ chat, corpus, root }) {
  chat.prompt(corpus.text(1, 2));
  chat.command("npm test", { output: corpus.text(150, 250) }).edit(`${root}/src/${corpus.words(1, 1)}.ts`);
  chat.reply(corpus.text(3, 8));
}

function runHook({ chat, root, command }) {
  const input = JSON.stringify({ session_id: chat.id, transcript_path: chat.file, cwd: root });
  execFileSync(process.execPath, [...command.args, "hook", "capture"], { env: command.env, input });
}

export function run({ sizes }) {
  const size = sizes.at(-1);
  const descriptions = [0, size].map((megabytes) => ({
    name: megabytes ? `A transcript of ${megabytes} MB` : "A new transcript",
    megabytes,
    size,
    corpus: createCorpus(3),
  }));
  return withMachines(descriptions, async (sides) => {
    for (const side of sides) {
      side.chat = claudeCodeTranscript({ home: side.command.env.HOME, cwd: side.root });
      do addTurn(side);
      while (statSync(side.chat.file).size < side.megabytes * 2 ** 20);
      await side.run("import", side.chat.file);
    }
    const countTurns = async (side) => JSON.parse(await side.run("call", "list_threads")).threads[0].turns;
    const before = await Promise.all(sides.map(countTurns));
    const figures = new Comparison();
    await figures.time(ONE_MORE, sides, { rounds: 21, before: addTurn }, runHook);
    // A hook that fails exits 0, and sooner.
    for (const [index, side] of sides.entries()) assert.equal((await countTurns(side)) - before[index], 22 * 3);
    figures.print("MB");
    const ratio = figures.value(ONE_MORE, sides[1]) / figures.value(ONE_MORE, sides[0]);
    const [name, measured, ...rest] = judgeAim(`${ONE_MORE} at ${size} MB, over a new transcript`, [ratio], {
      atMost: NOISE,
    });
    return [[name, measured, "", ...rest]];
  });
}
