import type { MessageBody } from "../entries.ts";
import type { Canvas } from "./canvas.ts";

/** One conversation of a chat service's export, on the branch that its user last saw. */
export interface Conversation {
  id: string;
  title: string | undefined;
  at: string | undefined;
  /** `known` is the text by which a turn is recognised in a later import, if that is not what is stored. */
  turns: { id: string; at: string | undefined; body: MessageBody; known?: string }[];
  canvas: Canvas;
}

/** The nodes from the root to `leaf`. A cycle or a missing parent ends the walk. */
export function branchTo<Node>(leaf: Node | undefined, findParent: (node: Node) => Node | undefined): Node[] {
  const branch = new Set<Node>();
  for (let node = leaf; node !== undefined && !branch.has(node); node = findParent(node)) branch.add(node);
  return [...branch].reverse();
}
