import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { pathLabel } from "@/lib/core/diff/cursor";
import { entry } from "@/lib/core/diff/testing";
import { createHasher } from "@/lib/core/secrets/hasher";
import { NO_KNOWLEDGE } from "@/lib/core/secrets/model";
import { unpackPlan } from "@/lib/review/plans/packed";
import { unpackWholeDiff } from "@/lib/review/plans/packed-diff";
import { asHappened } from "./reading/findings";
import { dueAfter, withDayOf } from "./schedule";
import { driftTasks } from "./tasks";
import { bytesOf, planOfThings, recorded } from "./testing";

const tools = { hasher: createHasher(Buffer.alloc(32, 1)), rules: { mask: [], exempt: [] }, appRules: {} };

function check(document, { file = {}, after = undefined, teamRules = [], mustReport = false } = {}) {
  const input = {
    bytes: bytesOf(document),
    knowledge: NO_KNOWLEDGE,
    file,
    stored: after?.found,
    mustReport,
    now: new Date(),
  };
  const prepared = driftTasks.prepareDriftCheck.work(input, { ...tools, teamRules });
  const { attributes = [], aside = [], outsideDiff, unappliedDiff } = prepared.found ?? {};
  const named = ({ address, path }) => `${address} ${pathLabel(path)}`.trim();
  const [outside, rest] = [outsideDiff, unappliedDiff].map((packed) => packed && unpackWholeDiff(packed));
  return {
    ...prepared,
    outside,
    ids: attributes.map(({ id }) => id),
    drift: Object.fromEntries(attributes.map((one) => [named(one), one.severity])),
    aside: Object.fromEntries(aside.map((one) => [named(one), one.reason])),
    pending: rest?.changes.flatMap(({ address, action, attributes: rows }) =>
      action === "update"
        ? rows.filter((row) => !row.noise).map((row) => `${address} ${row.label}`)
        : `${address} ${action}`,
    ),
  };
}

const one = (thing, options = {}, address = "acme_thing.a") =>
  check(planOfThings({ [address]: thing }, options), options);

const BY_HAND = {
  "aws_dynamodb_table.carts": "high",
  "aws_iam_role.app inline_policy": "high",
  "aws_s3_bucket_versioning.media versioning_configuration[0].status": "medium",
  "aws_security_group.inline ingress": "high",
  "aws_security_group.inline tags.Owner": null,
  "aws_security_group.split ingress": "high",
  "aws_ssm_parameter.password value": null,
};

describe.each(["tofu", "terraform"])("the real AWS provider on moto, with %s", (tool) => {
  const read = (name, options?) => check(recorded(tool, name), options);
  const byHand = read("by-hand");

  test("an untouched stack is clean, though half of it is reported as drift", () => {
    expect(recorded(tool, "untouched").resource_drift.length).toBeGreaterThan(15);
    expect(read("untouched")).toMatchObject({ ids: [], unapplied: 0, problem: null, provesRefresh: true });
    expect(read("untouched-refresh-only")).toMatchObject({ ids: [], unapplied: null, problem: null });
    expect(read("unapplied")).toMatchObject({ ids: [], pending: ["aws_cloudwatch_log_group.app retention_in_days"] });
  });

  test("each change by hand is found, and undoing it is not a change that waits", () => {
    expect(byHand.drift).toEqual(BY_HAND);
    expect(byHand.pending).toEqual([]);
    expect(byHand.aside["aws_cloudwatch_log_group.scaled retention_in_days"]).toBe("agreed");
    const split = byHand.outside.changes.find(({ name }) => name === "split");
    expect(split.attributes).toMatchObject([{ op: "add", after: "0.0.0.0/0" }]);
    expect(byHand.outside.findings.find(({ address }) => address === split.address).message).toBe(
      "Opened port 22 to the whole internet (0.0.0.0/0).",
    );
  });

  test("a refresh-only plan finds the same, as the same drift", () => {
    const lifecycles = { "aws_cloudwatch_log_group.scaled": { ignored: [["retention_in_days"]], dynamic: [] } };
    const again = read("by-hand-refresh-only", { file: { lifecycles }, after: byHand });
    expect(again).toMatchObject({ ids: byHand.ids, unapplied: null });
    expect(again.drift).toEqual(BY_HAND);
  });

  test("a resource with both is told apart by attribute", () => {
    const both = read("both");
    expect(both.drift).toEqual(BY_HAND);
    expect(both.pending).toEqual([
      "aws_cloudwatch_log_group.app retention_in_days",
      "aws_security_group.inline tags.Team",
      "aws_security_group.inline tags_all.Team",
    ]);
  });

  test("a drifted secret is known to have changed, and is not kept", () => {
    const { attributes } = byHand.outside.changes.find(({ name }) => name === "password");
    expect(attributes).toMatchObject([{ label: "value", sensitive: true }]);
    expect(JSON.stringify([byHand.outside, unpackPlan(byHand.found.plan)])).not.toMatch(/Xk29vLq83mZp|Rt57wNb14cYd/);
  });

  test("a targeted plan adds drift and clears none", () => {
    expect(read("targeted")).toMatchObject({ problem: "targeted", ids: { length: 2 } });
    expect(read("targeted", { after: byHand }).ids).toEqual(byHand.ids);
  });

  test("drift that an apply only wrote into the state is still there", () => {
    expect(recorded(tool, "absorbed").resource_drift).toBeUndefined();
    const later = read("absorbed", { after: byHand });
    expect(later.drift).toEqual(BY_HAND);
    expect(later).toMatchObject({ ids: byHand.ids, pending: [] });
    expect(read("absorbed", { after: later }).ids).toEqual(byHand.ids);
    expect(read("untouched", { after: later }).ids).toEqual([]);
  });

  test("normal and refresh-only checks in turn agree, before and after an apply records the drift", () => {
    expect(read("by-hand-refresh-only", { after: byHand }).ids).toEqual(byHand.ids);
    const refreshOnly = { ...recorded(tool, "absorbed"), resource_changes: [], planned_values: {} };
    const later = check(refreshOnly, { after: read("absorbed", { after: byHand }) });
    expect(later).toMatchObject({ ids: byHand.ids, unapplied: null });
    expect(check(refreshOnly, { after: later }).ids).toEqual(byHand.ids);
    expect(read("absorbed", { after: later })).toMatchObject({ ids: byHand.ids, pending: [] });
    expect(read("untouched-refresh-only", { after: later }).ids).toEqual([]);
  });
});

