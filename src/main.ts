#!/usr/bin/env node
import { fail, run } from "./entry/cli/run.ts";
import { errorCode } from "./lib/errors.ts";

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error) => {
  if (errorCode(error) !== "EPIPE") process.exitCode = 1;
});
// Node would print the message and a line of the bundle, and log nothing.
process.once("uncaughtException", (error) => fail(error).finally(() => process.exit()));

run().catch(fail);
