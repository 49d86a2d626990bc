import dagre from "@dagrejs/dagre";
import { groupBy } from "@/lib/core/lists/group-by";
import type { GraphView } from "@/lib/insight/graph/model";

export const NODE_SIZE = { width: 248, height: 48 };
const GAP = 16;

export type Point = { x: number; y: number };

type Edges = GraphView["edges"];

/** Dagre's work grows with the columns that edges cross, to minutes for a hundred well-connected nodes. */
const MOST_CROSSED = 150;

/** The edges that decide the layout: all of them if they are few, or else each node's edge to its deepest need. */
export function guidingEdges(edges: Edges): Edges {
  const leaving = groupBy(edges, ({ from }) => from);
  const depths = new Map<string, number>();
  const deepest: Edges = [];
  function depthOf(id: string): number {
    const known = depths.get(id);
    if (known !== undefined) return known;
    // Collapsed modules can need one another. An edge back to a node under way counts for nothing.
    depths.set(id, -1);
    let depth = 0;
    let chosen: Edges[number] | undefined;
    for (const edge of leaving.get(id) ?? []) {
      const through = depthOf(edge.needs) + 1;
      if (through > depth) [depth, chosen] = [through, edge];
    }
    if (chosen) deepest.push(chosen);
    depths.set(id, depth);
    return depth;
  }
  const crossed = edges.reduce((sum, { from, needs }) => sum + Math.abs(depthOf(from) - depthOf(needs)), 0);
  return crossed > MOST_CROSSED ? deepest : edges;
}

/** What is needed stands left of what needs it. Nodes with no edge go in a grid below, not in one tall column. */
export function layOut({ nodes, edges }: Pick<GraphView, "nodes" | "edges">): Map<string, Point> {
  const linked = new Set(edges.flatMap(({ from, needs }) => [from, needs]));
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: GAP, ranksep: 56 });
  for (const id of linked) graph.setNode(id, { ...NODE_SIZE });
  for (const { from, needs } of guidingEdges(edges)) graph.setEdge(needs, from, {});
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
