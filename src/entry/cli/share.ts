import type { Context } from "../../app/context.ts";
import { planSharing, startSharing, stopSharing } from "../../features/projects/sharing/share.ts";
import { InputError } from "../../lib/errors.ts";
import { firstLine, shorten } from "../../lib/text/tokens.ts";
import { confirm, counted, print, warn } from "./terminal.ts";

const PREVIEW_TOKENS = 25;

interface Options {
  dryRun?: boolean;
  yes?: boolean;
  off?: boolean;
}

export async function share({ projects }: Context, { dryRun, yes, off }: Options): Promise<void> {
  if (off && dryRun) return print("Would stop sharing. The files would stay.");
  if (off) {
    const wasOn = await stopSharing(projects);
    return print(wasOn ? "Sharing is off. The files stay, and are still read." : "Sharing was not on here.");
  }
  const { projectId, folder, isOn, files, warnings } = await planSharing(projects);
  for (const warning of warnings) warn(warning);
  print(
    files.size > 0
      ? `${counted(files.size, "file")} to write in ${folder}:`
      : `There is nothing to write in ${folder} now.`,
  );
  for (const [name, { body }] of files) print(`  ${name}\n      ${shorten(firstLine(body.note), PREVIEW_TOKENS)}`);
  if (dryRun) return;
  if (!isOn) print(`From now on, each decision, risk, task and summary of ${projectId} is written there too.`);
  if (!yes && (files.size > 0 || !isOn)) {
    // Elsewhere a question that nobody can answer is a yes. This one makes text public.
    if (!process.stdin.isTTY)
      throw new InputError("Nothing was written, since nobody could be asked.", { next: "Pass --yes." });
    if (!(await confirm("Share them with everyone who can read the repository?")))
      throw new InputError("Nothing was written.");
  }
  print(`Wrote ${counted(await startSharing(projects), "file")}. Sharing is on. Nothing is committed for you.`);
}
