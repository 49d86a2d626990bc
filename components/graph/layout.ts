import dagre from "@dagrejs/dagre";
import type { GraphView } from "@/lib/graph/model";

export const NODE_SIZE = { width: 248, height: 48 };
const GAP = 16;

export type Point = { x: number; y: number };

/** What is needed stands left of what needs it. Nodes with no edge go in a grid below, not in one tall column. */
export function layOut({ nodes, edges }: Pick<GraphView, "nodes" | "edges">): Map<string, Point> {
  const linked = new Set(edges.flatMap(({ from, needs }) => [from, needs]));
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: GAP, ranksep: 56 });
  for (const id of linked) graph.setNode(id, { ...NODE_SIZE });
  for (const { from, needs } of edges) graph.setEdge(needs, from, {});
  if (linked.size > 0) dagre.layout(graph);
  const places = new Map<string, Point>();
  for (const id of linked) {
    const { x, y } = graph.node(id);
    places.set(id, { x: x - NODE_SIZE.width / 2, y: y - NODE_SIZE.height / 2 });
  }
  const [across, down] = [NODE_SIZE.width + GAP, NODE_SIZE.height + GAP];
  const top = Math.max(0, ...[...places.values()].map(({ y }) => y + down + GAP));
  const alone = nodes.filter(({ id }) => !linked.has(id));
  const columns = Math.max(3, Math.round(Math.sqrt(alone.length / 2.5)));
  for (const [index, { id }] of alone.entries())
    places.set(id, { x: (index % columns) * across, y: top + Math.floor(index / columns) * down });
  return places;
}
