import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { entry } from "@/lib/core/diff/testing";
import { contextWith, planOf } from "@/lib/core/secrets/testing";
import { readReport } from "./formats/read-report";
import { mergeChecks } from "./merge";
import { totalCost, totalInWords } from "./money";
import { createPlacer } from "./place";
import { prepareChecks } from "./prepare";
import { coversSeveralPlans } from "./report";

const PASSWORD = "CANARY-database-7391";
const [DB, DISK, JOBS, MAIL] = [
  "aws_db_instance.orders",
  "aws_ebs_volume.data",
  'module.queue["jobs"].aws_sqs_queue.this',
  'module.queue["mail"].aws_sqs_queue.this',
];
const plan = planOf(JSON.parse(readFileSync("fixtures/checks/plan.json", "utf8")));
const file = (name: string) => readFileSync(`fixtures/checks/reports/${name}`);
const bytes = (document: unknown) => Buffer.from(JSON.stringify(document));
const checkOf = (report: Buffer, on = plan) => prepareChecks([readReport(report)], on, contextWith()).checks[0]!;
const placesOf = (report: Buffer, rule: string) =>
  checkOf(report)
    .results.filter((result) => result.rule === rule)
    .map(({ address }) => address)
    .sort();
const denying = (...messages: string[]) =>
  bytes([{ namespace: "main", successes: 0, failures: messages.map((msg) => ({ msg })) }]);
const sarif = (results: unknown, run: object = {}) =>
  bytes({ runs: [{ tool: { driver: { name: "My Linter" } }, results, ...run }] });

describe("real reports", () => {
  test.each([
    ["conftest.json", "conftest", 2, 1],
    ["conftest.sarif", "conftest", 2, 1],
    ["checkov.json", "checkov", 13, 0],
    ["checkov.sarif", "checkov", 13, 0],
    ["trivy.json", "trivy", 5, 6],
    ["trivy.sarif", "trivy", 5, 6],
    ["trivy-saved.json", "trivy", 5, 6],
    ["infracost.json", "infracost", 0, 0],
  ])("%s is %s, with %i failures and %i warnings, and keeps no secret", (name, check, failed, warned) => {
    const prepared = checkOf(file(name));
    expect(prepared).toMatchObject({ name: check, failed, warned });
    expect(JSON.stringify(prepared)).not.toContain("CANARY");
    // What the command sends reads as the tool's own file does.
    expect(checkOf(bytes(readReport(file(name))))).toEqual(prepared);
  });

  test.each(["checkov.json", "trivy-saved.json", "infracost.json"])(
    "the source that %s quotes is dropped as it is read",
    (name) => {
      expect(file(name).toString()).toContain("CANARY");
      expect(JSON.stringify(readReport(file(name)))).not.toContain("CANARY");
    },
  );

  test.each([
    ["conftest.json", "main.deny", [DB]],
    ["conftest.json", "main.deny_unencrypted", [`${DISK}[1]`]],
    ["conftest.sarif", "main/deny", [DB, undefined]],
    ["checkov.json", "CKV_AWS_27", [JOBS, MAIL]],
    ["checkov.sarif", "CKV_AWS_3", [`${DISK}[1]`]],
    ["checkov.sarif", "CKV_AWS_189", [undefined, undefined]],
    ["trivy.json", "AWS-0096", [JOBS, MAIL]],
    ["trivy.json", "AWS-0026", [undefined]],
    ["trivy.sarif", "AWS-0180", [undefined]],
    ["trivy-saved.json", "AWS-0026", [`${DISK}[1]`]],
  ])("%s places %s only where that is known", (name, rule, addresses) => {
    expect(placesOf(file(name), rule)).toEqual(addresses);
  });

  test("lines are given for real source, and not for the file that trivy invents", () => {
    const locations = (name: string) => checkOf(file(name)).results.flatMap(({ location }) => location ?? []);
    expect([...locations("trivy.json"), ...locations("trivy.sarif"), ...locations("checkov.sarif")]).toEqual([]);
    expect(locations("trivy-saved.json")).toContain("queue/main.tf:5");
  });

  test("a file reads the same with a byte order mark, in UTF-16, with CRLF, or gzipped", () => {
    const text = `\uFEFF${file("conftest.json").toString().replaceAll("\n", "\r\n")}`;
    for (const saved of [Buffer.from(text), Buffer.from(text, "utf16le"), gzipSync(text)])
      expect(readReport(saved)).toEqual(readReport(file("conftest.json")));
  });
});

