// A PostgreSQL cluster of the tests' own, from the programs that the machine has installed.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freePort } from "./ports.js";

const DEBIAN = "/usr/lib/postgresql";
const program = (name) =>
  existsSync(DEBIAN) ? join(DEBIAN, String(Math.max(...readdirSync(DEBIAN).map(Number))), "bin", name) : name;

export async function startPostgres(settings = "") {
  const folder = mkdtempSync(join(tmpdir(), "throughline-postgres-"));
  chmodSync(folder, 0o777);
  const port = await freePort();
  const run = (name, ...args) => {
    // It refuses to run as root.
    const [command, ...rest] = [...(process.getuid?.() === 0 ? ["runuser", "-u", "nobody", "--"] : []), program(name)];
    execFileSync(command, [...rest, "-D", join(folder, "data"), ...args], { cwd: folder, stdio: "pipe" });
  };
  // A collation that orders text unlike SQLite, as most servers' does.
  run(
    "initdb",
    "-U",
    "test",
    "-A",
    "trust",
    "-E",
    "UTF8",
    "--no-sync",
    "--locale=C",
    "--locale-provider=icu",
    "--icu-locale=en-US",
  );
  const options = `-p ${port} -h 127.0.0.1 -k '' -c max_connections=300 ${settings}`;
  const start = () => run("pg_ctl", "start", "-w", "-l", join(folder, "log"), "-o", options);
  const crash = () => run("pg_ctl", "stop", "-m", "immediate");
  start();
  return {
    url: `postgres://test:hunter2-password@127.0.0.1:${port}/postgres`,
    start,
    crash,
    close() {
      crash();
      rmSync(folder, { recursive: true });
    },
  };
}

/** Vitest's global set-up. With it, every machine in a test keeps its store in a database of its own. */
export async function setup() {
  const cluster = await startPostgres("-c fsync=off");
  process.env.TEST_POSTGRES_URL = cluster.url;
  return cluster.close;
}

export function newDatabase(cluster = process.env.TEST_POSTGRES_URL) {
  if (!cluster) return {};
  const name = `t${randomUUID().replaceAll("-", "")}`;
  execFileSync(program("psql"), ["-Xq", cluster, "-c", `create database ${name} strategy file_copy`]);
  return { THROUGHLINE_DATABASE_URL: cluster.replace(/postgres$/, name) };
}

export const query = (url, sql) => execFileSync(program("psql"), ["-XqAt", url, "-c", sql], { encoding: "utf8" });

export const dump = (url) => execFileSync(program("pg_dump"), [url], { maxBuffer: 2 ** 28 });
