import { Name, Path } from "../../../tool/arguments.ts";

export const inBook = { book: Path.trim().optional() };
export const ofChapter = { ...inBook, chapter: Name };
