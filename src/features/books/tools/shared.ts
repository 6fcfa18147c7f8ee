import { Name, Path } from "../../../tool/arguments.ts";

export const inBook = {
  book: Path.trim().optional().meta({ doc: "The book's slug or folder. By default, the one that was last loaded." }),
};
export const ofChapter = {
  ...inBook,
  chapter: Name.meta({ doc: "The chapter's number, or its title if it has no number." }),
};
