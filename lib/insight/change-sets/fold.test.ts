import { describe, expect, test } from "vitest";
import { entry, planWith } from "@/lib/core/diff/testing";
import { assessPlan } from "@/lib/core/findings/findings";
import { foldPlans, highFindingsIn } from "./fold";

const APPS = ["dev/web", "prod/web", "prod/data"];

const plan = (name: string, entries, rest = {}) => ({
  planId: name,
  app: { name, workspace: "default", qualifier: null },
  diff: assessPlan(planWith(entries, rest)),
});
const across = (entriesOf, restOf = (_name: string, _index: number) => ({})) =>
  foldPlans(APPS.map((name, index) => plan(name, entriesOf(name.replace("/", "-"), index), restOf(name, index))));
const groups = ({ changes }) => changes.map(({ shares }) => shares.map(({ planId }) => planId));
const tagged = (address: string, name: string, team = "core") =>
  entry(address, { name, tags: { a: "b" } }, { name, tags: { a: "b", team } });
const marked = { before_sensitive: { password: true }, after_sensitive: { password: true } };
const table = entry(
  "aws_dynamodb_table.orders",
  { hash_key: "a" },
  { hash_key: "b" },
  { actions: ["delete", "create"] },
);

test("what all apps do is said once, and the odd one out comes first", () => {
  const folded = across((name, index) => [tagged("aws_sqs_queue.q", name), ...(index === 2 ? [table] : [])]);
  expect(folded.summary).toBe("3 apps add the tag team; prod/data also replaces aws_dynamodb_table.orders.");
  expect(folded.changes.map(({ sentence, odd }) => [sentence, odd])).toEqual([
    ["prod/data replaces aws_dynamodb_table.orders", true],
    ["3 apps add the tag team", false],
  ]);
  expect(folded.changes[1]?.variations).toEqual([]);
});

test("an update folds over plain values that are computed again, but not over a document, or where nothing is known", () => {
  const updated = (name, old, size) =>
    entry("box.a", { size: 1, [name]: old }, { size }, { after_unknown: { [name]: true } });
  expect(groups(across((_, index) => [updated("public_ip", `54.0.0.${index}`, 2)]))).toEqual([APPS]);
  expect(groups(across((_, index) => [updated("policy", `{"port": ${index}}`, 2)]))).toHaveLength(3);
  expect(groups(across((_, index) => [updated("address", `54.0.0.${index}`, 1)]))).toHaveLength(3);
});

describe("a real difference is never folded", () => {
  test.each([
    ["a size", "size", 2, 3],
    ["a CIDR", "cidr_block", "10.0.0.0/16", "10.1.0.0/16"],
    ["a port", "port", "443", "22"],
    ["a number and its text", "port", 22, "22"],
    ["an image", "ami", "ami-0123456789abcdef0", "ami-0123456789abcdef1"],
    ["a policy", "policy_arn", "arn:aws:iam::aws:policy/ReadOnlyAccess", "arn:aws:iam::aws:policy/AdministratorAccess"],
    ["another's account", "role_arn", "arn:aws:iam::111111111111:root", "arn:aws:iam::999999999999:root"],
    ["a region", "endpoint", "db.eu-west-1.example", "db.us-east-1.example"],
    ["an id that the others share", "vpc_id", "vpc-0123456789abcdef0", "vpc-0123456789abcdef1"],
  ])("%s", (_, attribute, usual, odd) => {
    const folded = across((_name, index) => [
      entry("box.a", { [attribute]: "old" }, { [attribute]: index === 2 ? odd : usual }),
    ]);
    expect(groups(folded)).toEqual([["prod/data"], ["dev/web", "prod/web"]]);
  });

  test("a setting that happens to be the app's name", () => {
    expect(across((name) => [entry("box.a", { tier: "old" }, { tier: name })]).changes).toHaveLength(3);
  });

  test("a name from another environment", () => {
    const folded = across((_, index) => [
      entry("box.a", { host: "old" }, { host: ["prod-db", "prod-db", "dev-db"][index] }),
    ]);
    expect(groups(folded)).toEqual([["prod/data"], ["dev/web", "prod/web"]]);
  });

  test.each([
    ["the old value", (odd) => [entry("box.a", { size: odd ? 8 : 1 }, { size: 2 })]],
    ["the resource", (odd) => [entry(odd ? "box.b" : "box.a", { size: 1 }, { size: 2 })]],
    ["how many instances go", (odd) => (odd ? [0, 1] : [0]).map((key) => entry(`box.a[${key}]`, { size: 1 }, null))],
    [
      "the order of a replacement",
      (odd) => [entry("box.a", {}, {}, { actions: odd ? ["create", "delete"] : ["delete", "create"] })],
    ],
    ["what is imported", (odd) => [entry("box.a", {}, {}, { actions: ["no-op"], importing: { id: odd ? "x" : "y" } })]],
    [
      "where it moves from",
      (odd) => [{ ...entry("box.a", {}, {}, { actions: ["no-op"] }), previous_address: odd ? "box.x" : "box.y" }],
    ],
    [
      "a changed secret",
      (odd) => [
        entry(
          "box.a",
          { size: 1, password: "first one" },
          { size: 2, password: odd ? "second one" : "first one" },
          marked,
        ),
      ],
    ],
  ])("%s", (_, entriesOf) => {
    expect(groups(across((_name, index) => entriesOf(index === 2)))).toEqual([["prod/data"], ["dev/web", "prod/web"]]);
  });
});

