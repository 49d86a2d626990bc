import { describe, expect, test } from "vitest";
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

describe("objects that change places", () => {
  const counted = (...ids) => ids.map((id, index) => [`x.n[${index}]`, { id, input: `for ${id}` }]);
  const story = ({ changes }) =>
    changes.map(({ action, address, previousAddress }) => [action, previousAddress, address].filter(Boolean).join(" "));

  test.each([
    [
      ["one", "two", "three"],
      ["two", "three"],
      ["delete x.n[0]", "move x.n[1] x.n[0]", "move x.n[2] x.n[1]"],
      [0, 1],
    ],
    [
      ["1", "2", "3"],
      ["1", "3"],
      ["delete x.n[1]", "move x.n[2] x.n[1]"],
      [0, 1],
    ],
    [
      ["one", "two"],
      ["new", "one", "two"],
      ["create x.n[0]", "move x.n[0] x.n[1]", "move x.n[1] x.n[2]"],
      [1, 0],
    ],
    [
      ["one", "two"],
      ["two", "one"],
      ["move x.n[1] x.n[0]", "move x.n[0] x.n[1]"],
      [0, 0],
    ],
    [
      ["one", "two"],
      ["two", "new"],
      ["delete x.n[0]", "move x.n[1] x.n[0]", "create x.n[1]"],
      [1, 1],
    ],
  ])("from %j to %j", (before, after, expected, [add, destroy]) => {
    const result = diff(counted(...before), counted(...after));
    expect(story(result)).toEqual(expected);
    expect(result.counts).toMatchObject({ add, change: 0, destroy });
    expect(new Set(result.changes.map(({ key }) => key)).size).toBe(expected.length);
  });

  test("the removed object shows its own attributes", () => {
    const [removed] = diff(counted("one", "two"), counted("two")).changes;
    expect(removed).toMatchObject({ key: "x.n[0] (former object)", before: { id: "one" }, after: null });
  });

  test("an id that another object reuses is counted as one added and one removed", () => {
    const { counts } = diff([["x.a", { id: "hash", filename: "a" }]], [["x.b", { id: "hash", filename: "b" }]]);
    expect(counts).toMatchObject({ add: 1, destroy: 1 });
  });
});

const GROUP = "/subscriptions/1/resourceGroups/shop/providers/Microsoft.Web/sites/app";
const UID = "77777777-7777-4777-8777-777777777777";

test.each([
  ["move", "kubernetes_service", "kubernetes_service_v1", { id: "shop/web" }, {}],
  ["move", "aws_alb_listener", "aws_lb_listener", { id: "arn:aws:listener/1" }, {}],
  ["move", "null_resource", "terraform_data", { id: "8674665223082153551" }, {}],
  ["move", "azurerm_app_service", "azurerm_linux_web_app", { id: GROUP, name: "app" }, {}],
  [
    "no move",
    "kubernetes_pod",
    "kubernetes_pod_v1",
    { id: "web", metadata: [{ uid: UID }] },
    { metadata: [{ uid: "2" }] },
  ],
  ["no move", "aws_s3_bucket_acl", "aws_s3_bucket_policy", { id: "shop", bucket: "shop" }, {}],
  ["no move", "aws_sns_topic", "aws_sns_topic_policy", { id: "arn:t", arn: "arn:t", name: "t" }, { name: undefined }],
  ["no move", "aws_iam_role", "aws_iam_user", { id: "deploy", name: "deploy" }, {}],
])("there is a %s from %s to %s", (verdict, from, to, attributes, edits) => {
  const { changes } = diff([[`${from}.a`, attributes]], [[`${to}.a`, { ...attributes, ...edits }]]);
  expect(changes.map(({ action }) => action).sort()).toEqual(verdict === "move" ? ["move"] : ["create", "delete"]);
});

test.each([
  ["update", { id: GROUP.toLowerCase(), size: 1 }, { id: GROUP, size: 2 }, {}],
  ["update", { id: "web", name: "web" }, { id: "projects/shop/networks/web", name: "web" }, {}],
  ["update", { id: "a:b", size: 1 }, { id: "a,b", sizes: [1] }, { schema_version: 1 }],
  ["replace", { id: GROUP.toLowerCase(), principal_id: "a" }, { id: GROUP, principal_id: "b" }, {}],
  ["replace", { id: "Logo.png", key: "Logo.png" }, { id: "logo.png", key: "logo.png" }, {}],
  ["replace", { id: "web" }, { id: "web-2" }, { schema_version: 1 }],
])("it is an %s when %j becomes %j", (action, before, after, fields) => {
  expect(actions(diff([["x.a", before]], [["x.a", after, fields]]))).toEqual([`${action} x.a`]);
});

test("a move is found though the provider changes the case of an Azure id", () => {
  const { changes } = diff([["x.a", { id: GROUP.toLowerCase() }]], [["x.b", { id: GROUP }]]);
  expect(changes).toMatchObject([{ action: "update", previousAddress: "x.a" }]);
});
