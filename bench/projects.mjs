import { execFileSync } from "node:child_process";
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "./corpus.mjs";
import { elapsedMs, latency, medianStarts, percentiles, withMachine } from "./harness.mjs";
import { measurePeer } from "./server-memory.mjs";

export const unit = "notes";
export const sizes = [1000, 10_000, 100_000, 1_000_000];
/** Beyond this the peer takes many seconds a call. */
const PEER_LIMIT = 100_000;

export function writeNotes(file, size, seed = 1) {
  const { note } = createCorpus(seed);
  for (let left = size; left > 0; left -= 10_000)
    appendFileSync(file, Array.from({ length: Math.min(left, 10_000) }, () => `${JSON.stringify(note())}\n`).join(""));
  return file;
}

export const measure = (size) =>
  withMachine(async (machine) => {
    const { root, run, connect, call, resident } = machine;
    const { text, question } = createCorpus(2);
    const file = writeNotes(join(root, "notes.jsonl"), size);
    const importMs = await elapsedMs(() => run("import", file));
    await connect();
    const write = await percentiles(() => call("append_project_note", { kind: "memo", note: text(2, 3) }));
    const search = await percentiles(() => call("search_memory", { query: question() }));
    const own = {
      "Write a decision, with `similar`": await latency(() =>
        call("append_project_note", { kind: "decision", note: text(2, 3) }),
      ),
      Resume: await latency(() => call("get_project_context", {})),
      "Resume with a focus": await latency(() => call("get_project_context", { focus: question() })),
      "`hook session-start`": await latency(
        () =>
          execFileSync(process.execPath, [...machine.command.args, "hook", "session-start"], {
            ...machine.command,
            input: "{}",
          }),
        20,
      ),
      "Size of a resume": `${Math.round(JSON.stringify(await call("get_project_context", {})).length / 4)} tokens`,
      Import: `${Math.round((size * 1000) / importMs)} a second`,
      "Resident afterwards": resident(),
      "On disk": `${Math.round((await call("check_environment", {})).store.bytes / 2 ** 20)} MB`,
    };
    const peer = size <= PEER_LIMIT ? await measurePeer(machine, file) : undefined;
    const beside = (name, ours, theirs) => ({
      [name]: `${ours.map((ms) => ms.toFixed(1)).join(" / ")} ms`,
      [`${name}, server-memory`]: theirs ? `${theirs.toFixed(1)} ms (${(theirs / ours[0]).toFixed(2)}×)` : "",
    });
    return {
      ...beside("Write a note", write, peer?.write),
      ...beside("Search", search, peer?.search),
      ...beside("Start", peer ? [peer.ourStart] : await medianStarts(machine.command), peer?.start),
      ...own,
      "server-memory: resident, on disk": peer ? `${peer.resident}, ${peer.disk}` : "",
    };
  });
