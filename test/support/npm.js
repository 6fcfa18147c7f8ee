import { execFileSync } from "node:child_process";

/** npm hands its registry and cache on in the environment, so it needs no home folder. */
export const npm = (cwd, ...args) =>
  execFileSync(process.execPath, [process.env.npm_execpath, ...args], { cwd, stdio: "pipe", encoding: "utf8" });
