import { isDeepStrictEqual } from "node:util";
import { stripComments } from "jsonc-parser";
import * as json from "./json-edits.ts";
import { TextFile } from "./text-file.ts";
import * as toml from "./toml-edits.ts";
import { valueAt } from "./value-at.ts";

export type Path = (string | number)[];

const completeJson = (text: string): string =>
  stripComments(text).trim() === "" ? `${text.trim() && `${text.trimEnd()}\n`}{}\n` : text;

/** A host's JSON or TOML file. */
export class SettingsFile extends TextFile {
  readonly #format: typeof json;
  /** Claude Code's file can hold megabytes, so it is parsed once for each change. */
  #parsed: { text: string; settings: unknown } | undefined;

  constructor(path: string) {
    const format = path.endsWith(".toml") ? toml : json;
    super(path, format === json ? completeJson : undefined);
    this.#format = format;
    this.explaining(() => this.at([]));
  }

  at(path: Path): unknown {
    if (this.#parsed?.text !== this.text) this.#parsed = { text: this.text, settings: this.#format.read(this.text) };
    return valueAt(this.#parsed.settings, path);
  }

  /** Empty unless the value there is a list. */
  listAt(path: Path): unknown[] {
    const value = this.at(path);
    return Array.isArray(value) ? value : [];
  }

  set(path: Path, value: unknown): void {
    const plain: unknown = JSON.parse(JSON.stringify(value));
    if (!isDeepStrictEqual(this.at(path), plain)) this.change((text) => this.#format.set(text, path, plain));
  }

  remove(path: Path): void {
    if (this.at(path) !== undefined) this.change((text) => this.#format.remove(text, path));
  }
}
