import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { createCorpus, seededRandom } from "./corpus.mjs";
import { withMachines } from "./machine.mjs";
import { Comparison, formatCount } from "./measure.mjs";

export const usualSizes = [10_000];
const [INDEX, LOG] = ["Index them with `init`", "`git log --name-only`"];
const AIM_MS_PER_COMMIT = 1;
const FILES = 2000;
const START_SECONDS = 1_770_000_000;

const git = ({ root, command }, args, input) =>
  execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], {
    cwd: root,
    env: command.env,
    input,
    maxBuffer: 2 ** 30,
    encoding: "utf8",
  });

/** Each commit has a subject, up to six sentences and a sign-off, and changes one to five files. */
function writeHistory(side) {
  const { words, text } = side.corpus;
  const random = seededRandom(6);
  const name = () => words(2, 3).replaceAll(" ", "-");
  const folders = Array.from({ length: FILES / 25 }, name);
  const files = Array.from({ length: FILES }, () => `src/${folders[random(folders.length)]}/${name()}.ts`);
  const data = (content) => `data ${Buffer.byteLength(content)}\n${content}\n`;
  const branch = git(side, ["symbolic-ref", "HEAD"]).trim();
  // The machine's repository has one commit already.
  const commits = Array.from({ length: side.size - 1 }, (_, index) => [
    `commit ${branch}\ncommitter Bench <bench@example.com> ${START_SECONDS + index * 60} +0000\n`,
    data(`${words(4, 10)}\n\n${text(0, 6)}\n\nSigned-off-by: Bench <bench@example.com>`),
    index === 0 ? `from ${branch}^0\n` : "",
    ...Array.from({ length: 1 + random(5) }, () => `M 644 inline ${files[random(FILES)]}\n${data(`${index}`)}`),
  ]);
  git(side, ["fast-import", "--quiet"], commits.flat().join(""));
  git(side, ["reset", "--quiet"]);
}

const commit = (side, ...args) => git(side, ["commit", "--allow-empty", "-m", side.corpus.text(1, 4), ...args]);

function runHook({ root, command }) {
  const input = JSON.stringify({ cwd: root });
  execFileSync(process.execPath, [...command.args, "hook", "capture"], { env: command.env, input });
}

/** A hook that fails exits 0, and sooner. */
async function assertIndexed(side) {
  const query = git(side, ["rev-parse", "HEAD"]).trim();
  const { hits } = JSON.parse(await side.run("call", "search_memory", JSON.stringify({ query })));
  assert.ok(query.startsWith(hits[0].id));
}

export function run({ sizes }) {
  const descriptions = sizes.map((size) => ({ name: "This build", size, corpus: createCorpus(5) }));
  return withMachines(descriptions, async (sides) => {
    for (const side of sides) writeHistory(side);
    const figures = new Comparison();
    await figures.time(LOG, sides, { rounds: 3 }, (side) => git(side, ["log", "--name-only"]));
    const before = ({ home }) => rmSync(home, { recursive: true, force: true });
    await figures.time(INDEX, sides, { rounds: 3, before }, async (side) =>
      assert.match(await side.run("init"), new RegExp(` ${side.size} new commits`)),
    );
    const changes = {
      "no new commit": undefined,
      "one more commit": commit,
      "an amend": (side) => commit(side, "--amend"),
    };
    for (const [name, before] of Object.entries(changes)) {
      await figures.time(`\`hook capture\` after ${name}`, sides, { rounds: 11, before }, runHook);
      for (const side of sides) await assertIndexed(side);
    }
    figures.print("commits");
    return sides.map((side) => {
      const [ms, aimMs] = [figures.value(INDEX, side), side.size * AIM_MS_PER_COMMIT];
      const measured = `${(ms / 1000).toFixed(1)} s, ${(ms / figures.value(LOG, side)).toFixed(1)}× \`git log\``;
      return [
        `Index ${formatCount(side.size)} commits`,
        measured,
        "",
        `under ${aimMs / 1000} s`,
        ms < aimMs ? "yes" : "no",
      ];
    });
  });
}
