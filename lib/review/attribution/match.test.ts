import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { compactSchemas } from "@/lib/core/providers/compact";
import { ACME } from "@/lib/core/providers/testing";
import { maskPlan } from "@/lib/core/secrets/mask-plan";
import { maskState } from "@/lib/core/secrets/mask-state";
import { skeletonsOf } from "@/lib/core/secrets/skeleton";
import { contextWith, hasher, planOf } from "@/lib/core/secrets/testing";
import { readPlan, readState } from "@/lib/core/terraform/read";
import type { Value } from "@/lib/core/terraform/value";
import { conforms, excusing } from "./conform";
import { type MatchInput, matchPlan } from "./match";

const fixtures = join(import.meta.dirname, "../../../fixtures");
const UNKNOWN = { $: "unknown" } as const;

const text = (path: string) => (existsSync(join(fixtures, path)) ? readFileSync(join(fixtures, path), "utf8") : "");
const stateOf = (source: string) =>
  source.trim() ? maskState(readState(Buffer.from(source)), contextWith()).state : { instances: [], outputs: [] };

function match(plan: string, base: string, result: string, run: MatchInput["run"] = "succeeded") {
  const masked = maskPlan(readPlan(Buffer.from(plan)), contextWith()).plan;
  const raw = result.trim() ? readState(Buffer.from(result)) : { instances: [], outputs: [] };
  const values = [...raw.instances.map(({ attributes }) => attributes), ...raw.outputs.map(({ value }) => value)];
  const skeletons = skeletonsOf(values, hasher);
  const found = matchPlan({ plan: masked, base: stateOf(base), result: stateOf(result), run, skeletons }, hasher);
  expect(found.unchecked).toEqual([]);
  return { progress: found.progress, mismatches: found.mismatches.map(({ kind, address }) => `${kind} ${address}`) };
}

const cases = readdirSync(join(fixtures, "plans")).filter((name) => text(`plans/${name}/after.tfstate`));
const filesOf = (name: string) =>
  ["plan.json", "before.tfstate", "after.tfstate"].map((file) => text(`plans/${name}/${file}`)) as [
    string,
    string,
    string,
  ];

