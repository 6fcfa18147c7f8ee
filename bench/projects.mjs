import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { createCorpus } from "./corpus.mjs";
import { elapsedMs, latency, withMachine } from "./harness.mjs";

export const unit = "notes";

export const measure = (size) =>
  withMachine(async ({ root, run, connect, call, resident }) => {
    const { note, words } = createCorpus(1);
    const file = join(root, "notes.jsonl");
    writeFileSync(file, Array.from({ length: size }, () => JSON.stringify(note())).join("\n"));
    return {
      Import: `${Math.round((size * 1000) / (await elapsedMs(() => run("import", file))))} a second`,
      "Start and connect": `${Math.round(await elapsedMs(connect))} ms`,
      "Write a memo": await latency(() => call("append_project_note", { kind: "memo", note: words(8, 32) })),
      "Write a decision": await latency(() => call("append_project_note", { kind: "decision", note: words(8, 32) })),
      Search: await latency(() => call("search_memory", { query: words(2, 6) })),
      Resume: await latency(() => call("get_project_context", {})),
      "Resume with a focus": await latency(() => call("get_project_context", { focus: words(2, 6) })),
      "Resident afterwards": resident(),
      Store: `${Math.round((await call("check_environment", {})).store.bytes / 2 ** 20)} MB`,
    };
  });
