import { andGoBack, type Part } from "../visit.ts";
import { boardPage, changeTask } from "./board.ts";
import { projectsPage } from "./list.ts";
import { changeNote, closeTask, notePage, replaceNote } from "./note.ts";
import { notesPage, saveNewNote } from "./notes.ts";
import { overviewPage, saveSummary } from "./overview.ts";
import { decide, reviewPage } from "./review.ts";
import { timelinePage } from "./timeline.ts";

export const projectsPart: Part = {
  pages: {
    "/": projectsPage,
    "/project": overviewPage,
    "/notes": notesPage,
    "/note": notePage,
    "/board": boardPage,
    "/review": reviewPage,
    "/timeline": timelinePage,
  },
  forms: {
    "/add-note": saveNewNote,
    "/replace": replaceNote,
    "/change-note": changeNote,
    "/close": closeTask,
    "/change-task": changeTask,
    "/summary": andGoBack(saveSummary),
    "/decide": andGoBack(decide),
  },
};
