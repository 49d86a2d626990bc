import fc from "fast-check";
import { expect, test } from "vitest";
import { toShown } from "@/lib/core/terraform/shown";
import { escapeKey, mapOf } from "@/lib/core/terraform/value";
import { align } from "./align";
import { canonical } from "./equality";
import { diffText } from "./text";
import { diffValues } from "./values";

const runs = { seed: 20_260_101, numRuns: 3000 };

// Few distinct leaves and keys, so that two random values share a lot.
const key = fc.constantFrom("name", "id", "a", "b", "", "$", "__proto__", "constructor", "a.b", "0");
const leaf = fc.constantFrom(
  null,
  true,
  0,
  1,
  "",
  "a",
  "b",
  "1",
  "x\ny",
  { $: "number", digits: "9007199254740993" },
  { $: "unknown" },
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 3 }, leaf, tie("list"), tie("map")),
  list: fc.array(tie("value"), { maxLength: 6 }),
  map: fc.array(fc.tuple(key, tie("value")), { maxLength: 4 }).map(mapOf),
}));
const item = fc
  .record({
    name: fc.constantFrom("a", "b", "c", "d", "e", "f"),
    port: fc.nat(2),
    list: fc.array(fc.nat(2), { maxLength: 3 }),
  })
  .map((record) => ({ ...record }));
const items = fc.oneof(
  fc.array(item, { maxLength: 7 }),
  fc.uniqueArray(item, { selector: ({ name }) => name, maxLength: 6 }),
);
const pairs = fc.oneof(fc.tuple(value, value), fc.tuple(items, items), fc.tuple(fc.array(leaf), fc.array(leaf)));

/** Knows only what the model documents about rows. */
function apply(before, rows, depth = 0) {
  const own = rows.find((row) => row.path.length === depth);
  if (own) expect(own.before).toEqual(before);
  const below = rows.filter((row) => row !== own);
  const start = own ? own.after : before;
  if (below.length === 0) return start;
  const stepsOf = (members) => [...new Set(members.map((row) => row.path[depth]))];
  if (!Array.isArray(start)) {
    const map = { ...start };
    for (const step of stepsOf(below)) {
      const name = escapeKey(step);
      const old = Object.hasOwn(start, name) ? start[name] : undefined;
      map[name] = apply(
        old,
        below.filter((row) => row.path[depth] === step),
        depth + 1,
      );
      if (map[name] === undefined) delete map[name];
    }
    return map;
  }
  const removals = below.filter((row) => row.op === "remove" && row.path.length === depth + 1);
  for (const row of removals) expect(row.before).toEqual(start[row.path[depth]]);
  const taken = new Set(stepsOf(removals));
  const rest = below.filter((row) => !removals.includes(row));
  const placed = stepsOf(rest)
    .sort((a, b) => a - b)
    .map((to) => {
      const members = rest.filter((row) => row.path[depth] === to);
      if (members[0].op === "add" && members[0].path.length === depth + 1) return [to, members[0].after];
      const from = (members[0].beforePath ?? members[0].path)[depth];
      taken.add(from);
      return [to, apply(start[from], members, depth + 1)];
    });
  const list = start.filter((_, index) => !taken.has(index));
  for (const [to, placedItem] of placed) list.splice(to, 0, placedItem);
  return list;
}

test("applying a diff to its first value gives the second", () => {
  fc.assert(
    fc.property(pairs, ([a, b]) => void expect(apply(toShown(a), diffValues(a, b))).toEqual(toShown(b))),
    runs,
  );
});

test("a diff is empty only for equal values", () => {
  fc.assert(
    fc.property(pairs, ([a, b]) => {
      expect(diffValues(a, b).length === 0).toBe(canonical(a) === canonical(b));
      expect(diffValues(a, structuredClone(a))).toEqual([]);
    }),
    runs,
  );
});

test("documents in strings give the rows of their structure, and two different strings always give a row", () => {
  fc.assert(
    fc.property(items, items, fc.nat(2), (a, b, indent) => {
      const [old, next] = [JSON.stringify(a), JSON.stringify(b, null, indent)];
      const rows = diffValues(old, next);
      expect(rows.length === 0).toBe(old === next);
      if (canonical(a) !== canonical(b)) expect(apply(a, rows)).toEqual(b);
    }),
    { ...runs, numRuns: 500 },
  );
});

test("the lines of a text diff spell out both texts", () => {
  const text = fc.array(fc.constantFrom("a", "b c", " ", "\n", "\n", "é", "🚀")).map((parts) => `${parts.join("")}.`);
  const side = (lines, other) =>
    lines
      .filter(({ op }) => op !== other)
      .map(({ spans }) => spans.map((span) => span.text).join(""))
      .join("\n");
  fc.assert(
    fc.property(text, text, (a, b) => {
      const { lines } = diffText(a, b);
      expect([side(lines, "add"), side(lines, "remove")]).toEqual([a, b]);
    }),
    runs,
  );
});

test("past the bound on alignment, a diff is still correct", () => {
  const before = Array.from({ length: 20_000 }, (_, index) => `item ${index}`);
  const after = [...before.toReversed().slice(1), "new"];
  expect(align(before, after)).toEqual([]);
  const rows = diffValues(before, after);
  expect(rows.map(({ op, only }) => only ?? op)).toEqual(["order", "change"]);
  expect(apply(before, rows)).toEqual(after);
});

test("a text of many wholly rewritten lines is highlighted without aligning every word", () => {
  const [words, shuffled] = ["a b ".repeat(1500), "b b b a.".repeat(750)];
  const { lines } = diffText(`${words}\n`.repeat(100), `${shuffled}\n`.repeat(100));
  expect(lines.map(({ spans }) => spans.length)).toEqual(Array(200).fill(1));
});

test("two huge unrelated lists and a 15 MB string give their rows", () => {
  const list = (name, length) => Array.from({ length }, (_, index) => ({ [name]: index }));
  expect(diffValues(list("a", 20_000), list("b", 20_001))).toHaveLength(40_001);
  const long = "lorem ipsum ".repeat(1_250_000);
  expect(diffValues(`${long}a`, `b${long}`)[0].lines.map(({ op }) => op)).toEqual(["remove", "add"]);
}, 60_000);
