/** A file, some of its lines, or its changes, as a model is shown them. */
export interface Attachment {
  /** From the top of its project, with any range of lines. */
  name: string;
  kind: "file" | "diff";
  /** Credentials are masked. An image has none. */
  text: string;
  image?: { mediaType: string; bytes: Uint8Array };
}

export interface Omission {
  name: string;
  reason: string;
}

/** Paths, folders and globs, each from the top of one project's folder. */
export interface FileSelection {
  top: string;
  patterns: string[];
}

export interface Attached {
  attachments: Attachment[];
  omitted: Omission[];
  /** The project's notes that cite any of them, each as a line. */
  notes: string[];
}
