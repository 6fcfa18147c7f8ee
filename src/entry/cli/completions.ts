import type { Command } from "commander";
import { quoteForPosix as quote } from "../../hosts/command-line.ts";

export const SHELLS = ["bash", "zsh", "fish"] as const;

/** What may be typed after some commands. */
interface Level {
  /** As in `token create`. Empty at the top. */
  path: string;
  commands: Command[];
  /** The values that its first argument takes, if they are few. */
  choices: string[];
  options: { flag: string; description: string; hasValue: boolean }[];
}

function listLevels(command: Command, path = ""): Level[] {
  const help = command.createHelp();
  const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].flatMap(
    ({ long, description, required }) => (long ? { flag: long, description, hasValue: required } : []),
  );
  const commands = [...command.commands];
  const below = commands.flatMap((each) => listLevels(each, `${path} ${each.name()}`.trim()));
  return [{ path, commands, choices: command.registeredArguments[0]?.argChoices ?? [], options }, ...below];
}

const listWords = ({ commands, choices }: Level): string[] => [...commands.map((each) => each.name()), ...choices];
/** A pattern for every path that has a level. */
const matchPaths = (levels: Level[]): string =>
  levels
    .slice(1)
    .map(({ path }) => quote(path))
    .join("|");

const renderBash = (name: string, levels: Level[]): string => `_${name}() {
  local at="" word words options current="\${COMP_WORDS[COMP_CWORD]}"
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case "\${at:+$at }$word" in ${matchPaths(levels)}) at="\${at:+$at }$word" ;; esac
  done
  case "$at" in
${levels.map((level) => `    ${quote(level.path)}) words=${quote(listWords(level).join(" "))} options=${quote(level.options.map(({ flag }) => flag).join(" "))} ;;`).join("\n")}
  esac
  [[ $current == -* ]] && words=$options
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}
complete -o default -F _${name} ${name}`;

function renderZsh(name: string, levels: Level[]): string {
  const renderCase = ({ path, commands, choices, options }: Level): string => {
    const named = [...commands.map((each) => `${each.name()}:${each.description()}`), ...choices];
    const flags = options.map(({ flag, description }) => `${flag}:${description}`);
    return `    ${quote(path)}) named=(${named.map(quote).join(" ")}) flags=(${flags.map(quote).join(" ")}) ;;`;
  };
  return `#compdef ${name}
_${name}() {
  local at="" word; local -a named flags
  for word in \${words[2,CURRENT-1]}; do
    case "\${at:+$at }$word" in ${matchPaths(levels)}) at="\${at:+$at }$word" ;; esac
  done
  case "$at" in
${levels.map(renderCase).join("\n")}
  esac
  if [[ $PREFIX == -* ]]; then _describe option flags; else _describe command named || _files; fi
}
if [[ $funcstack[1] == _${name} ]]; then _${name} "$@"; else compdef _${name} ${name}; fi`;
}

function renderFish(name: string, levels: Level[]): string {
  const lines = levels.flatMap(({ path, commands, choices, options }) => {
    const start = `complete -c ${name} -n "__${name}_is_at ${quote(path)}"`;
    return [
      ...commands.map((each) => `${start} -f -a ${each.name()} -d ${quote(each.description())}`),
      ...(choices.length > 0 ? [`${start} -f -a ${quote(choices.join(" "))}`] : []),
      ...options.map(
        ({ flag, description, hasValue }) =>
          `${start} -l ${flag.slice(2)}${hasValue ? " -r" : ""} -d ${quote(description)}`,
      ),
    ];
  });
  return `function __${name}_is_at
    set -l at
    for word in (commandline -opc)[2..]
        contains -- (string join ' ' -- $at $word) ${matchPaths(levels).replaceAll("|", " ")}; and set -a at $word
    end
    test "$at" = "$argv[1]"
end
${lines.join("\n")}`;
}

/** A script that completes the program's commands and options. It starts nothing when Tab is pressed. */
export function renderCompletions(program: Command, shell: (typeof SHELLS)[number]): string {
  return { bash: renderBash, zsh: renderZsh, fish: renderFish }[shell](program.name(), listLevels(program));
}
