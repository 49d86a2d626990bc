import fc from "fast-check";
import { expect, test } from "vitest";
import { dropImplied, stateResources } from "./resources";
import { viewGraph } from "./view";

function reach(needs: Map<string, Set<string>>) {
  return [...needs].map(([, direct]) => {
    const seen = new Set(direct);
    for (const node of seen) for (const next of needs.get(node) ?? []) seen.add(next);
    return [...seen].sort();
  });
}

test("dropping implied edges never changes what reaches what, even in a cycle", () => {
  const node = fc.constantFrom(..."abcdefg");
  fc.assert(
    fc.property(fc.array(fc.tuple(node, node), { maxLength: 25 }), (edges) => {
      const needs = new Map([..."abcdefg"].map((name) => [name, new Set<string>()]));
      for (const [from, to] of edges) if (from !== to) needs.get(from)?.add(to);
      const before = reach(needs);
      dropImplied(needs);
      expect(reach(needs)).toEqual(before);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("instances fold into their resource, and only direct dependencies are drawn", () => {
  const resources = stateResources([
    { address: "x.a", dependencies: [] },
    { address: 'module.m["k"].x.b[0]', dependencies: ["x.a", "x.gone"] },
    { address: 'module.m["k"].x.b[1]', dependencies: ["x.a"] },
    { address: "module.m.module.n.x.c", dependencies: ["x.a", "module.m.x.b"] },
  ]);
  expect(viewGraph(resources, {}).edges).toEqual([{ from: "module.m", needs: "x.a" }]);
  const { nodes, edges } = viewGraph(resources, { open: "module.m" });
  expect(nodes.find(({ id }) => id === "module.m.x.b")?.instances).toBe(2);
  expect(edges).toEqual([
    { from: "module.m.x.b", needs: "x.a" },
    { from: "module.m.module.n", needs: "module.m.x.b" },
  ]);
});

test("thousands of resources give a bounded drawing that says what it left out, and any of them can be found", () => {
  const leaves = Array.from({ length: 5000 }, (_, n) => ({ address: `x.leaf${n}`, dependencies: ["x.root"] }));
  const resources = stateResources([...leaves, { address: "x.root", dependencies: [] }]);
  for (const query of [{}, { focus: "x.root" }]) {
    const { nodes, omitted } = viewGraph(resources, query);
    expect(nodes.length).toBeLessThanOrEqual(120);
    expect([nodes[0]?.id, nodes.length + omitted]).toEqual(["x.root", 5001]);
  }
  expect(viewGraph(resources, { focus: "x.root" }).focus?.neededBy.total).toBe(5000);
  expect(viewGraph(resources, { find: "LEAF4999" }).found?.items.map(({ id }) => id)).toEqual(["x.leaf4999"]);
});