describe("what would pass in silence", () => {
  test.each([
    ["conftest in a namespace with no rule", bytes([{ filename: "plan.json", namespace: "typo", successes: 0 }])],
    ["conftest with no file", bytes([])],
    ["checkov that could not parse", bytes({ passed: 0, failed: 0, parsing_errors: 1, checkov_version: "3" })],
    ["SARIF with no results", sarif(undefined)],
    ["SARIF of a run that broke", sarif([], { invocations: [{ executionSuccessful: false }] })],
  ])("%s fails", (_, report) => {
    expect(checkOf(report).failed).toBe(1);
  });

  test.each([
    [Buffer.from(""), /empty/],
    [Buffer.from(`[{"failures": "${PASSWORD}`), /not one whole JSON document/],
    [bytes([{ namespace: "main", failures: PASSWORD }]), /wrong form at 0.failures/],
    [bytes({ runs: [] }), /wrong form at runs/],
    [readFileSync("fixtures/checks/plan.json"), /a plan or a state, not a report/],
    [bytes({ tool: "opa", name: "mine", parts: [] }), /wrong form at tool/],
    [bytes({ tool: "conftest", name: "policy", parts: [] }), /kept for the server/],
  ])("bad report %# is refused, and not quoted", (report, message) => {
    expect(() => readReport(report)).toThrow(message);
    expect(() => readReport(report)).not.toThrow(PASSWORD);
  });

  test("no name passes for the server's own", () => {
    expect(() => readReport(file("conftest.json"), "Policy")).toThrow(/kept for the server/);
    expect(() => readReport(file("conftest.json"), "pоlicy")).toThrow(/lower-case letters/);
    expect(readReport(sarif([], { tool: { driver: { name: "Policy" } } })).name).toBe("sarif");
  });
});

test("SARIF's levels, suppressions and message forms are followed", () => {
  const rules = [{ id: "R", defaultConfiguration: { level: "error" }, messageStrings: { m: { text: "{0} is open" } } }];
  const results = [
    { ruleIndex: 0, message: { id: "m", arguments: [DB] } },
    { ruleId: "R", level: "note", message: { text: "Here:\n```\npassword = 1\n```" } },
    { ruleId: "R", message: { text: "skipped" }, suppressions: [{ kind: "inSource" }] },
    { ruleId: "R", message: { text: "not skipped" }, suppressions: [{ status: "rejected" }] },
    { ruleId: "R", kind: "pass", message: { text: "fine" } },
    { ruleId: "other", message: { text: "hm" }, locations: [{ logicalLocations: [{ fullyQualifiedName: JOBS }] }] },
  ];
  expect(checkOf(sarif(results, { tool: { driver: { name: "My Linter", rules } } }))).toMatchObject({
    name: "my-linter",
    results: [
      { failed: true, message: `${DB} is open`, address: DB },
      { failed: true, message: "not skipped" },
      { failed: false, message: "Here:" },
      { failed: false, address: JOBS },
    ],
  });
});

test.each([
  [{ message: "box.a is bad." }, "box.a"],
  [{ message: "(module.m.box.a)" }, "module.m.box.a"],
  [{ message: "box.a.size is 3" }, "box.a"],
  [{ message: 'see box.keyed["x y"], twice: box.keyed["x y"]' }, 'box.keyed["x y"]'],
  [{ message: "box.keyed is bad" }, 'box.keyed["x y"]'],
  [{ message: "box.ab is bad" }, undefined],
  [{ message: "box.a-b is bad" }, undefined],
  [{ message: "module.other.box.a is bad" }, undefined],
  [{ message: 'module.other["k"].box.a is bad' }, undefined],
  [{ message: "data.box.a is bad" }, undefined],
  [{ message: 'box.keyed["z"] is bad' }, undefined],
  [{ message: "box.many is bad" }, undefined],
  [{ message: "box.a needs box.many[0]" }, undefined],
  [{ message: "box.a", resource: "box.gone" }, undefined],
  [{ message: "box.a", label: "box.a" }, undefined],
  [{ message: "", resource: "box.a", within: "module.m" }, "module.m.box.a"],
])("%j is about %s", (claim, address) => {
  expect(createPlacer(["box.a", "module.m.box.a", 'box.keyed["x y"]', "box.many[0]", "box.many[1]"])(claim)).toBe(
    address,
  );
});

test("a message loses what the plan masks, however short, and what is assigned to a secret's name", () => {
  const change = entry("box.a", null, { password: "abc", pin: 4821, host: "db.example.com" });
  const marked = planOf({
    resource_changes: [
      { ...change, change: { ...change.change, after_sensitive: { password: true, pin: true, host: true } } },
    ],
  });
  const report = denying(
    'box.a: "abc" is weak, as is abc.',
    "pin=4821 at db.example.com",
    'api_token = "only-in-the-source-77"',
  );
  expect(checkOf(report, marked).results.map(({ message }) => message)).toEqual([
    'box.a: "(sensitive)" is weak, as is (sensitive).',
    "pin=(sensitive) at (sensitive)",
    'api_token = "(sensitive)"',
  ]);
});