test("what only follows from making a deleted object again does not wait, even once the state has forgotten it", () => {
  const plan = recorded("terraform", "local-files");
  const after = check(plan);
  expect(after).toMatchObject({ ids: { length: 2 }, pending: [] });
  expect(after.outside.changes[0].notes).toEqual([expect.stringContaining("edited or deleted")]);
  expect(check({ ...plan, resource_drift: [] }, { after })).toMatchObject({ ids: after.ids, pending: [] });
});

test("a secret that drifts again is other drift, which no acceptance covers", () => {
  const drifted = (password, after?) => one({ stored: { password: "Vb71kkQz90aa" }, real: { password } }, { after });
  const first = drifted("Hn42ppWx17bb");
  expect(first.ids).toHaveLength(1);
  expect(drifted("Hn42ppWx17bb", first).ids).toEqual(first.ids);
  expect(drifted("Jm63rrYc28dd", first).ids).not.toEqual(first.ids);
});

test("a normal plan's word holds only for that value and that configuration", () => {
  const thing = (n, sets = ["n"]) => ({ stored: { n: 1 }, real: { n }, planned: { n }, sets });
  const after = one(thing(2));
  const drift = (next) => one(next, { refreshOnly: true, after }).ids.length;
  expect([thing(2), thing(3), thing(2, ["n", "m"])].map(drift)).toEqual([0, 1, 1]);
});

test("the sample shop has drift only after its changes by hand, and none where the configuration has caught up", () => {
  const drift = (name) =>
    Object.keys(check(JSON.parse(readFileSync(`fixtures/estate/shop-prod/plans/${name}.plan.json`, "utf8"))).drift);
  const [ssh, timeout] = [
    "module.shop.aws_security_group.web ingress",
    "module.shop.aws_sqs_queue.orders visibility_timeout_seconds",
  ];
  expect(["02", "pending-1", "pending-2"].map(drift)).toEqual([[], [ssh, timeout], [ssh]]);
});

