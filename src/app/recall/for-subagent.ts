import { interleave } from "../../features/projects/context/candidates.ts";
import { gatherInherited, gatherNotes } from "../../features/projects/context/gather.ts";
import { isLive } from "../../features/projects/notes/notes.ts";
import { openProject, type Reading } from "../../features/projects/projects.ts";
import type { BaseContext } from "../context.ts";
import { frame, recallNote } from "./frame.ts";
import { type Audience, readForRecall } from "./operation.ts";

const SUBAGENT_TOKENS = 600;
/** More than can fit. */
const WANTED = { focus: undefined, limit: 40 };

/** The pinned notes and the decisions. A subagent gets neither the start hook's text nor the server's instructions. */
export function recallForSubagent(context: BaseContext, audience: Audience): Promise<string> {
  const recall = async (reading: Reading): Promise<string> => {
    const own = await openProject(reading.reader, reading.project);
    const [pinned, decisions, inherited] = await Promise.all([
      gatherNotes(reading, own, ({ state, isPinned }) => isLive(state) && isPinned, WANTED),
      gatherNotes(
        reading,
        own,
        ({ kind, state, isPinned }) => isLive(state) && !isPinned && kind === "decision",
        WANTED,
      ),
      gatherInherited(reading, own, WANTED),
    ]);
    const { given } = audience.state;
    // Each takes its turn, so that many decisions cannot crowd out the hubs and the user.
    const all = interleave([
      [2, [...pinned.items, ...decisions.items]],
      [1, inherited.items],
    ]).map((show) => ({
      isPinned: show(1).pinned === true,
      record: recallNote(show),
    }));
    const records = all.sort((a, b) => Number(b.isPinned) - Number(a.isPinned)).map(({ record }) => record);
    const fresh = records.filter(({ id }) => !given.has(id));
    return frame(fresh, {
      maxTokens: SUBAGENT_TOKENS,
      total: pinned.total + decisions.total + inherited.total + fresh.length - records.length,
      claim: (ids) => audience.state.claim(ids),
      describeRest: (count) => `${count} more are in list_project_notes.\n`,
    });
  };
  return readForRecall(context, audience, recall);
}
