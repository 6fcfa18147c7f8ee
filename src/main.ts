#!/usr/bin/env node
import { cacheBytecode } from "./lib/bytecode.ts";

cacheBytecode(process.argv.includes("hook") ? "hook" : "main");

void import("./entry/cli/run.ts").then(({ run, fail }) => {
  // A reader that has seen enough, such as `head`, is no failure.
  process.stdout.on("error", (error) => {
    if (error.code !== "EPIPE") process.exitCode = 1;
  });
  // Node would print the message and a line of the bundle, and log nothing.
  process.once("uncaughtException", (error) => fail(error).finally(() => process.exit()));
  return run().catch(fail);
});
