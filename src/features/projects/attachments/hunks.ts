const CONTEXT_LINES = 3;

/** Of a patch whose context is the whole file, the lines near its changes, as git would have cut it. */
export function cutToHunks(patch: string): string {
  const lines = patch.split("\n");
  const isChange = (line: string): boolean => /^[+-]/.test(line);
  const output: string[] = [];
  let hunk: { old: number; now: number; lines: string[] } | undefined;
  const close = (): void => {
    if (!hunk) return;
    const describe = (start: number, absent: string): string => {
      const count = hunk?.lines.filter((line) => !line.startsWith(absent) && !line.startsWith("\\")).length;
      return `${count ? start : start - 1},${count}`;
    };
    output.push(`@@ -${describe(hunk.old, "+")} +${describe(hunk.now, "-")} @@\n${hunk.lines.join("\n")}`);
    hunk = undefined;
  };
  let [old, now, bodyStart] = [1, 1, -1];
  for (const [index, line] of lines.entries()) {
    if (line.startsWith("@@") || line.startsWith("diff --git ")) {
      close();
      [old, now, bodyStart] = [1, 1, line.startsWith("@@") ? index + 1 : -1];
      if (bodyStart >= 0) continue;
    }
    if (bodyStart < 0) output.push(line);
    else if (lines.slice(Math.max(bodyStart, index - CONTEXT_LINES), index + CONTEXT_LINES + 1).some(isChange)) {
      hunk ??= { old, now, lines: [] };
      hunk.lines.push(line);
    } else close();
    if (/^[ -]/.test(line)) old++;
    if (/^[ +]/.test(line)) now++;
  }
  close();
  return output.join("\n");
}