describe("what must differ is allowed for, and shown", () => {
  test("names, ids and the app's own account", () => {
    const folded = across((name, index) => {
      const arn = `arn:aws:sqs:eu-west-1:${String(index + 1).repeat(12)}:${name}`;
      return [
        entry(
          "box.a",
          { arn },
          { arn, name: `${name}-logs`, target_arn: `${arn}-dead`, vpc_id: `vpc-0123456789abcdef${index}` },
        ),
      ];
    });
    expect(groups(folded)).toEqual([APPS]);
    const variations = folded.changes[0]?.variations ?? [];
    expect(variations.map(({ label }) => label)).toEqual(["name", "target_arn", "vpc_id"]);
    expect(variations[0]?.values.map(({ text }) => text)).toEqual([
      '"dev-web-logs"',
      '"prod-web-logs"',
      '"prod-data-logs"',
    ]);
  });

  test("numbered apps", () => {
    const plans = ["shop-01", "shop-02"].map((name) => plan(name, [entry("box.a", null, { name: `${name}-logs` })]));
    expect(foldPlans(plans).summary).toBe("shop-01 and shop-02 create box.a.");
  });

  test("a constant that is also one app's name", () => {
    expect(groups(across((name) => [tagged("box.a", name, "data")]))).toEqual([APPS]);
  });

  test("one tag on whatever resources each app has", () => {
    const [change, ...rest] = across((name, index) =>
      ["box.a", "crate.b", "jar.c"].slice(index).map((address) => tagged(address, name)),
    ).changes;
    expect([change?.shares.map(({ count }) => count), rest]).toEqual([[3, 2, 1], []]);
    expect(change?.variations[0]).toMatchObject({ label: "Resources", total: 3 });
  });

  test("secrets are not compared, so that a guess at one cannot be checked", () => {
    const rotate = (password: string) => [entry("box.a", { password: "first one" }, { password }, marked)];
    const [same, different] = [across(() => rotate("second one")), across((_, index) => rotate(`other one ${index}`))];
    expect(same).toEqual(different);
    expect(same.changes).toMatchObject([{ hasSecrets: true }]);
  });
});

test("outputs and actions are changes, and a failed plan is said to have failed", () => {
  const folded = across(
    () => [],
    (name, index) => ({
      output_changes: { url: { actions: ["create"], before: null, after: `https://${name}` } },
      errored: index === 0,
      action_invocations: index === 1 ? [{ address: "action.run.it", type: "run", name: "it", config_values: {} }] : [],
    }),
  );
  expect(folded.summary).toBe("3 apps add the output url; prod/web also invokes action.run.it.");
  expect(folded.notices).toContainEqual(expect.objectContaining({ code: "errored", planIds: ["dev/web"] }));
});

test("a high finding is listed once, and its change is never among those left out", () => {
  const many = Array.from({ length: 310 }, (_, index) => entry(`box.n${index}`, null, { size: index }));
  const plans = [plan("a", [...many, table]), plan("b", [table])];
  const { changes, unlisted } = foldPlans(plans);
  expect(unlisted).toEqual({ count: 11, planIds: ["a"] });
  expect(changes.filter(({ severity }) => severity === "high")).toHaveLength(1);
  expect(highFindingsIn(plans)).toMatchObject([{ key: "aws_dynamodb_table.orders", planIds: ["a", "b"] }]);
});
