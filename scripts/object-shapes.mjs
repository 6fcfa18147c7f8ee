import { join } from "node:path";
import { ROOT } from "./run.mjs";

/** Where the first property stands, in each literal that begins with a spread and goes on. */
function findLeadingSpreads(node) {
  if (typeof node !== "object" || node === null) return [];
  const [first, second] = node.type === "ObjectExpression" ? node.properties : [];
  const own = first?.type === "SpreadElement" && second ? [first.start] : [];
  return [...own, ...Object.values(node).flatMap(findLeadingSpreads)];
}

/**
 * The V8 of Node 20 gives every object that is made by `{ ...a, b }` a hidden class of its own. That takes nine times as
 * long, and slows all code that reads such objects. Naming the usual prototype first means the same, and avoids it.
 */
export const sharedObjectShapes = () => ({
  name: "shared-object-shapes",
  transform(code, id) {
    if (!join(id).startsWith(join(ROOT, "src")) || !id.endsWith(".ts") || !code.includes("...")) return null;
    const starts = findLeadingSpreads(this.parse(code, { lang: "ts" })).sort((a, b) => a - b);
    return [0, ...starts].map((start, index) => code.slice(start, starts[index])).join("__proto__: Object.prototype, ");
  },
});
