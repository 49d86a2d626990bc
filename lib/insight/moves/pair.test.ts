import { expect, test } from "vitest";
import { pairPassages } from "./pair";

const HOUR = 3_600_000;

/** `a+0 a-2`: the object comes to app `a` at hour 0, and leaves it at hour 2. */
function passages(story, fields = {}) {
  return story.split(" ").map((word, position) => ({
    ...{ object: "it", proof: "unique", planned: false, position, versionId: word },
    ...{ appId: word[0], lineage: word[0], came: word[1] === "+", at: Number(word.slice(2)) * HOUR },
    ...fields,
  }));
}

const told = (all) =>
  pairPassages(all).map(({ from, to, certain }) => `${from.versionId} ${to.versionId}${certain ? "" : "?"}`);

test.each([
  ["removed, then imported", "a+0 a-1 b+2", ["a-1 b+2"]],
  ["imported, then removed", "a+0 b+1 a-2", ["a-2 b+1"]],
  ["both in one second", "a+0 a-1 b+1", ["a-1 b+1"]],
  ["on to a third", "a+0 a-1 b+2 b-3 c+4", ["a-1 b+2", "b-3 c+4"]],
  ["on to a third, importing first", "a+0 b+1 a-2 c+3 b-4", ["a-2 b+1", "b-4 c+3"]],
  ["there and back", "a+0 a-1 b+2 b-3 a+4", ["a-1 b+2", "b-3 a+4"]],
  ["dropped from a copy, and kept by the original", "a+0 b+1 b-2", []],
  ["split three ways", "a+0 b+1 c+2 a-3 c-4", ["a-3 b+1"]],
  ["held by two others", "a+0 b+1 c+2 a-3", []],
  ["restored before the other took it", "a+0 a-1 a+2 b+3", []],
])("%s", (_, story, moves) => {
  expect(told(passages(story))).toEqual(moves);
  expect(told(passages(story).reverse())).toEqual(moves);
});

test("a mirror of a state takes nothing from it", () => {
  expect(told(passages("a+0 b+1 a-2 b-3", { lineage: "one" }))).toEqual([]);
});

test("what an approved plan destroyed or created did not move", () => {
  const story = passages("a+0 a-1 b+2");
  for (const index of [1, 2]) expect(told(story.with(index, { ...story[index], planned: true }))).toEqual([]);
});

test("a full name is certain only while both apps held it, and else needs the writes to be close", () => {
  expect(told(passages("a+0 b+1 a-900", { proof: "name" }))).toEqual(["a-900 b+1"]);
  expect(told(passages("a+0 a-1 b+2", { proof: "name" }))).toEqual(["a-1 b+2?"]);
  expect(told(passages("a+0 a-1 b+900", { proof: "name" }))).toEqual([]);
});

test("a bare id needs equal attributes, or the company of a certain move", () => {
  const differing = passages("a+0 a-1 b+2", { object: "bare" }).map((one) => ({ ...one, proof: one.appId }));
  expect(told(differing)).toEqual([]);
  expect(told([...differing, ...passages("a+0 a-1 b+2")])).toEqual(["a-1 b+2?", "a-1 b+2"]);
});
