import { DAY_MS } from "../lib/dates.ts";
import type { Journal } from "../storage/log/journal.ts";
import type { Model } from "./catalogue.ts";

/** A server may be upgraded, or a plan changed, so even a lasting habit is tried again after this. */
const USUAL_MS = 30 * DAY_MS;

/** What has been learned, from its refusals, of how a model must be asked. */
export interface Habits {
  /** Its thinking needs at least this output limit. */
  leastOutput?: number;
  mostOutput?: number;
  /** What the prompt and the output limit may come to together. */
  mostTotal?: number;
  limitField?: "max_tokens" | "max_completion_tokens";
  usesResponses?: boolean;
  lacksTools?: boolean;
  lacksImages?: boolean;
}

type Kept = { [Name in keyof Habits]?: { value: Habits[Name]; until: number } };

const nameRecord = ({ name, provider }: Model): string => `model ${name} ${provider.baseUrl ?? ""}`;

/** They are kept in the store, so that each new process need not pay to learn them again. */
export class HabitBook {
  readonly #known = new Map<string, Kept>();

  async read(journal: Journal, model: Model): Promise<Habits> {
    const name = nameRecord(model);
    const kept: Kept =
      this.#known.get(name) ?? JSON.parse((await journal.read(({ cursors }) => cursors.find(name))) ?? "{}");
    this.#known.set(name, kept);
    return Object.fromEntries(
      Object.entries(kept).flatMap(([habit, { value, until }]) => (until > Date.now() ? [[habit, value]] : [])),
    );
  }

  async learn(journal: Journal, model: Model, habits: Habits, lastsMs = USUAL_MS): Promise<void> {
    const name = nameRecord(model);
    const learned = Object.entries(habits).map(([habit, value]) => [habit, { value, until: Date.now() + lastsMs }]);
    const kept = { ...this.#known.get(name), ...Object.fromEntries(learned) };
    this.#known.set(name, kept);
    // This process knows it in any case, and the reply that is waiting must not be lost for it.
    await journal.bookkeep(async ({ cursors }) => cursors.save(name, JSON.stringify(kept))).catch(() => {});
  }
}
