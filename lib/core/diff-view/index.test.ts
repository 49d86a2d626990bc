import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { comparePlans } from "@/lib/core/diff/compare-plans";
import { entry, planFrom, planWith, stateDiffFrom } from "@/lib/core/diff/testing";
import { assessPlan } from "@/lib/core/findings/findings";
import { answerDiffQuery, diffLink, openDiff } from "./index";
import { ENTRIES_PER_PAGE } from "./model";
import { changesUnseen, layoutOf, startsBrief } from "./row-layout";

const open = (diff, query = {}) => openDiff(diff, new URLSearchParams(query));
const answer = (diff, query) => answerDiffQuery(diff, new URLSearchParams(query));
const fixture = (name) => assessPlan(planFrom(`plans/${name}/plan.json`));
const sizeOf = (payload) => JSON.stringify(payload).length;
const range = (length) => Array.from({ length }, (_, index) => index);

/** Every change that a reader reaches by scrolling a list and opening its groups. */
function changesIn(diff, list = "changes", filter = {}) {
  const found = [];
  for (let page = 0; ; page++) {
    const entries = answer(diff, { ask: "entries", list, page, ...filter });
    found.push(...entries.flatMap((item) => (item.kind === "group" ? changesIn(diff, item.key, filter) : [item])));
    if (entries.length < ENTRIES_PER_PAGE) return found;
  }
}

/** Every row that a reader reaches by opening each fold. */
function rowsOf(diff, { section, key, runs }) {
  return runs.flatMap(({ from, to, rows: first }) => {
    const rows = [...first];
    while (rows.length < to - from) {
      rows.push(...answer(diff, { ask: "rows", section, resource: key, start: from + rows.length, end: to }));
    }
    return rows;
  });
}

it("an object that comes or goes has one fold for its empty and null attributes", () => {
  const object = { name: "a", tags: {}, note: "", zone: null };
  const diff = assessPlan(planWith([entry("a.gone", object, null), entry("a.new", null, object)]));
  for (const { key, isWhole, unchanged } of changesIn(diff)) {
    expect([isWhole, unchanged]).toEqual([true, 3]);
    const { value } = answer(diff, { ask: "unchanged", section: "changes", resource: key });
    expect(value).toEqual({ tags: {}, note: "", zone: null });
  }
});

it("an output with no row says what changes", () => {
  const token = { actions: ["update"], before: "a", after: "a", before_sensitive: true, after_sensitive: true };
  const [{ notes }] = changesIn(assessPlan(planWith([], { output_changes: { token } })), "outputs");
  expect(notes).toEqual(["token: Its value stays the same, and its sensitive mark changes."]);
});

it("a masked map with an unknown inside says so, and its known part is still compared", () => {
  const marks = { after_unknown: { data: { later: true } }, after_sensitive: { data: true } };
  const [a, b] = ["1", "2"].map((now) => planWith([entry("a.b", null, { data: { now } }, marks)]));
  const [{ runs }] = changesIn(assessPlan(a));
  expect(runs).toMatchObject([{ kind: "main", rows: [{ label: "data", sensitive: true, unknown: true }] }]);
  expect(comparePlans(a, b).changes).toHaveLength(1);
});

it("groups between environments are not worded as actions or provider noise", () => {
  const alike = range(3).map((at) => entry(`a.b[${at}]`, { size: 1 }, { size: 2 }));
  const diff = { ...assessPlan(planWith([...alike, entry("a.c", { tags: null }, { tags: {} })])), summary: {} };
  expect(open(diff).listing.outline.map(({ label }) => label)).toEqual([
    "The same difference on 3 instances of a.b",
    "1 resource with only expected differences",
  ]);
});

const pending = assessPlan(planFrom("estate/shop-prod/plans/pending-1.plan.json"));
const table = "module.shop.aws_dynamodb_table.orders";
const large = assessPlan(
  planWith([
    ...range(1500).map((n) => entry(`module.team[${n % 7}].module.app.thing.t${n}`, { size: n }, { size: n + 1 })),
    ...range(1500).map((n) => entry(`server.web[${n}]`, { image: "old" }, { image: "new" })),
  ]),
);

