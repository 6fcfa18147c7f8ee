import * as z from "zod";
import { derivedId } from "../../../storage/log/entry.ts";
import { type ImportedItem, type ImportedThread, Label, parseAs, parseTime, turnItem } from "./imported.ts";

const ROLES = new Map(Object.entries({ human: "user", ai: "assistant", model: "assistant", bot: "assistant" }));

const Part = z.union([z.string(), z.object({ text: z.string().default("") }).transform(({ text }) => text)]);

const Turn = z.object({
  role: Label.pipe(z.string()).transform((role) => ROLES.get(role.toLowerCase()) ?? role.toLowerCase()),
  content: z.union([z.string(), z.array(Part).transform((parts) => parts.filter(Boolean).join("\n"))]),
  name: Label,
  model: Label,
  ts: z.unknown().optional(),
});

function withLowerCaseFields(element: unknown): unknown {
  if (typeof element !== "object" || element === null) return element;
  return Object.fromEntries(Object.entries(element).map(([name, value]) => [name.toLowerCase(), value]));
}

export const turnIn = (element: unknown): z.infer<typeof Turn> | undefined =>
  Turn.safeParse(withLowerCaseFields(element)).data;

/**
 * Reads one transcript's turns, in order. A timed turn is known by what it says and when, so a file that has lost
 * its first turns still matches. An untimed one is known by all that came before it: "ok" alone could be any "ok".
 */
export class Transcript {
  readonly #findThread: (at: string | undefined) => ImportedThread;
  readonly #repeats = new Map<string, number>();
  #thread: ImportedThread | undefined;
  #previous = "";
  #lastAt: string | undefined;
  /** How many turns had a `ts` that is no time. */
  unreadableTimes = 0;

  constructor(describeThread: (at: string | undefined) => ImportedThread) {
    this.#findThread = describeThread;
  }

  read(element: unknown): ImportedItem {
    const { ts, ...body } = parseAs(Turn, withLowerCaseFields(element), "a turn");
    const at = parseTime(ts);
    if (ts && !at) this.unreadableTimes++;
    const id = derivedId(body.role, body.name, body.content.replaceAll("\r\n", "\n"), at ?? this.#previous);
    const repeats = this.#repeats.get(id) ?? 0;
    if (at) this.#repeats.set(id, repeats + 1);
    this.#previous = id;
    this.#lastAt = at ?? this.#lastAt;
    this.#thread ??= this.#findThread(at);
    return turnItem(this.#thread, [id, repeats], body, this.#lastAt);
  }
}