describe("a state and its plan", () => {
  test.each(cases)("what the real apply of %s stored is as approved", (name) => {
    expect(match(...filesOf(name)).mismatches.filter((line) => !line.startsWith("rewritten"))).toEqual([]);
  });

  test("a state that is still the base shows no progress, and nothing but missing changes", () => {
    for (const name of cases) {
      const [plan, before] = filesOf(name);
      const { progress, mismatches } = match(plan, before, before, "unfinished");
      expect([name, progress, mismatches.filter((line) => !line.startsWith("not-applied"))]).toEqual([name, 0, []]);
    }
  });

  test("a resource that is added, removed, tainted or edited beyond the plan is found", () => {
    const [plan, before, after] = ["plans/03.plan.json", "states/02.tfstate", "states/03.tfstate"].map((file) =>
      text(`estate/network/${file}`),
    ) as [string, string, string];
    // biome-ignore lint/suspicious/noExplicitAny: edits raw state
    const tampered = (edit: (vpc: any, state: any) => unknown) => {
      const state = JSON.parse(after);
      edit(
        state.resources.find(({ type }: { type: string }) => type === "aws_vpc"),
        state,
      );
      return match(plan, before, JSON.stringify(state)).mismatches;
    };
    const [vpc] = tampered((found) => Object.assign(found.instances[0].attributes, { cidr_block: "10.9.0.0/16" }));
    expect(vpc).toMatch(/^unplanned .*aws_vpc\./);
    expect(tampered((found) => Object.assign(found.instances[0], { status: "tainted" }))).toEqual([vpc]);
    expect(tampered((found, state) => state.resources.splice(state.resources.indexOf(found), 1))).toEqual([vpc]);
    expect(tampered((found, state) => state.resources.push({ ...found, name: "extra" }))).toEqual([
      expect.stringMatching(/^unplanned .*aws_vpc\.extra$/),
    ]);
    expect(tampered((_, state) => Object.assign(state.outputs, { extra: { value: "x", type: "string" } }))).toEqual([
      "unplanned output.extra",
    ]);
  });

  test.each([
    ["the whole map", [[{ type: "get_attr", value: "settings" }]]],
    ["nothing", []],
  ])("a sensitive map with one unknown value must keep its known ones, where the state marks %s", (_, marks) => {
    const change = {
      actions: ["create"],
      before: null,
      after: { name: "a", settings: { known: "one" } },
      after_unknown: { settings: { later: true } },
      after_sensitive: { settings: true },
    };
    const identity = { mode: "managed", type: "x_thing", name: "a" };
    const plan = { format_version: "1.2", resource_changes: [{ address: "x_thing.a", ...identity, change }] };
    const applied = (name, settings = {}) => {
      const instance = {
        attributes: { name, settings: { known: "one", later: "two", ...settings } },
        sensitive_attributes: marks,
      };
      const state = { version: 4, serial: 1, lineage: "l", resources: [{ ...identity, instances: [instance] }] };
      return match(JSON.stringify(plan), "", JSON.stringify(state));
    };
    expect(applied("a")).toEqual({ progress: 1, mismatches: [] });
    for (const other of [applied("b"), applied("a", { known: "other" }), applied("a", { extra: "key" })])
      expect(other.mismatches).toEqual(["other-value x_thing.a"]);
  });

  test("another secret is not excused by an unknown in something else", () => {
    const [db, net] = ["db", "net"].map((type) => ({ mode: "managed", type, name: "a" }));
    const plan = {
      format_version: "1.2",
      resource_changes: [
        { ...net, change: { actions: ["create"], after: {}, after_unknown: { id: true } } },
        { ...db, change: { actions: ["create"], after: { password: "approved" } } },
      ],
      output_changes: { password: { actions: ["create"], after: "approved", after_sensitive: true } },
      configuration: { root_module: { resources: [{ address: "db.a", depends_on: ["net.a"] }, { address: "net.a" }] } },
    };
    const resources = [
      { ...net, instances: [{ attributes: { id: "n" } }] },
      { ...db, instances: [{ attributes: { password: "another" } }] },
    ];
    const outputs = { password: { value: "another", type: "string", sensitive: true } };
    expect(match(JSON.stringify(plan), "", JSON.stringify({ version: 4, resources, outputs })).mismatches).toEqual([
      "other-value db.a",
      "other-value output.password",
    ]);
  });

  test.each<[string, Value, Value, Value, string[]]>([
    ["the planned secret", { password: "old" }, { password: "planned" }, { password: "planned" }, []],
    ["another secret", { password: "old" }, { password: "planned" }, { password: "another" }, ["other-value"]],
    ["a secret that was planned as unset", null, { password: null }, { password: "another" }, ["other-value"]],
    [
      "a default on a new object",
      null,
      { tier: null, boot: [] },
      { tier: "standard", boot: [{ mode: "DEFAULT", fast: false }] },
      ["rewritten"],
    ],
    ["a value that was planned as unset", null, { acl: null }, { acl: "public" }, ["filled-in"]],
    ["a block that was planned as absent", null, { boot: [] }, { boot: [{ size: 8 }] }, ["filled-in"]],
    [
      "a default beside a real difference",
      null,
      { tier: null, size: 1 },
      { tier: "standard", size: 2 },
      ["other-value"],
    ],
    [
      "a value set on an existing object",
      { acl: null, size: 1 },
      { acl: null, size: 2 },
      { acl: "public", size: 2 },
      ["other-value"],
    ],
    ["a renewed stamp", { etag: "a", size: 1 }, { etag: "a", size: 2 }, { etag: "b", size: 2 }, ["rewritten"]],
    [
      "another engine version",
      { version: "1", size: 1 },
      { version: "1", size: 2 },
      { version: "2", size: 2 },
      ["other-value"],
    ],
  ])("%s is judged for what it is", (_, before, after, stored, kinds) => {
    const identity = { mode: "managed", type: "db", name: "main" };
    const change = {
      ...identity,
      address: "db.main",
      change: { actions: [before ? "update" : "create"], before, after },
    };
    const state = (attributes: Value) =>
      JSON.stringify({ version: 4, resources: attributes ? [{ ...identity, instances: [{ attributes }] }] : [] });
    const plan = JSON.stringify({ format_version: "1.2", resource_changes: [change] });
    expect(match(plan, state(before), state(stored)).mismatches).toEqual(kinds.map((kind) => `${kind} db.main`));
  });
});

