#!/usr/bin/env node
import { createProgram } from "./cli/program.ts";
import { warn } from "./cli/terminal.ts";
import { codeOf, explain } from "./errors.ts";

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE") process.exitCode = 1;
});

try {
  await createProgram(async (context) => (await import("./mcp/stdio.ts")).serveOverStdio(context)).parseAsync();
} catch (error) {
  warn(explain(error));
  process.exitCode = 1;
}
