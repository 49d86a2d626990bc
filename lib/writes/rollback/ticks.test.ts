import { expect, test } from "vitest";
import { readAddresses } from "./picks";
import { coveredBy, shortened } from "./selection";
import { tickRows, withoutTicks } from "./tick-rows";
import { addressesOfChoices, readBits, tickParams } from "./ticks";

const choicesAt = (addresses) => addresses.map((address) => ({ address, action: "create" }));

test("addresses are read as Terraform prints them, and nothing else passes for one", () => {
  expect(readAddresses([" module.a ", 'module.a["\\u0078"].data.t.n[01]', 't.n["a,b"]', "module.a"])).toEqual([
    "module.a",
    'module.a["x"].data.t.n[1]',
    't.n["a,b"]',
  ]);
  const wrong = [
    "t",
    "module",
    "module.a.",
    "module.a.t",
    "t.n[*]",
    "module.a[*].t.n",
    "t.n[a]",
    "t.a,t.b",
    "t.n.id",
    "*",
  ];
  for (const given of [[], [""], ["t.n", " "], ...wrong.map((text) => [text])])
    expect(() => readAddresses(given), String(given)).toThrow(expect.objectContaining({ status: 400 }));
});

test("an address stands for all below it, and for nothing that merely begins alike", () => {
  const all = [
    "module.a.t.n",
    'module.a["x"].module.b.t.n[0]',
    "module.ab.t.n",
    "t.n[1]",
    "t.n[10]",
    "t.nn",
    "data.t.n",
  ];
  const covered = (address) => all.filter(coveredBy([address]));
  expect(covered("module.a")).toEqual(all.slice(0, 2));
  expect(covered('module.a["x"].module.b')).toEqual([all[1]]);
  expect(covered("t.n")).toEqual(["t.n[1]", "t.n[10]"]);
  expect(covered("t.n[1]")).toEqual(["t.n[1]"]);
});

test("modules are headings, and unticking one resource of a ticked module keeps the others", () => {
  const choices = choicesAt(["t.a[0]", 'module.m["x"].t.b[0]', 'module.m["x"].t.b[1]', 'module.m["x"].t.c']);
  expect(tickRows(choices).map(({ depth, label, choices }) => `${depth} ${label} ${choices.length}`)).toEqual([
    "0 t.a[0] 1",
    '0 module.m["x"] 3',
    "1 t.b 2",
    "2 [0] 1",
    "2 [1] 1",
    "1 t.c 1",
  ]);
  expect(withoutTicks(["t.a", "module.m"], [choices[1].address], choices)).toEqual([
    "t.a",
    choices[2].address,
    choices[3].address,
  ]);
});

test("any ticks among 10,000 changes fit a URL, and a link that was cut short is not read", () => {
  const choices = choicesAt(Array.from({ length: 10_001 }, (_, at) => `t.n[${at}]`));
  const all = addressesOfChoices(choices);
  const ticked = all.filter((_, at) => at % 3 === 1);
  const [[name, value]] = tickParams(ticked, "head", choices);
  expect([name, value.length < 1700]).toEqual(["ticks", true]);
  expect(readBits(value.slice("head.".length), all)).toEqual(ticked);
  expect(readBits(value.slice("head.".length, -1), all)).toBeUndefined();
  expect(tickParams([], "head", choices)).toEqual([["ticks", "none"]]);
});

test("a module stands for its ticked instances only if it holds no other", () => {
  const all = ["module.a.t.n[0]", "module.a.t.n[1]", "module.b.t.n[0]", "module.b.t.n[1]", "module.b.t.m[0]"];
  expect(shortened(all.toSpliced(3, 1), all)).toEqual(["module.a", "module.b.t.n[0]", "module.b.t.m"]);
});

test("what was lost is listed first, with its resource and module", () => {
  const actions = { "t.a": "update", "t.b[0]": "update", "t.b[1]": "create", "module.m.t.c": "create" };
  const rows = tickRows(Object.entries(actions).map(([address, action]) => ({ address, action })));
  expect(rows.map(({ label }) => label)).toEqual(["t.b", "[1]", "[0]", "module.m", "t.c", "t.a"]);
});

test("an instance with no key is listed beside those of its resource that have one", () => {
  const choices = [
    { address: "t.a", action: "create" },
    { address: "t.a[0]", action: "delete" },
  ];
  expect(tickRows(choices).flatMap(({ heading, address }) => (heading ? [] : address))).toEqual(["t.a", "t.a[0]"]);
});
