import type { Part } from "../visit.ts";
import { artifactPage } from "./artifact.ts";
import { threadsPage } from "./list.ts";
import { jumpToTurn, threadPage } from "./thread.ts";
import { turnPage } from "./turn.ts";

export const threadsPart: Part = {
  pages: {
    "/threads": threadsPage,
    "/thread": threadPage,
    "/jump": jumpToTurn,
    "/turn": turnPage,
    "/artifact": artifactPage,
  },
};
