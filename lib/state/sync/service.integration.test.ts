import { eq, sql } from "drizzle-orm";
import { expect, onTestFinished, test } from "vitest";
import { startRuntime } from "@/e2e/harness/runtime";
import { smallState } from "@/e2e/harness/states";
import { auditEntries } from "@/lib/access/audit/tables";
import { apps } from "@/lib/state/apps/tables";
import { requestSync } from "./service";

test("a viewer may bring a poll forward; a full listing or an early retry takes an operator, and is audited", async () => {
  const house = await startRuntime();
  onTestFinished(() => house.close());
  const { db } = house.runtime;
  const [viewer, operator] = [await house.person("viewer"), await house.person("operator")];
  await house.store.put("app.tfstate", smallState(1, {}));
  await house.sync();
  await db.update(apps).set({ retryAt: sql`now() + interval '1 hour'` });

  await requestSync(viewer);
  await expect(requestSync(viewer, true)).rejects.toMatchObject({ status: 403 });
  expect((await house.app("app.tfstate")).retryAt).not.toBeNull();
  await requestSync(operator);
  expect((await house.app("app.tfstate")).retryAt).toBeNull();
  await requestSync(operator);
  await requestSync(operator, true);

  const entries = await db
    .select()
    .from(auditEntries)
    .where(eq(auditEntries.action, "system.sync"))
    .orderBy(auditEntries.seq);
  expect(entries.map(({ actorName, phrase }) => `${actorName} ${phrase}`)).toEqual([
    "viewer@example.com was refused when trying to list every version in the sources",
    "operator@example.com retried the apps that could not be read",
    "operator@example.com started a listing of every version",
  ]);
});
