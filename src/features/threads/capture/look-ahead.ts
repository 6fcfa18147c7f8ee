import type { Excerpt } from "./transcript.ts";
import { isAction, MAX_ACTIONS_IN_TURN, type Stretch } from "./turns.ts";

/** Undefined while the first excerpt ends in a run of actions of which too little has been read. */
function toStretch([first, ...later]: Excerpt[], isComplete: boolean): (Excerpt & Stretch) | undefined {
  const last = first?.events.at(-1);
  if (!first || !last || !isAction(last)) return first && { ...first, ahead: [] };
  const following = later.flatMap(({ events }) => events).slice(0, MAX_ACTIONS_IN_TURN);
  const end = following.findIndex((event) => !isAction(event));
  if (end >= 0) return { ...first, ahead: following.slice(0, end) };
  return isComplete || following.length === MAX_ACTIONS_IN_TURN ? { ...first, ahead: following } : undefined;
}

/** A turn of actions is recognised by its last one, and an earlier reading may have ended that turn elsewhere. */
export async function* lookAhead(excerpts: AsyncIterable<Excerpt>): AsyncGenerator<Excerpt & Stretch> {
  const waiting: Excerpt[] = [];
  function* release(isComplete: boolean): Generator<Excerpt & Stretch> {
    for (let next = toStretch(waiting, isComplete); next; next = toStretch(waiting, isComplete)) {
      waiting.shift();
      yield next;
    }
  }
  for await (const excerpt of excerpts) {
    waiting.push(excerpt);
    yield* release(false);
  }
  yield* release(true);
}
