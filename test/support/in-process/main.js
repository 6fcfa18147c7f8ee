// What src/main.ts does, as a function that can be called again.
import { createProgram } from "../../../src/entry/cli/program.ts";
import { warn } from "../../../src/entry/cli/terminal.ts";
import { serveOverHttp } from "../../../src/entry/http/server.ts";
import { answerOverHttp } from "../../../src/entry/mcp/http.ts";
import { serveOverStdio } from "../../../src/entry/mcp/stdio.ts";
import { explain } from "../../../src/lib/errors.ts";

export async function main(hasExited) {
  const http = (engine, listening) => serveOverHttp(engine, listening, answerOverHttp);
  try {
    await createProgram({ stdio: serveOverStdio, http }).parseAsync();
  } catch (error) {
    if (hasExited()) return;
    process.exitCode = 1;
    warn(explain(error));
  }
}