describe("nothing is lost", () => {
  it.each(readdirSync("fixtures/plans"))("every change and row of %s can be reached, once", (name) => {
    const diff = fixture(name);
    const rowName = ({ path, op }) => JSON.stringify([path, op]);
    const reached = ["changes", "deferred", "drift", "other-drift"].flatMap((list) => changesIn(diff, list));
    expect(reached.map((change) => [change.key, rowsOf(diff, change).map(rowName).sort()]).sort()).toEqual(
      [...diff.changes, ...diff.deferred, ...diff.drift]
        .map(({ key, attributes }) => [key, attributes.map(rowName).sort()])
        .sort(),
    );
    const outputs = changesIn(diff, "outputs").flatMap((change) => rowsOf(diff, change));
    expect([...new Set(outputs.map(({ path }) => path[0]))]).toEqual(diff.outputs.map((output) => output.name));
    expect(changesIn(diff, "invocations")).toHaveLength(diff.invocations.length);
  });

  it("reaches every change of a large plan", () => {
    expect(new Set(changesIn(large).map(({ key }) => key)).size).toBe(3000);
  });

  it("lists an action as often as it is invoked", () => {
    const diff = fixture("action-invoke");
    const twice = { ...diff, invocations: [...diff.invocations, ...diff.invocations] };
    expect(new Set(changesIn(twice, "invocations").map(({ key }) => key)).size).toBe(2 * diff.invocations.length);
  });

  it("shows the variables that differ between two plans", () => {
    const planFor = (value) => planWith([], { variables: { region: { value } } });
    const comparison = comparePlans(planFor("north"), planFor("south"));
    const [variables] = changesIn(comparison, "variable-changes");
    expect(rowsOf(comparison, variables)).toMatchObject([{ label: "region", before: "north", after: "south" }]);
  });
});

describe("the first payload", () => {
  it("holds all of a small diff", () => {
    const pages = open(pending).listing.pages.filter(({ list }) => list === "changes");
    expect(pages.flatMap(({ entries }) => entries)).toHaveLength(pending.changes.length);
  });

  it("stays small for a large one", () => {
    expect(sizeOf(open(large))).toBeLessThan(30_000);
  });

  it("stays small when values and row counts are huge, and the whole value can still be had", () => {
    const blob = "x".repeat(2_000_000);
    const tags = Object.fromEntries(range(5000).map((n) => [`tag${n}`, "set"]));
    const diff = assessPlan(
      planWith([entry("a.b", { blob: null, tags: { kept: "yes" } }, { blob, tags: { kept: "yes", ...tags } })]),
    );
    expect(sizeOf(open(diff))).toBeLessThan(30_000);
    const rows = rowsOf(diff, changesIn(diff)[0]);
    expect(rows).toHaveLength(5001);
    expect(rows[0]).toMatchObject({ label: "blob", clipped: true });
    expect(answer(diff, { ask: "row-values", resource: "a.b", row: 0 }).after).toHaveLength(blob.length);
  });

  it("does not let repeats of one finding bury another", () => {
    const finding = (address, message) => ({ rule: "r", severity: "high", address, message });
    const diff = {
      ...large,
      findings: [...range(40).map((n) => finding(`a.b${n}`, "Same.")), finding("c.d", "Other.")],
    };
    const { items, total } = open(diff).findings;
    expect(items).toMatchObject([{ message: "Same.", repeats: 39 }, { message: "Other." }]);
    expect(items.length + answer(diff, { ask: "findings", start: items.length }).length).toBe(total);
  });
});

describe("folding", () => {
  it("leads a replacement with what forces it, and folds what is known after apply", () => {
    const [main, computed] = changesIn(pending).find(({ key }) => key === table).runs;
    expect(main.rows.slice(0, 2).map(({ label }) => label)).toEqual(["hash_key", "range_key"]);
    expect(computed).toMatchObject({ kind: "computed", rows: [], preview: expect.arrayContaining(["arn", "id"]) });
  });

  it("never folds an unknown value that forces the replacement", () => {
    const change = { actions: ["delete", "create"], after_unknown: { zone: true }, replace_paths: [["zone"]] };
    const [{ runs }] = changesIn(assessPlan(planWith([entry("a.b", { zone: "one" }, {}, change)])));
    expect(runs).toMatchObject([{ kind: "main", rows: [{ label: "zone" }] }]);
  });

  it("gives a move into a module one line", () => {
    const diff = stateDiffFrom("estate/info/states/02.tfstate", "estate/info/states/03.tfstate");
    expect(open(diff).listing.pages[0].entries).toMatchObject([
      { kind: "group", mark: "move", size: diff.changes.length },
    ]);
  });

  it("says on a repeated change's line what its members share", () => {
    expect(open(large, { type: "server" }).listing.pages[0].entries).toMatchObject([
      { preview: 'image: "old" → "new"' },
    ]);
  });

  it("keeps a large value that becomes unknown to one line", () => {
    const diff = fixture("long-list-insert");
    const rows = rowsOf(diff, changesIn(diff)[0]);
    expect(rows.map((row) => [row.label, startsBrief(row)])).toEqual([
      ["input[100]", false],
      ["output", true],
    ]);
    expect(layoutOf(rows[0])).toBe("inline");
  });

  it("says that a masked value changed", () => {
    const marks = { before_sensitive: { word: true }, after_sensitive: { word: true } };
    const diff = assessPlan(
      planWith([entry("a.b", { size: 1, word: "first-secret" }, { size: 2, word: "second-secret" }, marks)]),
    );
    expect(rowsOf(diff, changesIn(diff)[0]).map(changesUnseen)).toEqual([false, true]);
  });
});

