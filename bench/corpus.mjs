import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../scripts/run.mjs";

export function seededRandom(seed) {
  let state = seed;
  return (below) => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return Math.floor((state / 2 ** 32) * below);
  };
}

export const splitSentences = (text) => text.match(/(?<=^|\s)[A-Z][\w ,'’()-]{30,200}[.?!](?=\s|$)/gm) ?? [];

let documentation;

/** Developers' own prose, which any checkout has: the documentation of the locked packages. */
export function readDocumentation() {
  const packages = join(ROOT, "node_modules");
  const files = readdirSync(packages, { recursive: true }).filter((name) => /\.mdx?$|@types.node.*\.d\.ts$/.test(name));
  const texts = files.sort().map((name) =>
    readFileSync(join(packages, name), "utf8")
      .replace(/\n *\*? */g, " ")
      .replaceAll("`", ""),
  );
  return [...new Set(texts.flatMap(splitSentences))];
}

/** Whole questions, in words that are common in that prose. */
const QUESTIONS = [
  "Which option should we use to set the default value of a function?",
  "What happens when the stream returns an error and the file is not closed?",
  "Why does the model call the tool with a string instead of an object?",
  "How do we create a new type for the data that the API returns?",
  "When was support added for using this method with a callback?",
  "Where is the example that shows how to use the provider in a request?",
  "Can the server emit an event if the process is passed a different name?",
  "What did we decide about the version of the module that the tests use?",
];

/** Natural prose, the same on every run: sentences drawn at random. */
export function createCorpus(seed, sentences = undefined) {
  if (!sentences) documentation ??= readDocumentation();
  const pool = sentences ?? documentation;
  const random = seededRandom(seed);
  const text = (least, most) =>
    Array.from({ length: least + random(most - least + 1) }, () => pool[random(pool.length)]).join(" ");
  const note = () => {
    const kind = ["decision", "task", "risk"][random(10)] ?? "memo";
    return { kind, note: text(2, 3), ...(kind === "task" && random(5) > 0 && { status: "done" }) };
  };
  const words = (least, most) => {
    const count = least + random(most - least + 1);
    return text(Math.ceil(count / 3), Math.ceil(count / 3))
      .toLowerCase()
      .match(/[a-z]+/g)
      .slice(0, count)
      .join(" ");
  };
  let asked = 0;
  return { text, words, note, question: () => QUESTIONS[asked++ % QUESTIONS.length] };
}
