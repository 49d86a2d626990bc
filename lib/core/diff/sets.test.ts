import fc from "fast-check";
import { expect, test } from "vitest";
import { Catalogue } from "@/lib/core/providers/catalogue";
import { compactSchemas } from "@/lib/core/providers/compact";
import { ACME } from "@/lib/core/providers/testing";
import { comparePlans } from "./compare-plans";
import { diffPlan } from "./plans";
import { entry, planWith, stateDiffFrom, stateWith } from "./testing";
import { diffValues } from "./values";

const schemas = compactSchemas(ACME);
const layout = new Catalogue(schemas).layout({ mode: "managed", type: "acme_gate" });
const brief = (rows) => rows.map(({ label, op, only }) => `${only ?? op} ${label}`);
const rule = (port, cidr_blocks) => ({ from_port: port, cidr_blocks });
const [web, ssh] = [rule(443, ["a", "b"]), rule(22, ["c"])];

function everyWay(type, before, after) {
  const address = `${type}.a`;
  const planned = (value) => planWith([entry(address, null, value)]);
  const drifted = diffPlan(planWith([], { resource_drift: [entry(address, before, after)] })).drift;
  return [
    stateDiffFrom(stateWith([[address, before]]), stateWith([[address, after]])).changes,
    comparePlans(planned(before), planned(after)).changes,
    diffPlan(planWith([entry(address, before, after)])).changes.filter(({ attributes }) => attributes.length > 0),
    drifted.filter(({ relevant }) => relevant),
  ].map((changes) => changes.map(({ attributes }) => brief(attributes)));
}

test.each([
  ["a set in a new order", "aws_security_group", { ingress: [web, ssh] }, { ingress: [ssh, web] }, []],
  [
    "a true list in a new order, inside a set that moved too",
    "aws_security_group",
    { ingress: [web, ssh] },
    { ingress: [ssh, rule(443, ["b", "a"])] },
    [["order ingress[from_port=443].cidr_blocks"]],
  ],
  [
    "a member added to a reordered set",
    "aws_lb",
    { subnets: ["a", "b"] },
    { subnets: ["b", "c", "a"] },
    [["add subnets[1]"]],
  ],
  ["a type that no schema has", "other_group", { ingress: [web, ssh] }, { ingress: [ssh, web] }, [["order ingress"]]],
  ["a list in a document", "aws_lb", { subnets: '["a","b"]' }, { subnets: '["b","a"]' }, [["order subnets"]]],
])("states, plans and drift agree on %s", (_, type, before, after, changes) => {
  expect(everyWay(type, before, after)).toEqual([changes, changes, changes, changes]);
});

test("a reordered set does not hide a change of Terraform's own records", () => {
  const side = (subnets, dependencies) => stateWith([["aws_lb.a", { subnets }, { dependencies }]]);
  const { changes } = stateDiffFrom(side(["a", "b"], []), side(["b", "a"], ["aws_vpc.main"]));
  expect(changes).toMatchObject([{ attributes: [], notes: ["It now depends on aws_vpc.main."] }]);
});

test("a mark that moves with its member of a set neither comes nor goes", () => {
  const marks = { before_sensitive: { subnets: [true, false] }, after_sensitive: { subnets: [false, true] } };
  const plan = planWith([entry("aws_lb.a", { subnets: ["a", "b"] }, { subnets: ["b", "a"] }, marks)]);
  expect(diffPlan(plan).changes[0].attributes).toEqual([]);
});

test("an item of a true list that is edited and moved shows both", () => {
  const [a, b] = [
    { name: "a", ports: [1] },
    { name: "b", ports: [2] },
  ];
  const rows = diffValues({ rule: [a, b] }, { rule: [b, { ...a, ports: [3] }] }, { layout });
  expect(brief(rows)).toEqual(["order rule", "change rule[name=a].ports[0]"]);
  expect(rows[0].after).toEqual([b, a]);
});

test("a team's schema serves plans and their actions", () => {
  const plan = (zones) =>
    planWith([entry("acme_gate.a", null, { zones })], {
      action_invocations: [{ address: "action.acme_ring.a", type: "acme_ring", config_values: { bells: zones } }],
    });
  const [a, b] = [plan(["x", "y"]), plan(["y", "x"])];
  const sizes = ({ changes, invocationChanges }) => [changes.length, invocationChanges.length];
  expect([sizes(comparePlans(a, b)), sizes(comparePlans(a, b, schemas))]).toEqual([
    [1, 1],
    [0, 0],
  ]);
});

const few = (item) => fc.array(item, { maxLength: 3 });
const word = fc.constantFrom("a", "b", "c");
const gate = fc.record({
  zones: few(word),
  steps: few(word),
  waves: few(few(word)),
  rule: few(fc.record({ name: word, ports: few(fc.nat(2)), guard: few(fc.record({ name: word })) })),
});
const runs = { seed: 20_260_102, numRuns: 400 };

/** Written from the schema, without `Layout`. */
function withSets({ zones, steps, waves, rule: rules }, arrange) {
  const inside = rules.map(({ name, ports, guard }) => ({ name, ports: arrange(ports), guard: arrange(guard) }));
  return { zones: arrange(zones), steps, waves: waves.map((wave) => arrange(wave)), rule: inside };
}

const meaning = (value) => JSON.stringify(withSets(value, (set) => set.map((item) => JSON.stringify(item)).sort()));
const reversed = (value) => withSets(value, (set) => set.toReversed());

test("a diff under a schema is empty exactly when only the order of sets differs", () => {
  const part = fc.constantFrom("zones", "steps", "waves", "rule");
  fc.assert(
    fc.property(gate, gate, part, (a, other, key) => {
      expect(diffValues(a, reversed(a), { layout })).toEqual([]);
      for (const changed of [other[key], a[key].toReversed()]) {
        const b = reversed({ ...a, [key]: changed });
        expect(diffValues(a, b, { layout }).length === 0).toBe(meaning(a) === meaning(b));
      }
    }),
    runs,
  );
});

test("the rows of a set are exactly the members that leave and come", () => {
  const members = fc.uniqueArray(fc.constantFrom(..."abcdefg"));
  fc.assert(
    fc.property(members, members, (a, b) => {
      const rows = diffValues({ zones: a }, { zones: b }, { layout });
      const side = (name) => rows.flatMap((row) => row[name] ?? []).sort();
      const only = (one, other) => one.filter((item) => !other.includes(item)).sort();
      expect([side("before"), side("after")]).toEqual([only(a, b), only(b, a)]);
    }),
    runs,
  );
});
