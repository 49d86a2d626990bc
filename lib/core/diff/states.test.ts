import { expect, test } from "vitest";
import { foldChanges } from "./fold";
import { stateDiffFrom, stateWith } from "./testing";

const diff = (before, after, rest) => stateDiffFrom(stateWith(before), stateWith(after, { serial: 2, ...rest }));
const actions = ({ changes }) => changes.map(({ action, key }) => `${action} ${key}`);
const codes = ({ notices }) => notices.map(({ code }) => code);

test("moving everything into a module is one group of moves", () => {
  const { changes, counts } = stateDiffFrom("estate/info/states/02.tfstate", "estate/info/states/03.tfstate");
  expect(foldChanges(changes)).toMatchObject([
    { kind: "moved", title: "5 resources moved from the root module to module.strap" },
  ]);
  expect(counts).toMatchObject({ add: 0, change: 0, destroy: 0 });
});

test("an object with the same id at another address has moved, edited or not", () => {
  const moved = diff([["x.a", { id: "i-123", size: 1 }]], [["x.b", { id: "i-123", size: 2 }]]);
  expect(moved.changes).toMatchObject([{ action: "update", address: "x.b", previousAddress: "x.a" }]);
});

test.each([
  ["the ids differ", { id: "i-123", size: 1 }, { id: "i-456", size: 1 }],
  ["the id is a placeholder", { id: "none", size: 1 }, { id: "none", size: 2 }],
  ["the id is reused by another object", { id: "hash", filename: "a" }, { id: "hash", filename: "b" }],
  ["there is nothing to recognise it by", {}, {}],
])("there is no move when %s", (_, before, after) => {
  expect(actions(diff([["x.a", before]], [["x.b", after]]))).toEqual(["delete x.a", "create x.b"]);
});

test("there is no move when two objects could be its source", () => {
  const same = { id: "shared" };
  expect(
    actions(
      diff(
        [
          ["x.a", same],
          ["x.b", same],
        ],
        [["x.c", same]],
      ),
    ),
  ).toHaveLength(3);
});

test("a new id at the same address is a replacement, except for a data source", () => {
  const changed = diff(
    [
      ["x.a", { id: "old" }],
      ["data.x.a", { id: "old" }],
    ],
    [
      ["x.a", { id: "new" }],
      ["data.x.a", { id: "new" }],
    ],
  );
  expect(actions(changed)).toEqual(["update data.x.a", "replace x.a"]);
  expect(changed.counts).toMatchObject({ add: 1, change: 0, destroy: 1 });
});

test("an object that becomes deposed is not counted as destroyed", () => {
  const { changes, counts } = diff(
    [["x.a", { id: "old" }]],
    [
      ["x.a", { id: "new" }, { status: "tainted" }],
      ["x.a", { id: "old" }, { deposed: "00000001" }],
    ],
  );
  expect(changes.map(({ notes }) => notes.join(" "))).toEqual([
    expect.stringContaining("tainted"),
    expect.stringContaining("was at x.a"),
  ]);
  expect(counts).toMatchObject({ add: 1, destroy: 0 });
});

test.each([
  [{ dependencies: ["x.b"] }, "now depends on x.b"],
  [{ schema_version: 2 }, "from 0 to 2"],
  [{ sensitive_attributes: [[{ type: "get_attr", value: "size" }]] }, "Now marked sensitive: size"],
  [{ status: "tainted" }, "tainted"],
])("a change of %j alone is a note", (fields, note) => {
  const { changes } = diff([["x.a", { size: 1 }]], [["x.a", { size: 1 }, fields]]);
  expect(changes).toMatchObject([{ attributes: [], notes: [expect.stringContaining(note)] }]);
  expect(foldChanges(changes)[0].kind).toBe(fields.status ? "single" : "noise");
});

test("flat attributes are compared with nested ones by what they say", () => {
  const flat = { attributes_flat: { id: "i-1", n: "1", "tags.%": "1", "tags.a": "b" } };
  const { changes } = diff([["x.a", undefined, flat]], [["x.a", { id: "i-1", n: 2, tags: { a: "b" }, more: null }]]);
  expect(changes[0].attributes).toMatchObject([{ path: ["n"], before: "1", after: "2" }]);
});

test("a state and its show -json do not differ", () => {
  const { changes } = stateDiffFrom("states/v4-terraform-1.15.tfstate", "states/show-json-of-state.json");
  expect(changes.flatMap(({ attributes }) => attributes)).toEqual([]);
});

test("headers give notices", () => {
  expect(codes(diff([], []))).toEqual(["serial-only"]);
  expect(codes(diff([], [["x.a", {}]], { serial: 0 }))).toEqual(["serial-backwards"]);
  expect(codes(diff([], [["x.a", {}]], { serial: 1 }))).toEqual(["same-serial"]);
  expect(codes(diff([], [["x.a", {}]], { serial: 0, lineage: "two" }))).toEqual(["lineage-changed"]);
});

test("a brief diff has the same counts, actions and notes", () => {
  const pair = ["estate/shop-prod/states/01.tfstate", "estate/shop-prod/states/05.tfstate"] as const;
  const outline = ({ counts, changes }) => [counts, changes.map(({ key, action, notes }) => [key, action, notes])];
  for (const [from, to] of [pair, [pair[1], pair[0]]]) {
    expect(outline(stateDiffFrom(from, to, { brief: true }))).toEqual(outline(stateDiffFrom(from, to)));
  }
});
