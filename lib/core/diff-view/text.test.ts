import fc from "fast-check";
import { expect, it } from "vitest";
import { labelSteps, leafText, prettyJson, quote } from "./text";

it("indents JSON without touching its numbers", () => {
  expect(prettyJson('{"id":9007199254740993,"list":[1.10,{ }]}')).toBe(
    '{\n  "id": 9007199254740993,\n  "list": [\n    1.10,\n    {}\n  ]\n}',
  );
});

it("indents any JSON as JSON.stringify would", () => {
  fc.assert(
    fc.property(fc.jsonValue(), (value) => {
      expect(prettyJson(JSON.stringify({ value }))).toBe(JSON.stringify({ value }, null, 2));
    }),
    { seed: 1 },
  );
});

it("leaves text that is not JSON alone", () => {
  expect(['{"open":', "[section]", "12", "[]"].map(prettyJson)).toEqual([undefined, undefined, undefined, undefined]);
});

it("keeps null, empty and unknown apart", () => {
  expect(new Set([null, "", "null", [], {}, { $: "unknown" }].map(leafText)).size).toBe(6);
});

it("spells out characters that cannot be seen", () => {
  expect(quote("a\u00a0b\u202e\r")).toBe('"a\\u00a0b\\u202e\\r"');
});

it("cuts a label between names, never inside a key, and loses none of it", () => {
  expect(labelSteps('tags["a.b"].rule[name=x.y].port')).toEqual(['tags["a.b"]', ".rule[name=x.y]", ".port"]);
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'a."[]\\\n') }), (label) => labelSteps(label).join("") === label),
    { seed: 1 },
  );
});
