import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ACTIONS } from "./actions";

test("the list has every action that the source spells out", () => {
  const spelled = readdirSync("lib", { recursive: true, encoding: "utf8" })
    .filter((file) => file.endsWith(".ts") && !file.includes("test"))
    .flatMap((file) => [...readFileSync(`lib/${file}`, "utf8").matchAll(/\baction(?::| =) "([a-z]+\.[a-z-]+)"/gi)])
    .map(([, action]) => action!);
  expect(spelled).toContain("plan.submit");
  expect(spelled.filter((action) => !ACTIONS.includes(action))).toEqual([]);
});
