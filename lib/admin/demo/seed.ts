/** Plays the sample estate's story through the folder store and the same services that people use. */

import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { eq } from "drizzle-orm";
import { actorOfUser } from "@/lib/access/auth/authenticate";
import { actorOfToken } from "@/lib/access/auth/token-actor";
import { createToken } from "@/lib/access/auth/tokens";
import { notifications } from "@/lib/access/inbox/tables";
import { createUser } from "@/lib/admin/people/users";
import { type Role, roles } from "@/lib/core/permissions/access";
import { type Context, systemContext } from "@/lib/platform/runtime/context";
import type { Runtime } from "@/lib/platform/runtime/runtime";
import { watchedSources } from "@/lib/review/attribution/tables";
import { endSubmission, submission } from "@/lib/review/change-sets/submission";
import { submitCheckByHint } from "@/lib/review/drift/submit";
import { applies } from "@/lib/review/gate/tables";
import { addComment } from "@/lib/review/plans/comments";
import { saveRule } from "@/lib/review/plans/rules";
import { submitReview } from "@/lib/review/plans/verdicts";
import { requestReview } from "@/lib/review/review-requests/service";
import { addSetComment } from "@/lib/review/set-threads/service";
import { getSyncStatus, requestSync } from "@/lib/state/sync/service";
import { backdatePlan, lengthenApplies } from "./backdate";
import { Pipeline, type Submitted } from "./pipeline";
import { openSamples, type Samples } from "./samples";
import { sandboxWrites } from "./sandboxes";
import { daysBefore, storeState } from "./store";
import { driftCheck, markets, networkPlan, pendingPlan, pullRequest, saferPlan, steps } from "./story";

const WATCHED_DAYS = 28;
/** From a plan's approval to its apply. */
const APPLY_DELAY_DAYS = 0.02;

type Team = Record<Role, Context>;

/** Nobody knows the passwords: the sign-in page's buttons are the way in. */
async function createAccounts(system: Context): Promise<Team> {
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
  return Object.fromEntries(accounts) as Team;
}

async function createPipeline({ admin }: Team): Promise<Context> {
  const { token } = await createToken(admin, { name: "pipeline", scopes: ["view", "plan:submit", "plan:apply"] });
  return { ...admin, actor: (await actorOfToken(admin.runtime, token)) ?? admin.actor };
}

async function settle(system: Context): Promise<void> {
  await requestSync(system);
  while (!(await getSyncStatus(system)).idle) await sleep(25);
  while (await system.runtime.db.$count(applies, eq(applies.judged, false))) await sleep(25);
}

async function playHistory(system: Context, { reviewer }: Team, pipeline: Pipeline): Promise<void> {
  const { db } = system.runtime;
  const ages = new Map<string, number>();
  for (const step of steps) {
    const { app, file, title, daysAgo } = step;
    if (!title) {
      await pipeline.write(step);
      await settle(system);
      continue;
    }
    const submitted = await pipeline.submit(app, file, { title });
    await submitReview(reviewer, submitted.planId, { revision: 1, verdict: "approve" });
    await backdatePlan(db, submitted.planId, APPLY_DELAY_DAYS);
    await pipeline.apply(submitted, step);
    ages.set(submitted.planId, daysAgo);
  }
  await settle(system);
  for (const [planId, daysAgo] of ages) await backdatePlan(db, planId, daysAgo);
  await lengthenApplies(db);
  // They would all be unread, and dated today.
  await db.delete(notifications);
}

async function openPlans({ admin, operator }: Team, pipeline: Pipeline): Promise<void> {
  const { db } = admin.runtime;
  await backdatePlan(db, (await pipeline.submit("network", networkPlan.file, networkPlan)).planId, networkPlan.daysAgo);
  await backdatePlan(db, (await pipeline.submit("shop-prod", saferPlan.file, saferPlan)).planId, saferPlan.daysAgo);
  const { planId } = await pipeline.submit("shop-prod", pendingPlan.file, pendingPlan);
  for (const { reply, ...comment } of pendingPlan.threads) {
    const { id } = await addComment(admin, planId, comment);
    if (reply) await addComment(operator, planId, { body: reply, replyTo: id });
  }
  await backdatePlan(db, planId, pendingPlan.daysAgo);
}

async function openPullRequest(
  { admin, operator }: Team,
  ci: Context,
  pipeline: Pipeline,
  samples: Samples,
): Promise<void> {
  const { file, origin, title, description, comment, reply } = pullRequest;
  await saveRule(admin, { pattern: "checkout/*", requiredChecks: ["conftest"] });
  const submitted: Submitted[] = [];
  for (const app of markets)
    submitted.push(
      await pipeline.submit(app, file, { ...origin, title, description, batch: true, reports: samples.reports(app) }),
    );
  const plans = submitted.map(({ planId }) => planId);
  const set = await endSubmission(ci, submission.parse({ ...origin, plans, complete: true }));
  await requestReview(operator, { changeSetId: set.id }, { person: "reviewer@example.com" });
  const on = submitted
    .slice(-1)
    .map(({ appId }) => ({ appId, address: "module.worker.aws_ebs_volume.spool", section: "changes" as const }));
  const { id } = await addSetComment(admin, set.id, { body: comment, on });
  await addSetComment(operator, set.id, { body: reply, replyTo: id });
}

/** Background jobs must be running. `folder` holds the sample files. */
export async function seedDemo(runtime: Runtime, folder: string): Promise<void> {
  const system = systemContext(runtime, "demo");
  const team = await createAccounts(system);
  const since = daysBefore(WATCHED_DAYS);
  await runtime.db
    .insert(watchedSources)
    .values(runtime.sources.map(({ id }) => ({ sourceId: id, since })))
    .onConflictDoUpdate({ target: watchedSources.sourceId, set: { since } });
  const samples = openSamples(folder);
  const ci = await createPipeline(team);
  const pipeline = new Pipeline(ci, samples);

  for (const write of sandboxWrites(samples.state("info", "01"))) await storeState(runtime, write);
  await playHistory(system, team, pipeline);
  await openPlans(team, pipeline);
  await openPullRequest(team, ci, pipeline, samples);
  await submitCheckByHint(ci, { key: `${driftCheck.app}.tfstate` }, samples.plan(driftCheck.app, driftCheck.file));
  await settle(system);
}
