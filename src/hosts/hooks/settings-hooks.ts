import type { HookFormat, InstalledHook, WantedHook } from "../host.ts";
import type { Path, SettingsFile } from "../settings/settings-file.ts";

/** Longer than any hook's own deadline. */
const HOOK_SECONDS = 10;
const NAMES_HOST = /(?:main\.js|throughline).* --agent [\w-]+ hook ([\w-]+)$/;
/** As a person would write it, or as the first release did. Other programs have hooks of these names too. */
const BARE =
  /(?:throughline(?:-mcp)?(?:@\S+)?['"]?(?: --.+)? hook ([\w-]+)|dist\/main\.js['"]?(?: --.+)? hook (session-start))$/;

interface Layout extends Pick<HookFormat, "file" | "events"> {
  entry(command: string, seconds: number): Record<string, unknown>;
  /** An event lists groups, each with a matcher and its `hooks`. Otherwise it lists the hooks themselves. */
  isGrouped?: boolean;
  goesLast?: boolean;
  /** Of the file's format, where the host wants it stated. */
  version?: number;
}

interface FoundHook extends InstalledHook {
  event: string;
  path: Path;
  /** What to remove with it: its group, if that has no other hook. */
  extent: Path;
}

function findOurs(file: SettingsFile, { isGrouped }: Layout): FoundHook[] {
  const listPaths = (list: Path): Path[] => file.listAt(list).map((_, index) => [...list, index]);
  return Object.keys(Object(file.at(["hooks"]))).flatMap((event) =>
    listPaths(["hooks", event]).flatMap((item) => {
      const members = isGrouped ? listPaths([...item, "hooks"]) : [item];
      return members.flatMap((path) => {
        const command = String(file.at([...path, "command"]));
        const [named, bare] = [command.match(NAMES_HOST), command.match(BARE)];
        const hook = named?.[1] ?? bare?.[1] ?? bare?.[2];
        return hook ? { event, hook, namesHost: named !== null, path, extent: members.length === 1 ? item : path } : [];
      });
    }),
  );
}

function add(
  file: SettingsFile,
  layout: Layout,
  { event, matcher, commandLine, seconds = HOOK_SECONDS }: WantedHook,
): void {
  const entry = layout.entry(commandLine, seconds);
  const place = layout.goesLast ? file.listAt(["hooks", event]).length : -1;
  file.set(["hooks", event, place], layout.isGrouped ? { matcher, hooks: [entry] } : { matcher, ...entry });
}

function write(file: SettingsFile, layout: Layout, wanted: WantedHook[]): void {
  const findFirst = (found: FoundHook[], { event, hook }: WantedHook): FoundHook | undefined =>
    found.find((ours) => ours.event === event && ours.hook === hook);
  const findSurplus = (): FoundHook | undefined => {
    const found = findOurs(file, layout);
    return found.find((ours) => !wanted.some((hook) => findFirst(found, hook) === ours));
  };
  if (layout.version && wanted.length > 0 && !file.at(["version"])) file.set(["version"], layout.version);
  for (const hook of wanted) {
    const known = findFirst(findOurs(file, layout), hook);
    // What the user has changed in it, such as its timeout, stays.
    if (known) file.set([...known.path, "command"], hook.commandLine);
    else add(file, layout, hook);
  }
  // One at a time, since each removal moves the others.
  for (let surplus = findSurplus(); surplus; surplus = findSurplus()) file.remove(surplus.extent);
  if (layout.version && file.isChanged && Object.keys(Object(file.at([]))).join() === "version")
    file.remove(["version"]);
}

/** For a host whose settings list commands under `hooks`, by event. */
export function hooksInSettings(layout: Layout): HookFormat {
  return {
    file: layout.file,
    events: layout.events,
    list: (files, path) => findOurs(files.settings(path), layout),
    write: (files, path, wanted) => write(files.settings(path), layout, wanted),
  };
}
