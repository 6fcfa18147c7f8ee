import { runInNewContext } from "node:vm";
import * as z from "zod";
import { parseObject } from "../../../lib/importing.ts";
import type { Canvas } from "./canvas.ts";
import { Title } from "./imported.ts";

/** The pattern is a model's, and may never finish. */
const PATTERN_MS = 1000;

const Creation = z.object({ name: Title, type: z.string().default("document"), content: z.string() });
const Update = z.object({ pattern: z.string(), replacement: z.string(), multiple: z.boolean().nullish() });
const Updates = z.object({ updates: z.array(Update) });

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", "\\": "\\" };

/** The service runs these with Python's `re`, in which "." takes line ends too. */
function applyUpdate(text: string, { pattern, replacement, multiple }: z.output<typeof Update>): string | undefined {
  if (/^(?:\(\?s\))?\^?\.[*+]\$?$/.test(pattern)) return replacement;
  const [inline = "", flags = ""] = pattern.match(/^\(\?([ims]+)\)/) ?? [];
  const source = pattern
    .slice(inline.length)
    .replace(/\(\?P</g, "(?<")
    .replace(/\\A/g, "^")
    .replace(/\\Z/g, "$");
  const template = replacement.replace(/\$|\\(?:g<(\d+)>|([1-9])|([nt\\]))/g, (whole, group, digit, letter) =>
    whole === "$" ? "$$" : letter ? (ESCAPES[letter] ?? letter) : `$0${group ?? digit}`.replace("$00", "$$&"),
  );
  try {
    const expression = new RegExp(source, [...new Set(`s${flags}${multiple ? "g" : ""}`)].join(""));
    const script = "text.search(expression) < 0 ? undefined : text.replace(expression, template)";
    return runInNewContext(script, { text, expression, template }, { timeout: PATTERN_MS });
  } catch {
    return undefined;
  }
}

/** Replays one call of the canvas tool on the document `id`. */
export function replayCanvasCall(canvas: Canvas, id: string, payload: string): void {
  const call = parseObject(payload);
  const [creation, updates] = [Creation.safeParse(call).data, Updates.safeParse(call).data?.updates];
  if (creation) canvas.write(id, creation.content, { title: creation.name, kind: creation.type.split("/")[0] });
  else if (!updates) canvas.problems.push("a canvas cannot be read, and was left out");
  else
    canvas.edit(id, (content) =>
      updates.reduce<string | undefined>(
        (text, update) => (text === undefined ? text : applyUpdate(text, update)),
        content,
      ),
    );
}