describe("a stored value", () => {
  test.each<[string, Value, Value]>([
    ["fills in an unknown", { id: UNKNOWN }, { id: "i-1" }],
    ["turns null into a zero value", { a: null, b: null, c: null }, { a: "", b: {}, c: false }],
    ["reorders a set around an unknown", ["zy", "zz", UNKNOWN], ["a", "zy", "zz"]],
    ["merges an unknown member of a set", ["a", UNKNOWN], ["a"]],
    ["rewrites a policy's spacing and key order", '{"a": 1, "b": 2}', '{"b":2,"a":1}'],
  ])("conforms when it %s", (_, planned, stored) => {
    expect(conforms(planned, stored, hasher)).toBe(true);
  });

  test.each<[string, Value, Value]>([
    ["sets what was null", { a: null }, { a: "x" }],
    ["adds a key", { tags: {} }, { tags: { a: "" } }],
    ["reorders a list", ["a", "b"], ["b", "a"]],
    ["adds a member beside an unknown", ["a", UNKNOWN], ["a", "b", "c"]],
    ["loses a known member", ["a", UNKNOWN], ["b", "c"]],
    ["changes type", 1, "1"],
    ["changes a number's last digit", { $: "number", digits: "9007199254740993" }, 9007199254740992],
  ])("differs when it %s", (_, planned, stored) => {
    expect(conforms(planned, stored, hasher)).toBe(false);
  });

  test("is shown against the plan with its legitimate differences left out", () => {
    const stored = { id: "i-1", note: "", size: 3, ports: [1, 5, 9] };
    const planned = { id: UNKNOWN, note: null, size: 2, ports: [5, 9, UNKNOWN] };
    expect(excusing(planned, stored, hasher)).toEqual({ ...stored, size: 2 });
  });
});

describe("a type with a schema", () => {
  function judged(type, after, after_unknown, attributes, schemas) {
    const identity = { mode: "managed", type, name: "a" };
    const change = { actions: ["create"], before: null, after, after_unknown };
    const plan = planOf({ resource_changes: [{ ...identity, address: `${type}.a`, change }] });
    const result = stateOf(JSON.stringify({ version: 4, resources: [{ ...identity, instances: [{ attributes }] }] }));
    return matchPlan({ plan, base: stateOf(""), result, run: "succeeded" }, hasher, schemas).mismatches;
  }
  const kinds = (...args) => judged(...args).map(({ kind }) => kind);

  test("may store a set in any order, but not with other members", () => {
    expect(kinds("aws_lb", { subnets: ["a", "b"] }, {}, { subnets: ["b", "a"] })).toEqual([]);
    expect(kinds("aws_lb", { subnets: ["a", "b"] }, {}, { subnets: ["b", "c"] })).toEqual(["other-value"]);
    expect(kinds("aws_lb", { subnets: ["a", "b"] }, {}, { subnets: ["b"] })).toEqual(["other-value"]);
    const zones = Array.from({ length: 5000 }, (_, at) => `zone ${at}`);
    const reversed = ["acme_gate", { zones }, {}, { zones: zones.toReversed() }];
    expect([kinds(...reversed), kinds(...reversed, compactSchemas(ACME))]).toEqual([["other-value"], []]);
  });

  test("must store a true list in order, even around an unknown", () => {
    const applied = (name, stored) => [
      { [name]: ["a", null, "b"] },
      { [name]: [false, true, false] },
      { [name]: stored },
    ];
    const type = "aws_vpc_dhcp_options";
    expect(kinds(type, ...applied("ntp_servers", ["a", "x", "b"]))).toEqual([]);
    expect(kinds(type, ...applied("ntp_servers", ["a", "b"]))).toEqual(["other-value"]);
    const [{ expected, actual, layout }] = judged(type, ...applied("ntp_servers", ["b", "x", "a"]));
    expect(excusing(expected, actual, hasher, layout)).toEqual({ ntp_servers: ["a", "x", "b"] });
    // An attribute that is newer than the schema may be a set.
    expect(kinds(type, ...applied("added_later", ["b", "x", "a"]))).toEqual([]);
  });
});
