import { expect, test } from "vitest";
import { planOf, seen } from "./testing";

const HIDDEN = "(sensitive)";
const entry = (change, address = "a.b") => ({ address, change: { actions: ["update"], ...change } });
const sides = (change) => {
  const [{ before, after }] = planOf({ resource_changes: [entry(change)] }).changes;
  return [seen(before), seen(after)];
};

test("a mark on either side, or on the whole object, hides both sides", () => {
  const values = { before: { a: "1", b: ["2"] }, after: { a: "3", b: ["4"] } };
  expect(sides({ ...values, before_sensitive: { b: true } })).toEqual([
    { a: "1", b: HIDDEN },
    { a: "3", b: HIDDEN },
  ]);
  expect(sides({ ...values, after_sensitive: true })).toEqual([
    { a: HIDDEN, b: HIDDEN },
    { a: HIDDEN, b: HIDDEN },
  ]);
  expect(sides({ ...values, after_sensitive: { a: { deeper: true } } })[1].a).toBe(HIDDEN);
  expect(sides({ ...values, after_sensitive: { a: {}, b: [false] } })).toEqual([values.before, values.after]);
});

test("an insertion before a secret hides only the secret", () => {
  const [secret, added] = [
    { name: "S", value: "1" },
    { name: "N", value: "2" },
  ];
  const [, after] = sides({
    before: { env: [secret] },
    after: { env: [added, secret] },
    before_sensitive: { env: [{ value: true }] },
    after_sensitive: { env: [{}, { value: true }] },
  });
  expect(after).toEqual({ env: [added, { name: "S", value: HIDDEN }] });
});

test("unknown, null and absent stay apart", () => {
  const change = {
    after: { n: null, list: [null, 1] },
    after_unknown: { id: true, list: [true, false], gone: {}, s: true },
    after_sensitive: { s: true },
  };
  expect(planOf({ resource_changes: [entry(change)] }).changes[0].after).toEqual({
    n: null,
    list: [{ $: "unknown" }, 1],
    id: { $: "unknown" },
    s: { $: "unknown", sensitive: true },
  });
});

test("secrets that only the configuration or the prior state reveals are followed", () => {
  const after = { a: "Pv1-provider-literal", b: "Pv2-module-default", c: "Pv3-prior-state" };
  const resource = { address: "data.x.y", values: { v: after.c }, sensitive_values: { v: true } };
  const call = {
    expressions: { pin: { references: ["var.short"] } },
    module: { variables: { d: { default: after.b, sensitive: true }, pin: { sensitive: true } } },
  };
  const plan = planOf({
    variables: { short: { value: "12" }, open: { value: "34" } },
    resource_changes: [entry({ after, importing: { id: after.c }, generated_config: `c = "${after.c}"` })],
    prior_state: { values: { root_module: { resources: [resource] } } },
    configuration: {
      provider_config: { p: { expressions: { token: { constant_value: after.a } } } },
      root_module: { module_calls: { m: call } },
    },
  });
  expect(JSON.stringify(plan)).not.toMatch(/Pv\d-/);
  expect(plan.variables.map(({ value }) => seen(value))).toEqual(["34", HIDDEN]);
});

test("the meaning ignores order and time, and follows secrets, actions and variables", () => {
  const changes = (password, actions = ["update"]) => [entry({ actions, after: { password } }), entry({}, "c.d")];
  const { meaning } = planOf({ timestamp: "1", resource_changes: changes("x") });
  expect(planOf({ timestamp: "2", resource_changes: changes("x").reverse() }).meaning).toEqual(meaning);
  expect(planOf({ resource_changes: changes("y") }).meaning.changes).not.toBe(meaning.changes);
  expect(planOf({ resource_changes: changes("x", ["forget"]) }).meaning.changes).not.toBe(meaning.changes);
  expect(planOf({ variables: { v: { value: 1 } } }).meaning.variables).not.toBe(meaning.variables);
  expect(planOf({ configuration: { root_module: {} } }).meaning.configuration).not.toBe(meaning.configuration);
});

test("dependencies run through module variables and outputs, and provisioners are listed on creation", () => {
  const refers = (...references) => ({ x: { references } });
  const module = {
    resources: [
      { address: "db.main", expressions: refers("var.x"), provisioners: [{ type: "local-exec" }] },
      { address: "db.other" },
    ],
    outputs: {
      host: { expression: { references: ["db.main.host", "db.main"] } },
      other: { expression: { references: ["db.other"] } },
    },
  };
  const plan = planOf({
    resource_changes: [entry({ actions: ["create"] }, 'module.m["k"].db.main[0]')],
    configuration: {
      root_module: {
        resources: [
          { address: "net.vpc" },
          { address: "app.web", expressions: refers('module.m["k"].host', 'module.m["k"]') },
        ],
        module_calls: { m: { expressions: refers("net.vpc.id", "net.vpc"), module } },
      },
    },
  });
  expect(plan.dependencies).toEqual([
    { resource: "app.web", on: ["module.m.db.main"] },
    { resource: "module.m.db.main", on: ["net.vpc"] },
  ]);
  expect(plan.changes[0].provisioners).toEqual(["local-exec"]);
});
