import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { planJson } from "@/lib/core/report/json";
import { stringifyExact } from "@/lib/core/terraform/shown";
import { changeSignature, comparePlans } from "./compare-plans";
import { foldChanges } from "./fold";
import { diffPlan } from "./plans";
import { entry, planFrom, planWith } from "./testing";

const expected = JSON.parse(readFileSync("fixtures/expected.json", "utf8")).plans;
const fixture = (name) => diffPlan(planFrom(`plans/${name}/plan.json`));
const rowsOf = (name) =>
  fixture(name).changes.flatMap(({ attributes }) =>
    attributes.filter((row) => !row.unknown).map(({ op, only, label }) => `${only ?? op} ${label}`),
  );

test.each(Object.entries(expected))("%s has Terraform's totals, shows no digest and equals itself", (file, row) => {
  const { add, change, destroy, import: imports, forget } = { ...row, ...row.resource_changes_differ };
  const plan = planFrom(file);
  const diff = diffPlan(plan);
  expect(diff.counts).toEqual({ add, change, destroy, import: imports, forget });
  expect(JSON.stringify(diff)).not.toMatch(/"digest":|⟦/);
  expect(foldChanges(diff.changes).flatMap(({ changes }) => changes)).toHaveLength(diff.changes.length);
  expect(comparePlans(plan, planFrom(file))).toMatchObject({ changes: [], outputs: [], notices: [] });
});

test.each([
  ["long-list-insert", ["add input[100]", "add input[name=port-9999]"]],
  ["set-reorder", ["order input", "add input[port=22]"]],
  ["json-string-change", ["add input.Statement[Sid=Read].Action[1]", "add input.Statement[Sid=Write]"]],
  ["json-whitespace-only", ["key-order triggers.doc", "whitespace input"]],
  [
    "yaml-multiline",
    ["line-endings input", "change input", "add input.env[name=FEATURE_WISHLIST]", "change input.image.tag"],
  ],
  ["becomes-sensitive", ["now-sensitive triggers.value", "no-longer-sensitive triggers.value"]],
  ["moved-only", []],
])("%s has exactly the rows that matter", (name, rows) => expect(rowsOf(name)).toEqual(rows));

test.each([
  ["errored", ["errored", "check-failing"]],
  ["errored-prevent-destroy", ["errored"]],
  ["targeted", ["targeted"]],
  ["check-failing", ["check-failing"]],
  ["output-only", ["output-only"]],
  ["no-changes", ["no-changes"]],
  ["refresh-only", ["drift-only"]],
  ["action-invoke", ["actions-only"]],
  ["moved-only", []],
])("%s says so at the top", (name, codes) => expect(fixture(name).notices.map(({ code }) => code)).toEqual(codes));

test.each([
  ["import", ["import", "replace", "update"]],
  ["removed-forget", ["delete", "forget"]],
  ["deposed", ["replace", "delete"]],
  ["deferred-data-read", ["read", "replace", "update"]],
  ["moved-only", ["move"]],
])("%s has its actions", (name, actions) => expect(fixture(name).changes.map(({ action }) => action)).toEqual(actions));

test("an output whose mark alone changes is not said to have a new value", () => {
  expect(fixture("becomes-sensitive").outputs).toMatchObject([
    { attributes: [], note: expect.stringContaining("same") },
  ]);
});

test("JSON keeps the digits of big numbers", () => {
  expect(stringifyExact(planJson(fixture("big-numbers")))).toContain(
    '"before":18446744073709551614,"after":18446744073709551615',
  );
});

test("drift on what the plan touches comes first", () => {
  const { drift } = diffPlan(planFrom("estate/shop-prod/plans/pending-1.plan.json"));
  expect(drift.map(({ type, relevant }) => [type, relevant])).toEqual([
    ["aws_security_group", true],
    ["aws_sqs_queue", true],
    ["aws_cloudwatch_log_group", false],
  ]);
});

describe("folding", () => {
  const titles = (entries) => foldChanges(diffPlan(planWith(entries)).changes).map(({ title }) => title);
  const many = (length, make) => Array.from({ length }, (_, index) => make(index));

  test("an unknown action is announced and comes before destroys; noise comes last", () => {
    const entries = [
      entry("x.a", { tags: null }, { tags: {} }),
      entry("x.b", null, {}),
      entry("x.c", {}, null),
      entry("x.d", {}, {}, { actions: ["hibernate"] }),
    ];
    expect(titles(entries)).toEqual([
      "x.d",
      "x.c",
      "x.b",
      "1 resource where only null, empty or internal values differ",
    ]);
    expect(diffPlan(planWith(entries)).notices).toMatchObject([{ level: "danger", code: "unknown-action" }]);
  });

  test("the odd one out comes before the group", () => {
    const entries = many(2000, (index) =>
      entry(`x.a[${index}]`, { arn: "old" }, { arn: index === 700 ? "odd" : "new" }),
    );
    expect(titles(entries)).toEqual(["x.a[700]", "1,999 instances of x.a will be updated in the same way"]);
  });

  test("values that differ only by the instance key fold", () => {
    expect(titles(many(12, (index) => entry(`x.a[${index}]`, null, { name: `web-${index}` })))).toEqual([
      "12 instances of x.a will be created with the same settings, each with its own key",
    ]);
  });

  test("a destroy does not hide among those of another resource", () => {
    expect(titles([...many(5, (index) => entry(`x.a[${index}]`, {}, null)), entry("x.b", {}, null)])[0]).toBe("x.b");
  });
});

describe("comparing plans", () => {
  test("says what became of each change", () => {
    const [a, b] = [1, 2].map((number) => planFrom(`estate/shop-prod/plans/pending-${number}.plan.json`));
    const { changes } = comparePlans(a, b);
    expect(changes.map(({ notes }) => notes)).toEqual([
      ["Was replace, now update."],
      [],
      [],
      ["No longer changed: was update."],
    ]);
    expect(changes[2].attributes).toMatchObject([{ before: "0.0.0.0/0", after: "10.20.12.0/24" }]);
  });

  const replacing = (before, after, change) =>
    planWith([entry("x.a", before, after, { actions: ["delete", "create"], ...change })]);
  test.each([
    [
      "the order of a replacement",
      replacing({ n: 1 }, { password: "first-secret" }, { actions: ["create", "delete"] }),
    ],
    ["the starting point", replacing({ n: 2 }, { password: "first-secret" })],
    ["a secret", replacing({ n: 1 }, { password: "other-secret" })],
    ["an import", replacing({ n: 1 }, { password: "first-secret" }, { importing: { id: "i-1" } })],
  ])("a difference in %s alone shows, and changes the signature", (_, other) => {
    const base = replacing({ n: 1 }, { password: "first-secret" });
    const [change] = comparePlans(base, other).changes;
    expect(change.notes.length + change.attributes.length).toBeGreaterThan(0);
    expect(changeSignature(other.changes[0])).not.toBe(changeSignature(base.changes[0]));
  });

  test("variables are compared", () => {
    const [a, b] = [1, 2].map((value) => planWith([], { variables: { size: { value } } }));
    expect(comparePlans(a, b)).toMatchObject({
      variableChanges: [{ name: "size" }],
      notices: [{ code: "variables-differ" }],
    });
  });
});
