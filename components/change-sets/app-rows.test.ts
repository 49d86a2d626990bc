import { expect, test } from "vitest";
import { groupOf, remarksOn } from "./app-rows";
import { named, planOf } from "./testing";

const unread = { shown: new Map() };

test("an empty plan that will go stale is listed, as is an app whose earlier result differs", () => {
  const goesStale = [{ plan: "net", outputs: ["host"] }];
  expect(groupOf(planOf("web", { noChanges: true }), 0, unread)).toBe("empty");
  expect(groupOf(planOf("web", { noChanges: true, goesStale }), 0, unread)).toBe("listed");
  expect(groupOf(planOf("web"), 99, unread)).toBe("more");
  expect(groupOf(planOf("web", { appliedEarlier: [{ result: "differs" }] as never }), 99, unread)).toBe("listed");
});

test("a plan is said to come after only those that it still waits for", () => {
  const web = planOf("web", { after: ["net", "dns", "db"] });
  const done = [planOf("net", { status: "applied" }), planOf("dns", { noChanges: true })];
  expect(remarksOn(web, { plans: [...done, planOf("db"), web], named })).toBe("After db.");
  expect(remarksOn(web, { plans: [...done, web], named })).toBe("");
});
