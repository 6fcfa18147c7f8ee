export async function elapsedMs(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export const percentile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
export const formatLatency = (times) => `${[0.5, 0.95].map((at) => percentile(times, at).toFixed(1)).join(" / ")} ms`;
export const formatCount = (count) => Math.round(count).toLocaleString("en");

export async function repeat(times, work) {
  const results = [];
  while (results.length < times) results.push(await work());
  return results;
}

export function printTable(head, rows) {
  console.log(`\n${[head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n")}`);
}

/**
 * Gives each side one turn in every round, and returns each side's results. A slow moment of the machine then falls on
 * all alike, and the order is reversed after each round so that no side always follows the same one.
 */
export async function takeTurns(sides, { rounds, warmUps = 1 }, turn) {
  const results = new Map(sides.map((side) => [side, []]));
  for (let round = -warmUps; round < rounds; round++) {
    for (const side of round % 2 ? sides.toReversed() : sides) {
      const result = await turn(side);
      if (round >= 0) results.get(side).push(result);
    }
  }
  return results;
}

/** Figures by row and side. A side has a `name`, and a `size` that says in which table it is a column. */
export class Comparison {
  #rows = new Map();

  /** `value` is the number behind the text, for ratios. */
  set(row, side, text, value) {
    if (!this.#rows.has(row)) this.#rows.set(row, new Map());
    this.#rows.get(row).set(side, { text, value });
  }

  value(row, side) {
    return this.#rows.get(row).get(side).value;
  }

  setLatency(row, side, times) {
    this.set(row, side, formatLatency(times), percentile(times, 0.5));
  }

  /** Times `work` on each side in turn. A side's own `callsPerTurn` holds over the plan's. `before` is not timed. */
  async time(row, sides, plan, work) {
    console.error(`Timing: ${row}`);
    const turn = (side) =>
      repeat(side.callsPerTurn ?? plan.callsPerTurn ?? 1, () => {
        plan.before?.(side);
        return elapsedMs(() => work(side));
      });
    for (const [side, times] of await takeTurns(sides, plan, turn)) this.setLatency(row, side, times.flat());
  }

  print(unit) {
    const sides = [...new Set([...this.#rows.values()].flatMap((cells) => [...cells.keys()]))];
    for (const size of new Set(sides.map((side) => side.size))) {
      const columns = sides.filter((side) => side.size === size);
      printTable(
        [`${formatCount(size)} ${unit}`, ...columns.map(({ name }) => name)],
        [...this.#rows].map(([row, cells]) => [row, ...columns.map((side) => cells.get(side)?.text ?? "")]),
      );
    }
  }
}

/** A row of the table of aims. `ratios` are this build's and the release's. */
export function judgeAim(name, ratios, { atLeast, atMost }, isSound = true) {
  const isMet = isSound && (atLeast ? ratios[0] >= atLeast : ratios[0] <= atMost);
  const aim = atLeast ? `${atLeast}× at least` : `${atMost}× at most`;
  return [name, ...ratios.map((ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 0)}×`), aim, isMet ? "yes" : "no"];
}