describe("what counts", () => {
  const policy = (Action) => JSON.stringify({ Statement: [{ Effect: "Allow", Action }] });

  test.each([
    ["null to empty", { a: null, b: null, c: null }, { a: [], b: "", c: false }],
    ["a policy in another order", { policy: policy(["a", "b"]) }, { policy: ` ${policy(["b", "a"])}` }],
    ["a list of one as its item", { policy: policy(["a"]) }, { policy: policy("a") }],
    [
      "stamps and tallies",
      { etag: "a", last_modified: "x", item_count: 1 },
      { etag: "b", last_modified: "y", item_count: 2 },
    ],
    ["the ports of a rule for every protocol", { protocol: "-1", to_port: 65535 }, { protocol: "-1", to_port: 0 }],
    ["a certificate that is issued", { status: "PENDING_VALIDATION" }, { status: "ISSUED" }],
  ])("not %s", (_, stored, real) => {
    for (const refreshOnly of [false, true])
      expect(one({ stored, real, planned: real }, { refreshOnly }).drift).toEqual({});
  });

  test.each([
    ["a tag with no value", { tags: null }, { tags: { note: "" } }, "tags.note"],
    ["a tag that is named like a stamp", { tags: {} }, { tags: { updated_at: "x" } }, "tags.updated_at"],
    ["a flag turned off", { on: true }, { on: false }, "on"],
    ["a key that is disabled", { status: "Active" }, { status: "Inactive" }, "status"],
    ["a false that leaves a document", { doc: '{"a":1,"b":false}' }, { doc: '{"a":1}' }, "doc"],
  ])("%s", (_, stored, real, label) => {
    for (const refreshOnly of [false, true])
      expect(one({ stored, real }, { refreshOnly }).drift).toEqual({ [`acme_thing.a ${label}`]: null });
  });

  test.each([
    ["a surname", "okta_user.a", { last_name: "a" }, { last_name: "b" }],
    ["a limit in bytes", "acme_thing.a", { max_size_bytes: 1 }, { max_size_bytes: 2 }],
    ["an object that is overwritten", "aws_s3_object.a", { etag: "a" }, { etag: "b" }],
    ["a write-only value", "aws_ssm_parameter.a", ...[1, 2].map((version) => ({ has_value_wo: true, version }))],
    ["a map's key like a counter", "acme_thing.a", { data: { version: "1" } }, { data: { version: "2" } }],
    ["a map's key inside a list", "acme_thing.a", ...["a", "b"].map((etag) => ({ data: [{ env: { etag } }, {}] }))],
  ])("%s, though it is named like what a service changes", (_, address, stored, real) => {
    expect(one({ stored, real, sets: ["data"] }, { refreshOnly: true }, address).ids).toHaveLength(1);
  });

  test("a rotation that falls due waits for an apply, and is nobody's doing", () => {
    const due = one({ stored: { rotation_days: 1 }, real: null }, {}, "time_rotating.a");
    expect(due).toMatchObject({ ids: [], pending: ["time_rotating.a create"] });
  });

  test("an order that the plan puts back, and a setting that no block makes", () => {
    expect(one({ stored: { args: ["a", "b"] }, real: { args: ["b", "a"] } })).toMatchObject({
      ids: { length: 1 },
      pending: [],
    });
    expect(one({ stored: { tier: "a" }, real: { tier: "b" }, planned: { tier: "b" } }).ids).toHaveLength(1);
  });

  const rule = (port, cidr = "0.0.0.0/0") => ({ from_port: port, to_port: port, protocol: "tcp", cidr_blocks: [cidr] });
  const group = (...ingress) => ({ id: "sg-1", ingress });

  test("ignore_changes does not hide what is high", () => {
    const options = { file: { lifecycles: { "aws_security_group.a": { ignored: [["ingress"]], dynamic: [] } } } };
    const ignoring = (real) => one({ stored: group(), real, planned: real }, options, "aws_security_group.a");
    expect(ignoring(group(rule(22, "10.0.0.0/8")))).toMatchObject({
      ids: [],
      aside: { "aws_security_group.a ingress": "ignored" },
    });
    expect(ignoring(group(rule(22))).drift).toEqual({ "aws_security_group.a ingress": "high" });
  });

  test.each([
    ["of the other direction", { type: "egress", security_group_id: "sg-1" }],
    ["of another group", { type: "ingress", security_group_id: "sg-2", source_security_group_id: "sg-1" }],
    ["for another port", { type: "ingress", security_group_id: "sg-1", from_port: 0 }],
  ])("a managed rule %s accounts for nothing", (_, managed) => {
    const real = group(rule(22));
    const things = {
      "aws_security_group.a": { stored: group(), real, planned: real },
      "aws_security_group_rule.b": { stored: { ...rule(22), ...managed } },
    };
    expect(check(planOfThings(things)).drift).toEqual({ "aws_security_group.a ingress": "high" });
  });

  test("a user's attachment does not account for a role of the same name", () => {
    const arn = "arn:aws:iam::aws:policy/AdministratorAccess";
    const real = { name: "app", managed_policy_arns: [arn] };
    const beside = (address, link) =>
      check(
        planOfThings({
          "aws_iam_role.a": { stored: { ...real, managed_policy_arns: [] }, real, planned: real },
          [address]: { stored: { [link]: "app", policy_arn: arn } },
        }),
      );
    expect(beside("aws_iam_role_policy_attachment.a", "role").ids).toEqual([]);
    expect(beside("aws_iam_user_policy_attachment.a", "user").ids).toHaveLength(1);
  });

  test("an address that a NAT gateway takes", () => {
    const [stored, real] = ["", "eipassoc-1"].map((association_id) => ({ id: "eipalloc-1", association_id }));
    const eip = { "aws_eip.a": { stored, real, planned: real } };
    expect(check(planOfThings(eip)).ids).toHaveLength(1);
    expect(
      check(planOfThings({ ...eip, "aws_nat_gateway.a": { stored: { allocation_id: "eipalloc-1" } } })).ids,
    ).toEqual([]);
  });

  test("a list's merged items wait, and its items by hand do not", () => {
    const things = {
      stored: group(rule(443)),
      real: group(rule(443), rule(22), rule(25)),
      planned: group(rule(443), rule(25), rule(80)),
    };
    expect(one(things, {}, "aws_security_group.a").pending).toEqual([expect.stringMatching(/ingress\[.*80/)]);
  });

  test("a replacement or a creation that only undoes drift does not wait, and one with an edit does", () => {
    const replace = (planned) => {
      const change = { actions: ["delete", "create"], replace_paths: [["zone"]], after_unknown: { id: true } };
      const plan = planOfThings({
        "acme_thing.a": { stored: { id: "1", zone: "a", n: 1 }, real: { id: "1", zone: "b", n: 1 } },
      });
      return check({
        ...plan,
        resource_changes: [entry("acme_thing.a", { id: "1", zone: "b", n: 1 }, planned, change)],
      }).pending;
    };
    expect([replace({ zone: "a", n: 1 }), replace({ zone: "c", n: 1 })]).toEqual([[], ["acme_thing.a replace"]]);
    const gone = (planned) => one({ stored: { n: 1 }, real: null, planned, sets: ["n"] }).pending;
    expect([gone({ n: 1 }), gone({ n: 2 })]).toEqual([[], ["acme_thing.a create"]]);
  });

  test("each of two attributes under one finding has its weight", () => {
    const [stored, real] = [true, false].map((on) => ({ block_public_acls: on, block_public_policy: on }));
    expect(Object.values(one({ stored, real }, {}, "aws_s3_bucket_public_access_block.a").drift)).toEqual([
      "high",
      "high",
    ]);
  });

  test("a team's rule is put to it", () => {
    const teamRules = [
      { rule: "large", severity: "medium", types: "acme_*", paths: "size", becomes: ["xl"], risk: "It is dear." },
    ];
    const { outside } = check(planOfThings({ "acme_thing.a": { stored: { size: "s" }, real: { size: "xl" } } }), {
      teamRules,
    });
    expect(outside.findings).toMatchObject([{ rule: "large", message: 'Set size to "xl". It is dear.' }]);
    expect(asHappened("Destroys this table, which loses its items.")).toBe("Deleted this table, which lost its items.");
  });
});

test.each([
  ["errored", { errored: true }, {}],
  ["targeted", { complete: false }, {}],
  ["targeted", {}, { file: { targeted: true } }],
  ["destroy", {}, { file: { mode: "destroy" } }],
  ["not-refreshed", {}, { file: { refreshed: false } }],
  ["not-refreshed", {}, { mustReport: true }],
])("a plan that is %s tells nothing", (problem, fields, options) => {
  const prepared = check(planOfThings({ "acme_thing.a": { stored: { n: 1 } } }, fields), options);
  expect([prepared.problem, prepared.found]).toEqual([problem, undefined]);
});

test.each([
  ["a first check", [0], 8],
  ["a weekly job that was tried out twice", [0, 1], 8],
  ["a nightly job", [0, 1, 2, 3, 4, 5, 6, 7], 2],
  ["a weekday job", [0, 1, 2, 3, 4, 7, 8], 4],
  ["a weekly job", [0, 7, 14], 8],
  ["a nightly job, a fortnight after an outage", [0, ...Array.from({ length: 14 }, (_, day) => 30 + day)], 2],
])("%s is overdue after its usual gap and a day", (_, checked, wait) => {
  const times = checked.map((day) => new Date(day * 86_400_000));
  const due = dueAfter(times.at(-1), { expected: true, everyHours: null, days: times.reduce(withDayOf, []) });
  expect((due - times.at(-1)) / 86_400_000).toBe(wait);
});
