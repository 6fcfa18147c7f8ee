#!/usr/bin/env node
import { createProgram } from "./entry/cli/program.ts";
import { errorCode, explain } from "./lib/errors.ts";

// A reader that has seen enough, such as `head`, is no failure.
process.stdout.on("error", (error) => {
  if (errorCode(error) !== "EPIPE") process.exitCode = 1;
});

createProgram({
  stdio: async (context) => (await import("./entry/mcp/stdio.ts")).serveOverStdio(context),
  http: async (engine, listening) =>
    (await import("./entry/http/server.ts")).serveOverHttp(
      engine,
      listening,
      (await import("./entry/mcp/http.ts")).answerOverHttp,
    ),
})
  .parseAsync()
  .catch(async (error: unknown) => {
    process.exitCode = 1;
    (await import("./entry/cli/terminal.ts")).warn(explain(error));
  });
