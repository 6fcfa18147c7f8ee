import { Argument, Command } from "commander";
import { completeContext } from "../../app/context.ts";
import { withEngine } from "../../app/engine.ts";
import { loadConfig, TOOLSETS, VERSION } from "../../config/config.ts";
import { runHook } from "../hooks/run-hook.ts";
import { renderCompletions, SHELLS } from "./completions.ts";
import { type ActionMaker, addDailyCommands, repeated } from "./daily-commands.ts";
import { serveAsConfigured, serveHttp } from "./serve.ts";

// Each command loads only its own.
const commands = () => import("./commands.ts");
const tokens = () => import("./tokens.ts");
const embeddings = () => import("./embeddings.ts");
const books = () => import("./books.ts");

export function createProgram(): Command {
  const program = new Command("throughline")
    .description(
      "A memory for long work with AI agents. With no command, it serves MCP over standard input and output.",
    )
    .version(VERSION)
    .option("--toolsets <list>", `which of ${TOOLSETS.join(", ")} to serve (default: all)`)
    .option("--home <folder>", "the data folder, in place of $THROUGHLINE_HOME")
    .option("--dotenv <file>", "read settings from this file in place of $THROUGHLINE_HOME/.env")
    .configureHelp({ showGlobalOptions: true })
    .helpCommand(true)
    .showHelpAfterError("Run throughline --help for the commands.");

  const from: ActionMaker =
    (load, name) =>
    (...args) =>
      withEngine(loadConfig(program.opts()), async (engine) =>
        (await load())[name](await completeContext(engine.contextFor()), ...(args as never[])),
      );

  for (const [name, description] of [
    ["install", "register this server and its hooks with a host"],
    ["uninstall", "undo install; what is saved stays"],
  ] as const) {
    const command = program
      .command(name)
      .description(description)
      .argument(
        "[host]",
        "claude-code, claude-desktop, cursor, vscode, codex, gemini, antigravity or opencode (default: all that are found)",
      )
      .option("--project", "for this repository alone")
      .option("--dry-run", "only show the change")
      .option("--windows", "under WSL: for the host that runs on Windows")
      .action(async (host, options) => (await import("./install.ts"))[name](host, { ...program.opts(), ...options }));
    if (name === "install")
      command
        .option("--capture", "capture conversations again")
        .option("--no-capture", "capture no conversations, until --capture");
  }
  const hook = program
    .command("hook")
    .description("what hosts run by themselves")
    .option("--agent <host>", "the host that runs it (default: told from its input)");
  for (const [name, description] of [
    ["session-start", "print the project's context, or nothing outside a known project"],
    ["capture", "keep what is new in the conversation that the host names"],
    ["prompt", "print what bears on the prompt that the host sends, if anything does"],
    ["file", "print the notes on a file that the agent reads or edits"],
    ["subagent-start", "print the pinned notes and the decisions"],
  ] as const) {
    hook
      .command(name)
      .description(description)
      .action(() => runHook(name, hook.optsWithGlobals()));
  }
  program
    .command("why")
    .description("show what the prompt hook would give for a prompt, and the scores that decide it")
    .argument("<prompt...>")
    .option("--file <path>", "a file that the conversation has touched; may be repeated", repeated)
    .action(from(() => import("./why.ts"), "why"));
  program
    .command("init")
    .description("import what this repository and your hosts already know of it")
    .option("--dry-run", "only list what was found")
    .action(from(() => import("./init.ts"), "init"));
  addDailyCommands(program, from);
  program
    .command("serve")
    .description("serve MCP at /mcp, the workbench at / and /healthz")
    .option("--host <address>", "the address to listen on (default: 127.0.0.1)")
    .option("--port <n>", "(default: 8000)")
    .option("--no-auth", "ask for no token; on loopback only")
    .action((options) => serveHttp(loadConfig(program.opts()), options));
  const token = program.command("token").description("say who may use the server");
  token
    .command("create")
    .description("print a new token, once")
    .argument("<name>", "recorded as the author of what it writes")
    .option("--read-only", "it cannot write, or call a model")
    .option("--projects <list>", "only these projects, their threads and its own; no books")
    .option("--requests-per-minute <n>", "(default: 6000)")
    .option("--daily-tokens <n>", "model tokens a day (default: 20000000)")
    .action(from(tokens, "create"));
  token.command("list").description("list the tokens").option("--json", "print JSON").action(from(tokens, "list"));
  token
    .command("rotate")
    .description("print a new secret for a token, and end the old one")
    .argument("<name>")
    .action(from(tokens, "rotate"));
  token
    .command("revoke")
    .description("end a token at once, with its connections and its jobs")
    .argument("<name>")
    .action(from(tokens, "revoke"));
  token
    .command("connections")
    .description("list the clients that were approved with OAuth, and the browsers that are signed in")
    .option("--json", "print JSON")
    .action(from(tokens, "listConnections"));
  token
    .command("disconnect")
    .description("end one connection at once, and keep its token")
    .argument("<id>", "from token connections")
    .action(from(tokens, "disconnect"));
  program
    .command("call")
    .description("run a tool and print its JSON")
    .argument("<tool>")
    .argument("[json]", "its arguments, or - to read them from standard input")
    .action(from(commands, "call"));
  program
    .command("resume")
    .description("print a project's context as Markdown")
    .argument("[project]", "default: the project of this folder")
    .option("--path <folder>", "use the project of this folder")
    .option("--focus <text>", "rank notes by relevance to this")
    .option("--file <path>", "put the notes about this file first; may be repeated", repeated)
    .option("--max-tokens <n>", "the budget (default: 2000)")
    .action(from(commands, "printContext"));
  program
    .command("import")
    .description("import decision records, beads, server-memory, notes, chats or an export")
    .argument("<path>", "a file or folder")
    .option("--project <id>", "import into this project, created if new (default: the project of this folder)")
    .option("--thread <id>", "import a transcript into this thread, created if new")
    .option("-y, --yes", "do not ask before chats go to a remote")
    .action(from(commands, "importFiles"));
  program
    .command("export")
    .description("write everything as JSON Lines and Markdown")
    .argument("<folder>")
    .option("--project <id>", "only this project, with its private notes and captured conversations")
    .action(from(commands, "exportFiles"));
  program
    .command("forget")
    .description("erase a note, thread or project, with its history, for good")
    .argument("<id>")
    .option("--turn <n>", "only this turn of the thread")
    .option("-y, --yes", "do not ask first")
    .action(from(commands, "forgetById"));
  program
    .command("publish")
    .description(
      "let remotes, tokens and models have a captured conversation or a private memo, or remotes a note about you",
    )
    .argument("<id>")
    .action(from(commands, "publishById"));
  program.command("sync").description("pull from and push to every remote now").action(from(commands, "sync"));
  program
    .command("reindex")
    .description("finish rebuilding the search index now, if that is due")
    .option("--all", "rebuild all of it from the log")
    .action((options) =>
      withEngine(loadConfig(program.opts()), async (engine) => (await commands()).reindex(engine, options)),
    );
  const meaning = program.command("embeddings").description("search by meaning as well as by words");
  meaning
    .command("on")
    .description("download a model, or check the one that THROUGHLINE_EMBEDDING_MODEL names, and use it")
    .option("-y, --yes", "do not ask before text goes to a server that is not on this machine")
    .action(from(embeddings, "on"));
  meaning.command("update").description("make every missing vector now").action(from(embeddings, "update"));
  meaning
    .command("status")
    .description("say how many are made")
    .option("--json", "print JSON")
    .action(from(embeddings, "status"));
  meaning.command("off").description("delete the vectors and the downloads").action(from(embeddings, "off"));
  program
    .command("doctor")
    .description("check the store, the settings and the hosts")
    .option("--json", "print what check_environment answers, and hosts")
    .action(from(() => import("./doctor.ts"), "doctor"));
  program
    .command("restore")
    .description("list the store's backups, or put one back")
    .argument("[backup]", "its name, its day, or latest")
    .option("-y, --yes", "do not ask first")
    .option("--json", "list them as JSON")
    .action(async (backup, options) =>
      (await import("./restore.ts")).restore(loadConfig(program.opts()), backup, options),
    );
  program
    .command("usage")
    .description("print tokens by day, model and job")
    .option("--days <n>", "how far back (default: 30)")
    .option("--json", "print JSON")
    .action(from(commands, "printUsage"));
  program
    .command("agents")
    .description("list the third-pass agents")
    .argument("[book]", "default: the last one loaded")
    .action(from(books, "printAgents"));
  program
    .command("smoke")
    .description("check that a model answers")
    .option("--with-book", "also write a short chapter in a temporary folder")
    .action(from(books, "smoke"));
  program
    .command("completions")
    .description("print a script that completes these commands in a shell")
    .alias("completion")
    .addArgument(new Argument("<shell>").choices(SHELLS))
    .action((shell) => void process.stdout.write(`${renderCompletions(program, shell)}\n`));

  return program.allowExcessArguments().action(async () => {
    if (program.args[0]) program.error(`error: unknown command '${program.args[0]}'`);
    await serveAsConfigured(program.opts());
  });
}
