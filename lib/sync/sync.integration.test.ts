import { afterAll, expect, test } from "vitest";
import { storeEstate } from "@/e2e/harness/installation";
import { startRuntime } from "@/e2e/harness/runtime";
import { compareVersions } from "@/lib/versions/compare";
import { listVersions } from "@/lib/versions/service";

const house = await startRuntime();
afterAll(() => house.close());

test("indexes the estate", async () => {
  await storeEstate(house.store);
  expect(await house.sync()).toMatchObject({ apps: 4, versions: 17, pending: 0 });
  const app = await house.app("shop-prod.tfstate");
  const { items } = await listVersions(house.admin, app.id, { limit: 10 });
  expect(items.every(({ version }) => version.summary && version.settled)).toBe(true);
  expect((await compareVersions(house.admin, app.id, {})).counts.add).toBeGreaterThan(0);
  expect((await house.person("viewer")).actor.role).toBe("viewer");
});
