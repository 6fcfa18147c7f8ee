// Imports a folder of decision records into a store that is thrown away, and prints the project's context.
import { basename, join, resolve } from "node:path";
import { MAIN, ROOT, runNode, throwawaySettings } from "./run.mjs";

const [given, ...words] = process.argv.slice(2);
const project = given ? basename(resolve(given)) : "seed-library";
const options = { cwd: process.env.INIT_CWD, env: throwawaySettings() };
runNode([MAIN, "import", given ?? join(ROOT, "examples", "decisions"), "--project", project], options);
console.log();
runNode([MAIN, "resume", project], options);
if (words.length > 0) {
  const search = { project_id: project, query: words.join(" "), limit: 3, max_tokens: 500 };
  runNode([MAIN, "call", "search_memory", JSON.stringify(search)], options);
}
