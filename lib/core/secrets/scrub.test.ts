import { expect, test } from "vitest";
import { maskState } from "./mask-state";
import { scrubPlan, scrubStored } from "./scrub";
import { contextWith, knowing, lessonsOf, planOf, seen, stateOf } from "./testing";

const SECRET = "Lt4-learned-later";
const taught = () => knowing([lessonsOf([{ attributes: { password: SECRET } }])]);

function store(raw, context = contextWith()) {
  const { instances, outputs, checks } = maskState(raw, context).state;
  return { instances, outputs: [outputs], checks: [checks] };
}

test("a secret learned later is scrubbed from values, parts, keys and outputs", () => {
  const attributes = {
    a: SECRET,
    doc: JSON.stringify({ password: "x", b: `=${SECRET}` }),
    map: { [SECRET]: 1 },
    b64: btoa(`is ${SECRET}`),
  };
  const raw = stateOf([{ attributes, key: SECRET }, { attributes: { other: "untouched-value" } }], {
    o: { value: [SECRET] },
  });
  const stored = store(raw);
  const { scrubbed } = scrubStored(stored, taught());
  expect(JSON.stringify(scrubbed)).not.toContain(SECRET);
  expect(scrubbed.instances[1]).toBe(stored.instances[1]);
  expect(scrubbed.checks[0]).toBe(stored.checks[0]);

  expect(scrubbed).toEqual(store(raw, taught()));
  expect(scrubStored(scrubbed, taught()).scrubbed.instances[0]).toBe(scrubbed.instances[0]);
});

test("a path marked later is masked in old versions, with the digest it would have had, and its copies too", () => {
  const block = { password: "x", url: "a://u:pw@h", note: SECRET };
  const stored = store(stateOf([{ attributes: { block } }, { attributes: { text: `see ${SECRET}` } }]));
  const later = maskState(stateOf([{ attributes: { block }, marks: ["block"] }]), contextWith());
  const [first, second] = scrubStored(stored, knowing([{ ...later.lessons(), facts: [] }])).scrubbed.instances;
  expect(first.attributes.block).toEqual({ ...later.state.instances[0].attributes.block, reason: "history" });
  expect(seen(second.attributes)).toEqual({ text: "see (sensitive)" });
});

test("what may be stored holds no secret, not even one used as a key", () => {
  const raw = stateOf([{ key: SECRET, attributes: { m: { [SECRET]: SECRET } }, marks: [`m.${SECRET}`] }]);
  const { paths, facts } = maskState(raw, contextWith()).lessons();
  expect(paths).toHaveLength(1);
  expect(JSON.stringify([paths, facts])).not.toContain(SECRET);
});

test("a stored plan is scrubbed, and keeps its meaning", () => {
  const plan = planOf({
    variables: { v: { value: SECRET } },
    resource_changes: [{ address: `a.b["${SECRET}"]`, change: { actions: ["create"], after: { t: `x ${SECRET}` } } }],
    checks: [
      { address: { to_display: "check.c" }, instances: [{ status: "fail", problems: [{ message: `bad ${SECRET}` }] }] },
    ],
  });
  const { scrubbed } = scrubPlan(plan, taught());
  expect(JSON.stringify(scrubbed)).not.toContain(SECRET);
  expect(scrubbed.checks[0].problems).toEqual(["bad (sensitive)"]);
  expect(scrubbed.meaning).toEqual(plan.meaning);
  expect(scrubPlan(scrubbed, taught()).scrubbed).toBe(scrubbed);
});

test("a generated word is scrubbed from text that an earlier release masked only elsewhere", () => {
  const text = `run --with ⟦name.${"a".repeat(16)}⟧ --as q7Zk2LmX9vB4nR8tW1yC`;
  const [instance] = store(stateOf([{ attributes: {} }])).instances;
  const attributes = { script: { $: "partial", text, digest: "b".repeat(16) } };
  const { scrubbed } = scrubStored(
    { instances: [{ ...instance, attributes }], outputs: [], checks: [] },
    contextWith(),
  );
  expect(seen(scrubbed.instances[0].attributes)).toEqual({ script: "run --with (sensitive) --as (sensitive)" });
});
