import { sql } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startRuntime, type TestRuntime } from "@/e2e/harness/runtime";
import { type Actor, anonymousActor, can } from "@/lib/core/permissions/access";
import { permitted } from "./visible";

let world: TestRuntime;
beforeAll(async () => {
  world = await startRuntime({}, { jobs: false });
});
afterAll(() => world?.close());

const names = ["a", "a,b", "b", "network", "shop-eu"];

test.each([
  ["shop-*, network", ["network", "shop-eu"]],
  ["a,b", ["a", "b"]],
  ["a\\,b", ["a,b"]],
  [",network,, a\\,*", ["a,b", "network"]],
])("a grant of %s covers the same apps in a check and in a query", async (pattern, covered) => {
  const actor: Actor = { ...anonymousActor, kind: "user", grants: [{ pattern, role: "viewer" }] };
  const { rows } = await world.runtime.db.execute(
    sql`select name from unnest(${sql.param(names)}::text[]) name where ${permitted(actor, { key: sql`name`, name: sql`name` })}`,
  );
  expect(rows.map(({ name }) => name)).toEqual(covered);
  expect(names.filter((name) => can(actor, "view", { key: name, name }))).toEqual(covered);
});
