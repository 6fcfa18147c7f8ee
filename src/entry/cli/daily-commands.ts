import type { Command } from "commander";
import type { Context } from "../../app/context.ts";

type Run = (context: Context, ...args: never[]) => Promise<void>;

/** Makes a command's action, which loads only that command's code. */
export type ActionMaker = <Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Run>>,
  name: Name,
) => (...args: unknown[]) => Promise<void>;

const daily = () => import("./daily.ts");

export const repeated = (value: string, before: string[] = []): string[] => [...before, value];

/** The commands that people use every day, in the project of the working folder. */
export function addDailyCommands(program: Command, from: ActionMaker): void {
  const add = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option("--project <id>", "in this project (default: the project of this folder)")
      .option("--json", "print JSON");

  add("search", "search what is saved")
    .argument("<query...>")
    .option("--kind <kind>", "only decision, task, risk, memo, summary, commit, conversation or artifact")
    .option("--since <date>", "as in 2025-03-14, yesterday or 3 days ago")
    .option("--before <date>", "read as --since is")
    .option("--file <path>", "favour the notes about this file; may be repeated", repeated)
    .option("--history", "also replaced and dropped notes")
    .option("--all", "in every project and thread")
    .option("--limit <n>", "(default: 10)")
    .action(from(daily, "search"));
  add("add", "save a note")
    .argument("<text...>", "it may begin with decision, task, risk or memo; - reads it from standard input")
    .option("--kind <kind>", "(default: memo, or task with --priority or --blocked-by)")
    .option("--topic <topic>", "replace the current note on this topic")
    .option("--replaces <id>", "replace this note")
    .option("--status <status>", "(default: open)")
    .option("-p, --priority <priority>", "0, the most urgent, to 4; or high or low (default: 2)")
    .option("--blocked-by <ids>", "the tasks that must be closed first, with commas between")
    .option("--file <path>", "a file that it is about; may be repeated", repeated)
    .option("--keywords <list>", "other words by which to find it, with commas between")
    .option("--pin", "show it first")
    .option("--private", "keep it from remotes, tokens, models and the shared folder")
    .option("--everywhere", "it is about you, and holds in every project")
    .action(from(daily, "add"));
  add("tasks", "list the open tasks, the most urgent first")
    .option("--ready", "only those that are neither blocked nor claimed")
    .action(from(daily, "tasks"));
  add("done", "close a task")
    .argument("<task...>", "its id, or words that only it has")
    .option("--comment <text>", "say how it ended")
    .option("--drop", "it will not be done")
    .action(from(daily, "done"));
  add("review", "go through conflicts, likely reversals, stale notes and idle tasks").action(
    from(() => import("./review.ts"), "review"),
  );
  program
    .command("share")
    .description("keep the decisions, risks, tasks and summary in this repository's .throughline folder")
    .option("--dry-run", "only list what would be written")
    .option("-y, --yes", "do not ask first")
    .option("--off", "stop writing there")
    .action(from(() => import("./share.ts"), "share"));
}
