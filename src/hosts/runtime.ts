import { hash } from "node:crypto";
import { cpSync, existsSync, mkdirSync, readFileSync, realpathSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { VERSION } from "../config/config.ts";

export const DIST = dirname(fileURLToPath(import.meta.url));

/** The packages that are not bundled. Each is needed by the one before. */
const NATIVE = ["@photostructure/sqlite", "node-gyp-build"];
const GLOBAL_PACKAGE = /[\\/](?:lib|npm)[\\/]node_modules[\\/]throughline-mcp[\\/]dist$/;

/** Package managers keep a link to Node that outlives its upgrades. */
export function nodePath(): string {
  const links = ["/opt/homebrew/bin/node", "/usr/local/bin/node", "/home/linuxbrew/.linuxbrew/bin/node"];
  return links.find((link) => existsSync(link) && realpathSync(link) === process.execPath) ?? process.execPath;
}

/** Where hosts will start the server from. A checkout or a global package stays; anything else may be a cache. */
export function lastingDist(home: string): string {
  if (existsSync(join(DIST, "..", "src")) || GLOBAL_PACKAGE.test(DIST)) return DIST;
  const build = hash("sha256", readFileSync(join(DIST, "main.js"))).slice(0, 8);
  return join(home, "app", `${VERSION}-${build}`, "dist");
}

function copyRuntimeTo(dist: string): void {
  if (existsSync(dist)) return;
  const partial = `${dirname(dist)}.${process.pid}`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  cpSync(DIST, join(partial, "dist"), { recursive: true });
  let from = join(DIST, "main.js");
  for (const name of NATIVE) {
    const folders = createRequire(from).resolve.paths(name) ?? [];
    const source = realpathSync(folders.map((folder) => join(folder, name)).find((path) => existsSync(path)) ?? name);
    const filter = (path: string): boolean => path !== join(source, "src");
    cpSync(source, join(partial, "node_modules", name), { recursive: true, dereference: true, filter });
    from = join(source, "package.json");
  }
  renameSync(partial, dirname(dist));
}

/** Makes what a host's entry relies on: the data folder, a commented `.env` in it, and a lasting copy of the server. */
export function prepareHome(home: string): void {
  mkdirSync(home, { recursive: true, mode: 0o700 });
  const dotenv = join(home, ".env");
  if (!existsSync(dotenv)) writeFileSync(dotenv, readFileSync(join(DIST, ".env.example")), { mode: 0o600 });
  copyRuntimeTo(lastingDist(home));
}
