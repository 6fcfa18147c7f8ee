import { andGoBack, type Part } from "../visit.ts";
import { biblePage, planPage, saveEntry, savePlan } from "./bible.ts";
import { castPage, mentionsPage } from "./cast.ts";
import { changesPage, restoreVersion } from "./changes.ts";
import { approve, chapterPage, saveParagraph, sendBack } from "./chapter.ts";
import { download, exchangePage, exportBook, upload } from "./exchange.ts";
import { factsPage, saveFact, storyTimePage } from "./facts.ts";
import { booksPage } from "./list.ts";
import { bookPage } from "./overview.ts";
import { continuityPage, resolve, suggestionsPage } from "./remarks.ts";
import { restoreSnapshot, snapshotPage, snapshotsPage, takeSnapshot } from "./snapshots.ts";
import { stylePage } from "./style.ts";

export const booksPart: Part = {
  pages: {
    "/books": booksPage,
    "/book": bookPage,
    "/chapter": chapterPage,
    "/changes": changesPage,
    "/suggestions": suggestionsPage,
    "/continuity": continuityPage,
    "/bible": biblePage,
    "/plan": planPage,
    "/facts": factsPage,
    "/cast": castPage,
    "/mentions": mentionsPage,
    "/story-time": storyTimePage,
    "/style": stylePage,
    "/exchange": exchangePage,
    "/download": download,
    "/snapshots": snapshotsPage,
    "/snapshot": snapshotPage,
  },
  forms: {
    "/approve": approve,
    "/send-back": sendBack,
    "/paragraph": saveParagraph,
    "/resolve": resolve,
    "/restore-version": restoreVersion,
    "/entry": andGoBack(saveEntry),
    "/plan": andGoBack(savePlan),
    "/fact": andGoBack(saveFact),
    "/export": exportBook,
    "/upload": upload,
    "/snapshots": andGoBack(takeSnapshot),
    "/restore": restoreSnapshot,
  },
};
