import { execFileSync } from "node:child_process";
import { existsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeLines } from "./stores.mjs";

const PACKAGE = "@modelcontextprotocol/server-memory";
const VERSION = "2026.8.31";

/** Each note is an entity with one observation. */
const toEntity = ({ kind, note }, index) => ({ name: `note ${index}`, entityType: kind, observations: [note] });

/** The reference memory server, as a side of the comparison of projects. */
export function installServerMemory() {
  const prefix = join(tmpdir(), `throughline-bench-server-memory-${VERSION}`);
  const main = join(prefix, "node_modules", PACKAGE, "dist", "index.js");
  if (!existsSync(main)) {
    const args = [
      "install",
      "--prefix",
      prefix,
      "--no-audit",
      "--no-fund",
      "--ignore-scripts",
      `${PACKAGE}@${VERSION}`,
    ];
    execFileSync("npm", args, { stdio: "ignore", shell: process.platform === "win32" });
  }
  const memoryFile = ({ root }) => join(root, "memory.jsonl");
  let written = 0;
  return {
    name: `server-memory ${VERSION}`,
    main,
    stderr: "ignore",
    // A call can take seconds.
    callsPerTurn: 1,
    fill(machine, stores) {
      const entities = stores.drawNotes(machine.size).map((note, at) => ({ type: "entity", ...toEntity(note, at) }));
      machine.command.env.MEMORY_FILE_PATH = writeLines(memoryFile(machine), entities);
    },
    write: ({ call, size }, note) => call("create_entities", { entities: [toEntity(note, size + written++)] }),
    search: ({ call }, query) => call("search_nodes", { query }),
    countBytes: (machine) => statSync(memoryFile(machine)).size,
  };
}
