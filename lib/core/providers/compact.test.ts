import { expect, test } from "vitest";
import { Catalogue } from "./catalogue";
import { compactSchemas, SchemaError } from "./compact";
import { SHIPPED } from "./shipped";
import { summariseSchemas } from "./summary";
import { ACME, schemaDocument } from "./testing";

const gate = { mode: "managed", type: "acme_gate" };
const withZones = (zones, more = {}) =>
  schemaDocument({ resource_schemas: { acme_gate: { attributes: { zones: { type: [zones, "string"] }, ...more } } } });

test("a schema keeps its sensitive and write-only paths at any depth, also through JSON", () => {
  const catalogue = new Catalogue(JSON.parse(JSON.stringify(compactSchemas(ACME))));
  const paths = (type, mode = "managed") => catalogue.secretPaths({ mode, type }).map((path) => path.join("."));
  expect(paths("acme_gate")).toEqual(["doors.*.knock", "extras.*", "motto", "rule.guard.riddle", "whisper"]);
  expect([paths("acme_ticket", "ephemeral"), paths("acme_ring", "action")]).toEqual([["stub"], ["tune"]]);
  expect(["acme_gat", "acme_gate_", "", "__proto__", "acme_gate [[", "\n"].flatMap((type) => paths(type))).toEqual([]);
});

test("a schema says which collections are sets and which are lists, and nothing of the rest", () => {
  const catalogue = new Catalogue(compactSchemas(ACME));
  const root = catalogue.layout(gate);
  const sets = [
    root.at("zones"),
    root.at("teams").at("any"),
    root.at("teams").at("."),
    root.at("teams").at("constructor"),
    root.at("waves").item([]),
    root.at("limits").at("codes"),
    root.at("rule").item({}).at("ports"),
    root.at("rule").item({}).at("guard"),
  ];
  expect(sets.map(({ order }) => order)).toEqual(sets.map(() => "set"));
  const lists = [
    root.at("steps"),
    root.at("waves"),
    root.at("rule"),
    catalogue.layout({ ...gate, mode: "data" }).at("zones"),
  ];
  expect(lists.map(({ order }) => order)).toEqual(lists.map(() => "list"));
  expect([root.at("anything"), root.at("added_later"), root.at("__proto__")]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});

test("versions add up their secrets in any order, and a set that one has as a list is neither", () => {
  const versions = [
    withZones("set", { old: { type: "string", sensitive: true } }),
    withZones("list", { old: { type: "string" } }),
  ];
  expect(compactSchemas(...versions)).toEqual(compactSchemas(...versions.toReversed()));
  for (const schemas of [compactSchemas(...versions), versions.flatMap((version) => compactSchemas(version))]) {
    const catalogue = new Catalogue(schemas);
    expect(catalogue.secretPaths(gate)).toEqual([["old"]]);
    expect(catalogue.layout(gate).at("zones").order).toBeUndefined();
  }
});

test("each type of a schema of many pages is found", () => {
  const types = Array.from({ length: 900 }, (_, at) => `acme_${at}`);
  const blocks = types.map((type) => [type, { attributes: { [type]: { type: ["set", "string"] } } }]);
  const schemas = compactSchemas(schemaDocument({ resource_schemas: Object.fromEntries(blocks) }));
  expect(schemas[0].shapes.length).toBeGreaterThan(2);
  const catalogue = new Catalogue(schemas);
  expect(types.filter((type) => catalogue.layout({ mode: "managed", type })?.at(type)?.order !== "set")).toEqual([]);
});

test("a summary counts types, sensitive paths and sets", () => {
  expect(summariseSchemas(compactSchemas(ACME))).toEqual([
    { address: "registry.example.com/team/acme", types: 3, sensitivePaths: 7, sets: 7 },
  ]);
  expect(summariseSchemas(SHIPPED).find(({ address }) => address === "aws").sets).toBeGreaterThan(4000);
});

const inGate = (block) => schemaDocument({ resource_schemas: { acme_gate: block } });
const deep = (wrap, start) => Array.from({ length: 20_000 }).reduce(wrap, start);

test.each([
  ["null", null, '"provider_schemas"'],
  ["a state", { version: 4, resources: [] }, '"provider_schemas"'],
  ["a later format", { ...ACME, format_version: "2.0" }, '"format_version"'],
  ["no provider", { format_version: "1.0", provider_schemas: {} }, "no provider"],
  ["a type without a block", inGate(undefined), "the block of acme_gate"],
  ["attributes in a list", inGate({ attributes: ["a"] }), '"attributes" of acme_gate'],
  ["an attribute without a type", inGate({ attributes: { a: {} } }), "acme_gate.a has no type"],
  ["a type's name with a line break", schemaDocument({ resource_schemas: { "a\nb": {} } }), "not a type's name"],
  ["endless blocks", inGate(deep((block) => ({ block_types: { a: { block } } }), {})), "too deeply"],
  ["endless types", inGate({ attributes: { a: { type: deep((type) => ["list", type], "string") } } }), "too deeply"],
])("%s is refused, with the place", (_, document, place) => {
  expect(() => compactSchemas(document)).toThrow(SchemaError);
  expect(() => compactSchemas(document)).toThrow(place);
});