describe("filters", () => {
  const keys = (diff, filter) => changesIn(diff, "changes", filter).map(({ key }) => key);

  it("match text in addresses, paths and values, whatever its case", () => {
    expect(keys(pending, { q: "DYNAMODB_table" })).toEqual([table]);
    expect(keys(pending, { q: "visibility_timeout" })).toEqual(["module.shop.aws_sqs_queue.orders"]);
    expect(keys(pending, { q: "0.0.0.0/0 8443" })).toEqual(["module.shop.aws_security_group.web"]);
  });

  it("combine", () => {
    expect(keys(pending, { action: "replace,delete" })).toEqual([table]);
    expect(keys(pending, { action: "replace", type: "aws_iam_policy" })).toEqual([]);
  });

  it("take a module to mean all its instances and children, and no module that only starts alike", () => {
    expect(open(large, { module: "module.team" }).listing.matching).toBe(1500);
    expect(open(large, { module: "module.tea" }).listing.matching).toBe(0);
    expect(open(large, { module: "root" }).listing.matching).toBe(1500);
  });

  it("count an update that also moves as a move", () => {
    expect(open(fixture("moved-with-update"), { action: "move" }).listing.matching).toBeGreaterThan(0);
  });

  it("reach inside groups", () => {
    expect(open(large, { q: "web[1234]" }).listing.pages[0].entries).toMatchObject([{ key: "server.web[1234]" }]);
  });
});

describe("links", () => {
  const follow = (diff, href) => openDiff(diff, new URL(href, "http://localhost").searchParams).listing;

  it("keep the page's own query and drop filters", () => {
    const params = new URL(diffLink("/diff?from=a&q=x#top", 'a.b["c&d?"]', ["tags", 0]), "http://localhost")
      .searchParams;
    expect(Object.fromEntries(params)).toEqual({ from: "a", resource: 'a.b["c&d?"]', path: '["tags",0]' });
  });

  it("bring a folded row", () => {
    expect(follow(pending, diffLink("/", table, ["arn"])).target.rows).toMatchObject([{ label: "arn" }]);
  });

  it("bring the page of a member deep in a group", () => {
    const { target, pages } = follow(large, diffLink("/", "server.web[1234]"));
    const members = pages.filter(({ list }) => list === target.group.key).flatMap(({ entries }) => entries);
    expect(members.map(({ key }) => key)).toContain("server.web[1234]");
  });

  it("follow a move", () => {
    const diff = fixture("moved-with-update");
    const moved = diff.changes.find(({ previousAddress }) => previousAddress);
    expect(follow(diff, diffLink("/", moved.previousAddress)).target.key).toBe(moved.key);
  });

  it("tell a change from the drift of the same resource", () => {
    const key = "module.shop.aws_sqs_queue.orders";
    expect(follow(pending, diffLink("/", key)).target.section).toBe("changes");
    expect(follow(pending, diffLink("/", key, null, "drift")).target.section).toBe("drift");
  });

  it("lead from each finding to a row", () => {
    for (const { address, path } of pending.findings) {
      expect(follow(pending, diffLink("/", address, path)).target.rows).not.toEqual([]);
    }
  });

  it("say why they lead nowhere", () => {
    expect(open(pending, { resource: "no.such" }).listing.target).toBe("missing");
    expect(open(pending, { resource: table, action: "update" }).listing.target).toBe("filtered-out");
  });

  it("find commented changes inside groups", () => {
    const [pin] = answer(large, { ask: "pins", pin: '["server.web[9]","image"]' });
    expect(pin).toMatchObject({ detail: { key: "server.web[9]" }, rows: [{ label: "image" }] });
  });
});

it("answers a malformed question without throwing", () => {
  expect(open(pending, { resource: table, path: "[{", section: "__proto__" }).listing.target).toMatchObject({
    rows: [],
  });
  expect(answer(pending, { ask: "entries", list: "constructor", page: "-1e9" })).toEqual([]);
  expect(answer(pending, { ask: "lines", resource: table, row: "9999" })).toBeNull();
  expect(answer(pending, { ask: "what" })).toBeNull();
});