test("a message loses short values with spaces or signs, and what a marked object or an unchanged resource holds", () => {
  const marked = (address: string, before: object | null, after: object) => {
    const { change, ...rest } = entry(address, before, after);
    const actions = before ? ["no-op"] : ["create"];
    return { ...rest, change: { ...change, actions, after_sensitive: { a: true, b: true } } };
  };
  const document = {
    format_version: "1.2",
    resource_changes: [
      marked("box.a", null, { a: "my pw", b: { list: ["emu"], pin: 902 } }),
      marked("box.b", null, { a: "a,b;c=d" }),
      marked("box.same", { a: "owl" }, { a: "owl" }),
    ],
  };
  const said = (message: string) =>
    prepareChecks([readReport(denying(message))], planOf(document), contextWith()).checks[0]!.results[0]!.message;
  expect(said("box.a: my pw is not [a,b;c=d], nor my pwd")).toBe("box.a: (sensitive) is not [(sensitive)], nor my pwd");
  expect(said('got {"b": {"list": ["emu"], "pin": 902}, "c": [1]}')).toBe('got {"b": (sensitive), "c": [1]}');
  expect(said("emu, 902 and x-owl")).toBe("(sensitive), (sensitive) and x-(sensitive)");
});

test("SARIF of a module's source is not put on the root's resource of that name", () => {
  const on = planOf({ resource_changes: ["box.a", "module.m.box.a", "box.b"].map((one) => entry(one, null, {})) });
  const at = (uri: string, text: string) => ({
    message: { text },
    locations: [{ physicalLocation: { artifactLocation: { uri } } }],
  });
  const report = sarif([at("m/main.tf", "box.a"), at("./main.tf", "box.a"), at("envs/prod/main.tf", "box.b")]);
  expect(checkOf(report, on).results.map(({ address }) => address)).toEqual([undefined, "box.a", "box.b"]);
});

test("two reports of one name keep every failure, in either order, and once", () => {
  const [failing, other, passing] = [
    denying("a", "b"),
    denying("b", "c"),
    bytes([{ namespace: "main", successes: 3 }]),
  ].map((report) => checkOf(report));
  expect([mergeChecks(failing!, passing!).failed, mergeChecks(passing!, failing!).failed]).toEqual([2, 2]);
  expect(mergeChecks(failing!, other!).results.map(({ message }) => message)).toEqual(["a", "b", "c"]);
  expect(mergeChecks(failing!, failing!)).toEqual(failing);
});

test("results beyond the bound are counted, and each needs its waiver", () => {
  const check = checkOf(denying(...Array.from({ length: 10_002 }, () => "same")));
  expect([check.failed, new Set(check.failures).size, check.results.length]).toEqual([10_002, 10_002, 10_000]);
});

describe("cost", () => {
  const side = (total: string | null) => ({ totalMonthlyCost: total, resources: [{ name: DB, monthlyCost: total }] });
  const report = (project: object, rest: object = {}) => bytes({ currency: "EUR", projects: [project], ...rest });

  test("is the difference, for the plan and for each resource", () => {
    expect(checkOf(file("infracost.json"))).toMatchObject({
      monthlyCost: 82.21,
      currency: "USD",
      costs: { unpriced: 2, resources: [{ address: DB, monthly: 60.21 }, { monthly: 11 }, { monthly: 11 }] },
    });
    expect(checkOf(report({ pastBreakdown: side("30"), breakdown: side("10"), diff: null }))).toMatchObject({
      monthlyCost: -20,
      currency: "EUR",
      costs: { resources: [{ address: DB, monthly: -20 }] },
    });
  });

  test("is unknown, and not nothing, where Infracost does not say", () => {
    for (const project of [{ breakdown: side("10") }, { diff: side("0"), metadata: { errors: [{}] } }])
      expect(checkOf(report(project))).toMatchObject({ monthlyCost: null, warned: 1 });
    const ofFolder = report(
      { metadata: { type: "terraform_dir" }, diff: side("9") },
      { metadata: { infracostCommand: "breakdown" } },
    );
    expect(() => readReport(ofFolder)).toThrow(/whole cost of a folder/);
    expect(coversSeveralPlans(readReport(bytes({ projects: [{}, {}] })))).toBe(true);
  });

  test("is unknown where reports of one name have two currencies, in any order", () => {
    const [yen, euros] = ["JPY", "EUR"].map((currency) => checkOf(report({ diff: side("90") }, { currency })));
    for (const order of [
      [yen!, euros!, yen!],
      [euros!, euros!, yen!],
    ])
      expect(order.reduce(mergeChecks)).toMatchObject({ monthlyCost: null, costs: null });
  });

  test("of a set is summed by currency, and says what it lacks", () => {
    const plans = [
      [0.1, "USD"],
      [1200.2, "USD"],
      [-3, "EUR"],
    ].map(([monthly, currency]) => ({
      cost: { monthly: Number(monthly), currency: String(currency) },
      noChanges: false,
    }));
    const without = [false, true].map((noChanges) => ({ cost: null, noChanges }));
    expect(totalInWords(totalCost([...plans, ...without])!)).toBe(
      "−3.00 EUR and +1,200.30 USD a month, without 1 plan that has no estimate",
    );
    expect(totalCost(without)).toBeNull();
  });
});
