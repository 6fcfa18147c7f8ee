import { readFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../lib/errors.ts";
import type { HookFormat, WantedHook } from "../host.ts";
import { DIST } from "../runtime.ts";

const OPENING = "// Written by `throughline install`";

interface Plugin extends Pick<HookFormat, "file" | "events"> {
  /** A file that the build copies. Its empty `COMMANDS` is filled with a command for each event. */
  template: string;
}

function render({ template }: Plugin, wanted: WantedHook[]): string {
  const lines = wanted.map(({ event, launch }) => `  ${event}: ${JSON.stringify([launch.command, ...launch.args])},\n`);
  return readFileSync(join(DIST, template), "utf8").replace("COMMANDS = {}", () => `COMMANDS = {\n${lines.join("")}}`);
}

/** For a host that has no command hooks, but loads JavaScript. The whole file is ours. */
export function hooksInPlugin(plugin: Plugin): HookFormat {
  return {
    file: plugin.file,
    events: plugin.events,
    list: (files, path) =>
      [...files.text(path).text.matchAll(/"hook",\s*"([\w-]+)"/g)].map(([, hook = ""]) => ({ hook, namesHost: true })),
    write: (files, path, wanted) =>
      files.text(path).change((text) => {
        const isOurs = text === "" || text.startsWith(OPENING);
        if (wanted.length === 0) return isOurs ? "" : text;
        if (!isOurs) throw new InputError("it is a plugin that install did not write");
        return render(plugin, wanted);
      }),
  };
}
