/** Plays the sample estate's story through the folder store and the same services that people use. */

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { actorOfUser } from "@/lib/access/auth/authenticate";
import { createUser } from "@/lib/admin/people/users";
import { type Role, roles } from "@/lib/core/permissions/access";
import { type Context, systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { openSource } from "@/lib/platform/storage/open";
import { newLock } from "@/lib/platform/storage/port/lock-info";
import { watchedSources } from "@/lib/review/attribution/tables";
import { addComment } from "@/lib/review/plans/comments";
import type { PlanMeta } from "@/lib/review/plans/meta";
import { submitPlanByHint } from "@/lib/review/plans/upload";
import { submitReview } from "@/lib/review/plans/verdicts";
import { getSyncStatus, requestSync } from "@/lib/state/sync/service";
import { backdatePlan } from "./backdate";
import { openSamples } from "./samples";
import { sandboxWrites } from "./sandboxes";
import { networkPlan, pendingPlan, saferPlan, steps } from "./story";

const DAY_MS = 86_400_000;
const WATCHED_DAYS = 28;
/** From a plan's approval to its apply. */
const APPLY_DELAY_DAYS = 0.02;

function daysBefore(days: number): Date {
  return new Date(Date.now() - days * DAY_MS);
}

/** Nobody knows the passwords: the sign-in page's buttons are the way in. */
async function createAccounts(system: Context): Promise<Record<Role, Context>> {
  const accounts: [Role, Context][] = [];
  for (const role of roles) {
    const { id } = await createUser(system, {
      email: `${role}@example.com`,
      name: role.charAt(0).toUpperCase() + role.slice(1),
      password: randomBytes(24).toString("hex"),
      role,
      scopes: role === "admin" ? ["reveal"] : [],
    });
    accounts.push([role, { ...system, actor: (await actorOfUser(system.runtime, id)) ?? system.actor }]);
  }
  return Object.fromEntries(accounts) as Record<Role, Context>;
}

async function syncNow(system: Context): Promise<void> {
  await requestSync(system);
  while (!(await getSyncStatus(system)).idle) await sleep(25);
}

/** As Terraform does, under a lock file, which is how History learns the writer. */
async function storeState(
  runtime: Runtime,
  write: { key: string; bytes: Buffer; daysAgo: number; byHand?: boolean },
): Promise<void> {
  const [settings] = runtime.settings.sources;
  if (settings?.kind !== "folder") throw new Error("The demo keeps its states in the embedded store.");
  const { storage, locks } = openSource({ ...settings, clock: () => daysBefore(write.daysAgo) });
  const writer = write.byHand
    ? { who: "operator@laptop", operation: "state-mv" }
    : { who: "ci@runner", operation: "OperationTypeApply" };
  const taken = await locks.take(write.key, newLock({ ...writer, info: "" }));
  if ("holder" in taken) throw new Error(`${write.key} is locked. Start afresh with \`statehouse demo --reset\`.`);
  await taken.lock.put(write.bytes, { replacing: await storage.get(write.key, { firstBytes: 1 }) });
  await taken.lock.release();
}

/** Background jobs must be running. `estate` is the folder of sample files. */
export async function seedDemo(runtime: Runtime, estate: string): Promise<void> {
  const system = systemContext(runtime, "demo");
  const { operator, reviewer, admin } = await createAccounts(system);
  const since = daysBefore(WATCHED_DAYS);
  await runtime.db
    .insert(watchedSources)
    .values(runtime.sources.map(({ id }) => ({ sourceId: id, since })))
    .onConflictDoUpdate({ target: watchedSources.sourceId, set: { since } });
  const samples = openSamples(estate);

  async function propose(app: string, file: string, meta: PlanMeta): Promise<string> {
    return (await submitPlanByHint(operator, { key: `${app}.tfstate` }, samples.plan(app, file), meta)).plan.id;
  }

  for (const write of sandboxWrites(samples.state("info", "01"))) await storeState(runtime, write);
  for (const { app, file, daysAgo, title } of steps) {
    if (title) {
      const planId = await propose(app, file, { title });
      await submitReview(reviewer, planId, { revision: 1, verdict: "approve" });
      await backdatePlan(runtime.db, planId, daysAgo + APPLY_DELAY_DAYS);
    }
    await storeState(runtime, { key: `${app}.tfstate`, bytes: samples.state(app, file), daysAgo, byHand: !title });
    await syncNow(system);
  }

  await backdatePlan(runtime.db, await propose("network", networkPlan.file, networkPlan), networkPlan.daysAgo);
  await backdatePlan(runtime.db, await propose("shop-prod", saferPlan.file, saferPlan), saferPlan.daysAgo);
  const planId = await propose("shop-prod", pendingPlan.file, pendingPlan);
  for (const { reply, ...comment } of pendingPlan.threads) {
    const { id } = await addComment(admin, planId, comment);
    if (reply) await addComment(operator, planId, { body: reply, replyTo: id });
  }
  await backdatePlan(runtime.db, planId, pendingPlan.daysAgo);
  await syncNow(system);
}
