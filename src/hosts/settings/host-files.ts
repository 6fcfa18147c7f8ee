import { SettingsFile } from "./settings-file.ts";
import { TextFile } from "./text-file.ts";

/** The files of one host. Each is opened once, since one may hold both its servers and its hooks. */
export class HostFiles {
  readonly #settings = new Map<string, SettingsFile>();
  readonly #texts = new Map<string, TextFile>();

  settings(path: string): SettingsFile {
    const file = this.#settings.get(path) ?? new SettingsFile(path);
    this.#settings.set(path, file);
    return file;
  }

  text(path: string): TextFile {
    const file = this.#texts.get(path) ?? new TextFile(path);
    this.#texts.set(path, file);
    return file;
  }

  get changed(): TextFile[] {
    return [...this.#settings.values(), ...this.#texts.values()].filter(({ isChanged }) => isChanged);
  }
}
