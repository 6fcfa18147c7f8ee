// Loaded into the product with --import: kills it outright before its Nth rename.
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";

const { renameSync } = fs;
let left = Number(process.env.KILL_AT_RENAME);
fs.renameSync = (from, to) => {
  if (--left === 0) process.kill(process.pid, "SIGKILL");
  renameSync(from, to);
};
syncBuiltinESMExports();
