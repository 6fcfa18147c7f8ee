/** Where a credential stands in a text, and what it is called. */
export interface Credential {
  start: number;
  end: number;
  kind: string;
}

export interface Shape {
  kind: string;
  /** With the flags `dg`. The group that takes part in a match is what is masked. */
  pattern: RegExp;
  /** The stretches in which to look. They do not overlap, so a long command is read once, however it repeats. */
  within?: RegExp;
  accepts?: (secret: string) => boolean;
}

export const pattern = (text: TemplateStringsArray, ...parts: string[]): RegExp =>
  new RegExp(String.raw(text, ...parts), "dg");

function matchShape({ kind, pattern, accepts }: Shape, text: string, offset: number): Credential[] {
  return matchAll(text, pattern).flatMap(({ indices }) => {
    const [start = 0, end = 0] = indices?.slice(1).find(Boolean) ?? [];
    return accepts?.(text.slice(start, end)) === false ? [] : { start: offset + start, end: offset + end, kind };
  });
}

/** The string's own `matchAll` copies the pattern each time, which takes longer than searching a short text. */
function matchAll(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches: RegExpExecArray[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) matches.push(match);
  return matches;
}

export function matchShapes(shapes: Shape[], text: string): Credential[] {
  return shapes.flatMap((shape) =>
    shape.within
      ? matchAll(text, shape.within).flatMap(({ 0: stretch, index }) => matchShape(shape, stretch, index))
      : matchShape(shape, text, 0),
  );
}
