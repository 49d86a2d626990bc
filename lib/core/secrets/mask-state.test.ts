import { describe, expect, test } from "vitest";
import { maskState, maskStatePair } from "./mask-state";
import { remoteDigests, revealRemoteOutputs } from "./remote-outputs";
import { contextWith, HIDDEN, hasher, knowing, lessonsOf, masked, OTHER_APP, seen, show, stateOf } from "./testing";

describe("marks", () => {
  test("a mark covers everything below it, and passes through a type wrapper", () => {
    const input = { value: { k: "a", open: "b" }, type: ["object", { k: "string", open: "string" }] };
    expect(
      show({ input, output: input, block: [{ a: 1 }] }, { type: "terraform_data", marks: ["input.k", "block"] }),
    ).toEqual({
      input: { k: HIDDEN, open: "b" },
      output: { k: HIDDEN, open: "b" },
      block: HIDDEN,
    });
  });

  test("a mark that cannot be followed covers the deepest node it reaches", () => {
    expect(show({ a: { b: "x" }, c: "y" }, { marks: ["a.gone.deeper"] })).toEqual({ a: HIDDEN, c: "y" });
  });

  test("a path marked in one file of a pair is masked in both", () => {
    const pair = maskStatePair(
      stateOf([{ attributes: { v: "old" } }, { attributes: { same: 1 } }]),
      stateOf([{ attributes: { v: "new" }, marks: ["v"] }, { attributes: { same: 1 } }]),
      contextWith(),
    );
    expect(pair.map(({ instances }) => instances.map(({ attributes }) => attributes.v.reason))).toEqual([
      ["history"],
      ["marked"],
    ]);
  });

  test("a mark on a named list item follows the item, not its position", () => {
    const [a, b] = [
      { name: "A", value: "1" },
      { name: "B", value: "2" },
    ];
    const [, after] = maskStatePair(
      stateOf([{ attributes: { env: [a] }, marks: ["env.0.value"] }]),
      stateOf([{ attributes: { env: [b, a] } }]),
      contextWith(),
    );
    expect(seen(after.instances[0].attributes)).toEqual({ env: [b, { name: "A", value: HIDDEN }] });
  });

  test("a mark on one instance does not hide its siblings in other versions", () => {
    const instances = (marks) => [
      { name: "p", key: "a", attributes: { v: "1" }, marks },
      { name: "p", key: "b", attributes: { v: "2" } },
    ];
    const knowledge = knowing([lessonsOf(instances(["v"]))]);
    expect(masked(instances([]), knowledge).map((one) => seen(one.attributes.v))).toEqual([HIDDEN, "2"]);
  });
});

describe("remote state", () => {
  const consumer = [
    { attributes: { vpc: "shared-name-1", url: "x://Tk9-from-producer" } },
    {
      type: "terraform_remote_state",
      attributes: { config: { bucket: "b", key: "k" }, outputs: { a: "shared-name-1", b: "Tk9-from-producer" } },
    },
  ];

  test("outputs stay masked until their producer shows them, in their copies too", () => {
    const [remote, user] = masked(consumer);
    const [output] = maskState(stateOf([], { a: { value: "shared-name-1" } }), contextWith()).state.outputs;
    expect(seen(user.attributes)).toEqual({ vpc: HIDDEN, url: "x://(sensitive)" });
    expect(remoteDigests(remote.attributes)).toContain(output.digest);
    expect(seen(revealRemoteOutputs(remote.attributes, new Map([[output.digest, output.value]])))).toEqual({
      config: { bucket: "b", key: "k" },
      outputs: { a: "shared-name-1", b: HIDDEN },
    });
  });

  test("a copy shows once its producer publishes it as not sensitive", () => {
    const producer = lessonsOf([], {
      a: { value: "shared-name-1" },
      b: { value: "Tk9-from-producer", sensitive: true },
    });
    const [, user] = masked(consumer, knowing([producer], OTHER_APP));
    expect(seen(user.attributes)).toEqual({ vpc: "shared-name-1", url: "x://(sensitive)" });
  });

  test("an app that passes an output on does not vouch for it, and no other app's names are masked for it", () => {
    const middle = lessonsOf(consumer, { passed: { value: "shared-name-1" } });
    expect(seen(masked(consumer, knowing([middle], OTHER_APP))[1].attributes.vpc)).toBe(HIDDEN);
    expect(show({ name: "shared-name-1" }, {}, knowing([middle], OTHER_APP))).toEqual({ name: "shared-name-1" });
  });
});

describe("ids and digests", () => {
  test("an id ignores key order and follows content and marks", () => {
    const id = (attributes, marks) => masked([{ attributes, marks }])[0].id;
    expect(id({ a: 1, b: { c: 1, d: 2 } })).toBe(id({ b: { d: 2, c: 1 }, a: 1 }));
    expect(new Set([id({ a: "1" }), id({ a: 1 }), id({ a: "1" }, ["a"]), id({ a: "2" }, ["a"])]).size).toBe(4);
  });

  test("the order of a file's keys does not show", () => {
    expect(Object.keys(show({ b: 1, a: 2 }))).toEqual(["a", "b"]);
  });

  test("different values never share a digest", () => {
    const values = ["1", 1, "true", true, "[", [], {}, [[]], { a: 1 }, { b: 1 }, "\ud800", "\ud801", "\ufffd"];
    const digests = values.map((v) => masked([{ attributes: { v }, marks: ["v"] }])[0].attributes.v.digest);
    expect(new Set(digests).size).toBe(values.length);
    expect(digests[0]).toBe(hasher.text("1"));
  });
});
