import { expect, test } from "vitest";
import { diffPlan } from "@/lib/core/diff/plans";
import { entry, planWith } from "@/lib/core/diff/testing";
import { anchorIn, place } from "./anchors";

const diffOf = (...entries: Record<string, unknown>[]) => diffPlan(planWith(entries));
const resized = (address: string, from?: string) => ({
  ...entry(address, { size: 1 }, { size: 2 }),
  previous_address: from,
});

test("a thread follows its resource through a move, a different move and back", () => {
  const anchor = anchorIn(diffOf(resized("box.a")), "box.a", ["size"]);
  expect(place(diffOf(resized("box.b", "box.a")), anchor)).toEqual({ key: "box.b", path: ["size"], outdated: false });

  const onMoved = anchorIn(diffOf(resized("box.b", "box.a")), "box.b", ["size"]);
  expect(place(diffOf(resized("box.c", "box.a")), onMoved).key).toBe("box.c");
  expect(place(diffOf(resized("box.a")), onMoved).key).toBe("box.a");
});

test("a thread goes with the object that moved, not with a new one at its old address", () => {
  const anchor = anchorIn(diffOf(resized("box.a")), "box.a", undefined);
  const next = diffOf(entry("box.a", null, { size: 9 }), resized("box.b", "box.a"));
  expect(place(next, anchor).key).toBe("box.b");
});

test("a thread stays on what it was written about in its own revision", () => {
  const diff = diffOf(entry("box.a", null, { size: 9 }), resized("box.b", "box.a"));
  for (const address of ["box.a", "box.b"]) expect(place(diff, anchorIn(diff, address, ["size"])).key).toBe(address);
});

test("a thread is outdated when its row or its resource is gone", () => {
  const anchor = anchorIn(diffOf(resized("box.a")), "box.a", ["size"]);
  const otherRow = diffOf(entry("box.a", { size: 1, colour: "red" }, { size: 1, colour: "blue" }));
  expect(place(otherRow, anchor)).toEqual({ key: "box.a", outdated: true });
  expect(place(diffOf(resized("box.z")), anchor)).toEqual({ outdated: true });
});

test("a thread follows a named list item to its new position, and never takes another item's row", () => {
  const rule = (name: string, port: number) => ({ name, port });
  const before = { rules: [rule("web", 80), rule("db", 5432)] };
  const planning = (...rules: unknown[]) => diffOf(entry("box.a", before, { rules }));
  const anchor = anchorIn(planning(rule("web", 80), rule("db", 1)), "box.a", ["rules", 1, "port"]);

  const shifted = planning(rule("new", 22), rule("web", 80), rule("db", 1));
  expect(place(shifted, anchor)).toEqual({ key: "box.a", path: ["rules", 2, "port"], outdated: false });
  expect(place(planning(rule("new", 22), rule("web", 8080), rule("db", 5432)), anchor).outdated).toBe(true);
});
