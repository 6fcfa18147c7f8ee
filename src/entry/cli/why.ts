import type { Context } from "../../app/context.ts";
import { ConversationState } from "../../app/recall/conversation-state.ts";
import { recallForPrompt } from "../../app/recall/for-prompt.ts";
import { realPath } from "../../features/projects/identity/locate.ts";
import { resolvePath } from "../../lib/paths.ts";
import { firstLine } from "../../lib/text/tokens.ts";
import { print, table } from "./terminal.ts";

const PREVIEW_TOKENS = 12;
const MAX_TERMS = 20;

const round = (value: number): number => Number(value.toFixed(2));

/** Shows what the prompt hook would give a conversation that has been given nothing yet, and why. */
export async function why(context: Context, words: string[], { file = [] }: { file?: string[] }): Promise<void> {
  const { home, workingFolder } = context.config;
  const state = new ConversationState(home, undefined);
  state.record(
    "touched",
    file.map((typed) => realPath(resolvePath(typed, workingFolder))),
  );
  const { text, selection, candidates } = await recallForPrompt(context, { state }, words.join(" "));
  const { weights, promptRarity, needed, searched } = selection;
  const terms = [...weights].sort((a, b) => b[1] - a[1]).slice(0, MAX_TERMS);
  const rows = selection.candidates.map(({ hit, coverage }, index) => {
    const record = candidates[index];
    const preview = firstLine(record?.text(PREVIEW_TOKENS) ?? "");
    return [
      record?.id ?? "",
      record?.kind ?? "",
      round(hit.score),
      round(coverage),
      round(coverage / promptRarity),
      preview,
    ];
  });
  print(text ? `The agent would be given:\n\n${text}` : "The agent would be given nothing.");
  print(`\nSearched ${searched} entries. The prompt's terms have a rarity of ${round(promptRarity)} in all.`);
  if (terms.length > 0) print(`Found: ${terms.map(([term, weight]) => `${term} ${round(weight)}`).join(", ")}.`);
  print(
    `A match must hold a rarity of ${round(needed.outright)}, and a share of ${round(needed.share)} of the prompt's.`,
  );
  if (rows.length > 0) print(`\n${table([["Id", "Kind", "Score", "Rarity", "Share", "Text"], ...rows])}`);
}
