import { expect, test } from "vitest";
import { guidingEdges, layOut } from "./layout";

const ids = Array.from({ length: 120 }, (_, n) => `r${n}`);
const nodes = ids.map((id) => ({ id, kind: "resource" as const, module: "", instances: 1, actions: {} }));
const edgesWhere = (linked: (from: number, needs: number) => boolean) =>
  ids.flatMap((from, a) => ids.filter((_, b) => a !== b && linked(a, b)).map((needs) => ({ from, needs })));

test("a dense graph is laid out by one edge a node, and what is needed still stands to the left", () => {
  for (const edges of [
    edgesWhere((a, b) => a >= 40 && b < 40),
    edgesWhere((a, b) => b < a && (a * 7 + b * b) % 11 === 0),
  ]) {
    expect(guidingEdges(edges).length).toBeLessThan(nodes.length);
    const places = layOut({ nodes, edges });
    expect(edges.filter(({ from, needs }) => places.get(needs)!.x >= places.get(from)!.x)).toEqual([]);
  }
});

test("modules that need one another each get a place of their own", () => {
  const places = layOut({ nodes, edges: edgesWhere((a, b) => (a + b) % 9 === 0) });
  expect(new Set([...places.values()].map(({ x, y }) => `${x} ${y}`)).size).toBe(nodes.length);
});

test("a small graph is laid out by all its edges", () => {
  const edges = edgesWhere((a, b) => a < 6 && b < a);
  expect(guidingEdges(edges)).toEqual(edges);
});
