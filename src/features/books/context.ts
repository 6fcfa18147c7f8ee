import type { Embeddings } from "../../models/embeddings/embeddings.ts";
import type { Models } from "../../models/models.ts";
import type { Library } from "./library.ts";

export interface BooksContext {
  library: Library;
  models: Models;
  embeddings: Embeddings;
}
