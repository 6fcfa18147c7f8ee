import { execFileSync } from "node:child_process";
import {
  appendFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { newDatabase } from "../test/support/postgres.js";
import { createCorpus, readDocumentation } from "./corpus.mjs";
import { withMachines } from "./machine.mjs";
import { repeat } from "./measure.mjs";

export function writeLines(file, values) {
  for (let start = 0; start < values.length; start += 10_000) {
    const lines = values.slice(start, start + 10_000).map((value) => `${JSON.stringify(value)}\n`);
    appendFileSync(file, lines.join(""));
  }
  return file;
}

/** A build whose index differs from the release's rebuilds it, and that must not be timed. */
export async function waitForIndex(search) {
  while ((await search()).indexing) await sleep(1000);
}

/**
 * Filled stores, kept in a folder so that each is imported once and then copied. The release imports them, since every
 * later build can open what it wrote.
 */
export class Stores {
  #folder;
  #release;

  constructor(folder, release) {
    this.#folder = folder;
    this.#release = release;
    mkdirSync(folder, { recursive: true });
  }

  /** The same seed gives the same notes. The sentences are kept too, since they change with the installed packages. */
  drawNotes(count, seed = 1) {
    const file = join(this.#folder, "sentences.json");
    if (!existsSync(file)) writeFileSync(file, JSON.stringify(readDocumentation()));
    return Array.from({ length: count }, createCorpus(seed, JSON.parse(readFileSync(file, "utf8"))).note);
  }

  /** Gives a machine `drawNotes(size)` in the project of its repository. A store grows from the next smaller one. */
  async fillProject({ home, main, name }, size) {
    const folder = await this.#prepare(`project-${size}`, {}, async ({ root, home, run }, target) => {
      const sizes = readdirSync(this.#folder).map((name) => Number(name.match(/^project-(\d+)$/)?.[1]));
      const smaller = Math.max(0, ...sizes.filter((other) => other < size));
      if (smaller > 0) cpSync(join(this.#folder, `project-${smaller}`), home, { recursive: true });
      await run("import", writeLines(join(root, `${size}.jsonl`), this.drawNotes(size).slice(smaller)));
      cpSync(home, target, { recursive: true });
    });
    const upgrade = async ({ home, run }, target) => {
      cpSync(folder, home, { recursive: true });
      await run("reindex");
      cpSync(home, target, { recursive: true });
    };
    const isRelease = name === this.#release.name;
    cpSync(isRelease ? folder : await this.#prepare(`upgraded-${size}`, {}, upgrade, { main }), home, {
      recursive: true,
    });
  }

  /** Gives a machine `size` notes spread over `projects`, in its PostgreSQL database if it has one. Returns the tokens. */
  async fillServer({ home, command }, { size, projects, clients, cluster }) {
    const name = [cluster ? "postgres" : "sqlite", size, projects.length, clients].join("-");
    const settings = newDatabase(cluster);
    const folder = await this.#prepare(name, settings, async ({ root, home, run }, target) => {
      for (const [index, project] of projects.entries()) {
        const notes = this.drawNotes(Math.ceil(size / projects.length), index + 1);
        await run("import", writeLines(join(root, `${project}.jsonl`), notes), "--project", project);
      }
      let created = 0;
      const createToken = () => run("token", "create", `client ${created++}`, "--requests-per-minute", "1000000");
      writeFileSync(join(target, "tokens.txt"), (await repeat(clients, createToken)).join(""));
      if (cluster) execFileSync("pg_dump", ["-Fc", "-f", join(target, "dump"), settings.THROUGHLINE_DATABASE_URL]);
      else cpSync(home, join(target, "home"), { recursive: true });
    });
    if (cluster) {
      const url = command.env.THROUGHLINE_DATABASE_URL;
      execFileSync("pg_restore", ["-d", url, join(folder, "dump")]);
      // Otherwise the database would do this by itself, in some side's turn.
      execFileSync("psql", ["-Xq", url, "-c", "vacuum analyze", "-c", "checkpoint"]);
    } else cpSync(join(folder, "home"), home, { recursive: true });
    return readFileSync(join(folder, "tokens.txt"), "utf8").trim().split("\n");
  }

  /** The folder gets its name only when it is whole, so an interrupted run leaves nothing to be mistaken for it. */
  async #prepare(name, settings, fill, build = this.#release) {
    const folder = join(this.#folder, name);
    if (existsSync(folder)) return folder;
    console.error(`Preparing: ${name}`);
    const partial = `${folder}.partial`;
    rmSync(partial, { recursive: true, force: true });
    mkdirSync(partial);
    await withMachines([{ ...build, settings }], ([machine]) => fill(machine, partial));
    renameSync(partial, folder);
    return folder;
  }
}
