import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readReport } from "@/lib/core/checks/formats/read-report";
import { entry, stateDiffFrom, stateWith } from "@/lib/core/diff/testing";
import { isCrowded } from "./exact-json";
import { readDocument } from "./read";

const listOf = (item, count = 2_000_000) => `[${`${item},`.repeat(count)}${item}]`;
const holding = (document, list) => Buffer.from(JSON.stringify(document).replaceAll('"LIST"', list));
const refusal = {
  code: "too-large",
  message: expect.stringContaining("1,000,000, and one more for every 8 characters"),
};
const refused = (read) => expect(read).toThrow(expect.objectContaining(refusal));

test.each(["{}", "[]", "0", '""'])("millions of %s are refused in a plan, a state and a report", (item) => {
  const plan = { format_version: "1.2", resource_changes: [entry("a_b.c", null, { items: "LIST" })] };
  refused(() => readDocument(gzipSync(holding(plan, listOf(item)), { level: 1 })));
  refused(() => readDocument(holding(stateWith([["a_b.c", { items: "LIST" }]]), listOf(item))));
  refused(() => readReport(holding({ runs: "LIST" }, listOf(item))));
});

test("spreading them over resources changes nothing, when a state is read in pieces", () => {
  const resource = (name) =>
    `{"mode":"managed","type":"a_b","name":"${name}","instances":[{"attributes":{"items":${listOf("0", 200_000)}}}]}`;
  const state = (names) => Buffer.from(`{"version":4,"serial":1,"resources":[${[...names].map(resource)}]}`);
  refused(() => readDocument(state("abcdefgh"), { cache: new Map() }));
  expect(readDocument(state("abc"), { cache: new Map() }).instances).toHaveLength(3);
});

test("as many values are read if they are as long as real ones, and commas in strings are none", () => {
  expect(isCrowded(listOf('"10.0.0.1"'))).toBe(false);
  expect(isCrowded(JSON.stringify([listOf("0")]))).toBe(false);
  expect(isCrowded(listOf("0"))).toBe(true);
});

test("a crowded document in a string is still masked by its names, and is one row of a diff", () => {
  const side = (item) => stateWith([["a_b.c", { body: `{"password":"hunter2!","items":${listOf(item, 1_400_000)}}` }]]);
  const diff = stateDiffFrom(side("0"), side("1"));
  expect(diff.changes[0].attributes.map(({ path }) => path)).toEqual([["body"]]);
  expect(JSON.stringify(diff).includes("hunter2")).toBe(false);
});
