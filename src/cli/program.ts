import { Command } from "commander";
import { type Context, createApp } from "../app/app.ts";
import { VERSION } from "../app/environment.ts";
import { loadConfig, TOOLSETS } from "../config.ts";
import { listAgents, smoke } from "./books.ts";
import { call, doctor, exportFiles, forgetById, importFiles, printContext, printUsage, sync } from "./commands.ts";

export function createProgram(serve: (context: Context) => Promise<void>): Command {
  const program = new Command("throughline")
    .description(
      "A memory for long work with AI agents. With no command, it serves MCP over standard input and output.",
    )
    .version(VERSION)
    .option("--toolsets <list>", `which of ${TOOLSETS.join(", ")} to serve (default: all)`)
    .option("--dotenv <file>", "read settings from this file in place of $THROUGHLINE_HOME/.env")
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(true)
    .showHelpAfterError("Run throughline --help for the commands.");

  const withContext =
    <Args extends unknown[]>(run: (context: Context, ...args: Args) => Promise<void>) =>
    async (...args: Args): Promise<void> => {
      const app = await createApp(loadConfig(program.opts()));
      try {
        await run(app.contextFor(), ...args);
      } finally {
        await app.close();
      }
    };

  program
    .command("call")
    .description("run a tool and print its JSON")
    .argument("<tool>")
    .argument("[json]", "its arguments, or - to read them from standard input")
    .action(withContext(call));
  program
    .command("resume")
    .description("print a project's context as Markdown")
    .argument("[project]", "default: the project of this folder")
    .option("--path <folder>", "use the project of this folder")
    .option("--focus <text>", "rank notes by relevance to this")
    .option("--max-tokens <n>", "the budget (default: 2000)")
    .action(withContext(printContext));
  program
    .command("import")
    .description("import decision records, beads, server-memory, notes, chats or an export")
    .argument("<path>", "a file or folder")
    .option("--project <id>", "import into this project, created if new (default: the project of this folder)")
    .option("--thread <id>", "import a transcript into this thread, created if new")
    .option("-y, --yes", "do not ask before chats go to a remote")
    .action(withContext(importFiles));
  program
    .command("export")
    .description("write everything as JSON Lines and Markdown")
    .argument("<folder>")
    .action(withContext(exportFiles));
  program
    .command("forget")
    .description("erase a note, thread or project, with its history, for good")
    .argument("<id>")
    .option("-y, --yes", "do not ask first")
    .action(withContext(forgetById));
  program.command("sync").description("pull from and push to every remote now").action(withContext(sync));
  program
    .command("doctor")
    .description("check the store and the settings")
    .option("--json", "print what check_environment answers")
    .action(withContext(doctor));
  program
    .command("usage")
    .description("print tokens by day, model and job")
    .option("--days <n>", "how far back (default: 30)")
    .option("--json", "print JSON")
    .action(withContext(printUsage));
  program
    .command("agents")
    .description("list the third-pass agents")
    .argument("[book]", "default: the last one loaded")
    .action(withContext(listAgents));
  program
    .command("smoke")
    .description("check that a model answers")
    .option("--with-book", "also write a short chapter in a temporary folder")
    .action(withContext(smoke));

  return program.allowExcessArguments().action(async () => {
    if (program.args[0]) program.error(`error: unknown command '${program.args[0]}'`);
    await withContext(serve)();
  });
}
