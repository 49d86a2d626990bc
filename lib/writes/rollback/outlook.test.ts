import { expect, test } from "vitest";
import { createHasher } from "@/lib/core/secrets/hasher";
import { maskState } from "@/lib/core/secrets/mask-state";
import { NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { readState } from "@/lib/core/terraform/read";
import { outlookOf } from "./outlook";
import { coveredBy } from "./selection";
import { stateOf } from "./testing";

const context = { hasher: createHasher(Buffer.alloc(32, 1)), rules: { mask: [], exempt: [] }, knowledge: NO_KNOWLEDGE };

function outlook(older, head, ...ticked) {
  const [then, now] = [older, head].map(
    (held) => maskState(readState(Buffer.from(stateOf(1, held))), context).state.instances,
  );
  const isIn = (side) => (instance) => side.some(({ id }) => id === instance.id);
  const versions = {
    head: now.filter((instance) => !isIn(then)(instance)),
    older: then.filter((instance) => !isIn(now)(instance)),
    shared: now.filter(isIn(then)),
    sharedNames: [],
  };
  return outlookOf(versions, coveredBy(ticked));
}

const UUID = "6f1d2c3b-4a59-4687-9a0b-1c2d3e4f5a6b";
const role = { id: "deploy", name: "deploy", arn: "arn:aws:iam::111122223333:role/deploy" };
const bucket = { id: "logs", bucket: "logs", arn: "arn:aws:s3:::logs" };
const permission = (name) => ({ id: "AllowGateway", function_name: name });

test.each([
  ["a move", { "t.a": "thing" }, { "t.b": "thing" }, true],
  ["a move, then an update", { "t.a": { id: UUID, key_id: "1" } }, { "module.m.t.b": { id: UUID, key_id: "2" } }, true],
  [
    "a move to another name of the type",
    { "null_resource.a": "5577006791947779410" },
    { "terraform_data.b": "5577006791947779410" },
    true,
  ],
  ["a move of what has no id", { "t.a": { manifest: "x" } }, { "t.b": { manifest: "x" } }, true],
  ["a move, then deposed", { "t.a": UUID }, { "t.b": "newer", "t.b#00000001": UUID }, true],
  ["made again under its ARN", { "t.a": { ...role, unique_id: "1" } }, { "t.b": { ...role, unique_id: "2" } }, true],
  ["a double import that was tidied", { "t.a": role, "t.b": role }, { "t.b": role }, true],
  ["one name under two parents", { "t.a": permission("f") }, { "t.b": permission("g") }, false],
  ["a bucket and its policy", { "aws_s3_bucket.a": bucket }, { "aws_s3_bucket_policy.a": bucket }, undefined],
  ["namesakes that stood side by side", { "t.a": "same", "t.b": "same" }, { "t.b": "same" }, undefined],
  ["one name in two regions", { "t.a": { id: "web", region: "a" } }, { "t.b": { id: "web", region: "b" } }, undefined],
  ["placeholder ids", { "t.a": { id: "-", v: 1 } }, { "t.b": { id: "-", v: 2 } }, undefined],
  ["a data source that reads it", { "t.a": role }, { "data.t.a": role }, undefined],
  ["two actions on one object", { "azapi_resource_action.a": UUID }, { "azapi_resource_action.b": UUID }, undefined],
])("one object at two addresses: %s", (_, older, head, certain) => {
  expect(outlook(older, head, Object.keys(older)[0]).twins.map((twin) => twin.certain)).toEqual(
    certain === undefined ? [] : [certain],
  );
});

test("ticking both ends of a move moves it back", () => {
  const { twins, diff } = outlook({ "t.a": UUID }, { "t.b": UUID }, "t.a", "t.b");
  expect([twins, diff.changes]).toMatchObject([[], [{ action: "move", address: "t.a" }]]);
});

test.each([
  ["t.r[0]", 't.r["a"]', "t.r"],
  ['t.r["0"]', "t.r[0]", "t.r"],
  ["t.r[0]", "t.r", "t.r"],
  ["module.m[0].t.r", 'module.m["a"].t.s', "module.m"],
  ["module.m.module.n.t.r", "module.m.module.n[0].t.r", "module.m.module.n"],
])("%s cannot stand beside %s", (old, current, block) => {
  expect(outlook({ [old]: "old" }, { [current]: "new" }, old).mixedKeys).toMatchObject([{ block }]);
  expect(outlook({ [old]: "old" }, { [current]: "new" }, block).mixedKeys).toEqual([]);
});

test("what a resource depends on is gone only if it was lost, within its own instance of a module", () => {
  const on = (id, dependencies, more = {}) => ({ id, ...more, $: { dependencies } });
  const older = {
    "t.moved": UUID,
    "t.subnet[0]": "subnet-0",
    "t.subnet[1]": "subnet-1",
    "t.subnet[2]": "subnet-2",
    "t.web": on("web", ["data.t.x", "t.moved", "t.never", "t.subnet"], { subnets: ["subnet-1"] }),
    'module.m["a"].t.key': "key-a",
    'module.m["a"].t.disk': on("disk", ["module.m.t.key"]),
    'module.m["b"].t.key': "key-b",
  };
  const head = { "t.renamed": UUID, "t.subnet[0]": "subnet-0", 'module.m["b"].t.key': "key-b" };
  expect(outlook(older, head, "t.web").needs).toEqual({
    dependents: ["t.web"],
    lost: ["t.subnet[1]"],
    absent: ["t.never"],
  });
  expect(outlook(older, head, 'module.m["a"].t.disk').needs.lost).toEqual(['module.m["a"].t.key']);
  expect(outlook(older, head, "module.m").needs.dependents).toEqual([]);
});

test("another provider or schema version is noticed, and the diff shows what will be written", () => {
  const east = 'provider["example.com/a/b"].east';
  const older = {
    "t.r[0]": { id: "zero", $provider: east },
    "t.r[1]": "one",
    "t.s": { id: "s", $: { schema_version: 2 } },
  };
  const head = { "t.r[0]": "zero", "t.r[1]": { id: "one", $: { schema_version: 1 } } };
  expect(outlook(older, head, "t.r[0]")).toMatchObject({
    otherProvider: ["t.r[0]"],
    olderSchema: ["t.r[0]"],
    diff: { changes: [] },
  });
  expect(outlook(older, head, "t.s")).toMatchObject({ otherProvider: [], newerSchema: ["t.s"] });
});
