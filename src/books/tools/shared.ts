import { Name, Path } from "../../arguments.ts";

export const inBook = { book: Path.trim().optional() };
export const ofChapter = { ...inBook, chapter: Name };
