import fc from "fast-check";
import { expect, it } from "vitest";
import { isGap, pairLines, textParts } from "./lines";

const budget = () => ({ characters: 0, clipped: false });
const linesOf = (ops) => ops.map((op, index) => ({ op, spans: [{ text: `line ${index}` }] }));
const same = (count) => Array(count).fill("same");

function unfold(lines, from?, to?) {
  return textParts(lines, budget(), from, to).flatMap((part) =>
    isGap(part) ? unfold(lines, part.from, part.to) : [part],
  );
}

it("opening every fold gives every line, in order and rightly numbered", () => {
  const runs = fc.array(fc.tuple(fc.constantFrom("same", "add", "remove"), fc.oneof(fc.nat(12), fc.nat(450))), {
    maxLength: 8,
  });
  fc.assert(
    fc.property(runs, (parts) => {
      const lines = linesOf(parts.flatMap(([op, count]) => Array(count).fill(op)));
      const shown = unfold(lines);
      expect(shown.map(({ op, spans }) => ({ op, spans }))).toEqual(lines);
      for (const side of ["oldNumber", "newNumber"]) {
        const numbers = shown.flatMap((line) => line[side] ?? []);
        expect(numbers).toEqual(numbers.map((_, index) => index + 1));
      }
    }),
    { seed: 1 },
  );
});

it("keeps three lines around a change and folds the rest", () => {
  const parts = textParts(linesOf([...same(10), "add", ...same(10)]), budget());
  expect(parts.map((part) => (isGap(part) ? part.to - part.from : part.op))).toEqual([
    7,
    ...same(3),
    "add",
    ...same(3),
    7,
  ]);
});

it("says how many changed lines it had no room for", () => {
  expect(textParts(linesOf(Array(500).fill("add")), budget()).at(-1)).toEqual({ from: 200, to: 500, changed: 300 });
});

it("keeps a change at the end of a huge line in view", () => {
  const spent = budget();
  const [line] = textParts(
    [{ op: "add", spans: [{ text: "a".repeat(100_000) }, { text: "new", changed: true }] }],
    spent,
  );
  expect(line.spans.at(-1)).toEqual({ text: "new", changed: true });
  expect(JSON.stringify(line).length).toBeLessThan(1000);
  expect(spent.clipped).toBe(true);
});

it("sets each removed line opposite its replacement", () => {
  const pairs = pairLines(textParts(linesOf(["remove", "remove", "add", "same", "add"]), budget()));
  expect(pairs.map((pair) => pair.map((line) => line?.op))).toEqual([
    ["remove", "add"],
    ["remove", undefined],
    ["same", "same"],
    [undefined, "add"],
  ]);
});
