/** How far an installation has been set up. Each step is judged from what exists, so nobody ticks it. */

import { sql } from "drizzle-orm";
import { authorize } from "@/lib/access/acts/authorize";
import { mailSettings } from "@/lib/access/mail/settings";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";
import type { SyncStatus } from "@/lib/state/sync/json";

export const setUpSteps = ["bucket", "versioning", "plan", "forge", "rule", "team", "notifications"] as const;
export type SetUpStep = (typeof setUpSteps)[number];
export type SetUpProgress = Record<SetUpStep, boolean>;

const readRecords = prepareRead([], () =>
  query
    .select({
      // Only `plan submit` names a plan file.
      plan: sql<boolean>`exists (select from plan_revisions where file_sha256 is not null)`,
      forge: sql<boolean>`exists (select from forges)`,
      rule: sql<boolean>`exists (select from approval_rules)`,
      team: sql<boolean>`exists (select from users where disabled_at is null offset 1)`,
      webhook: sql<boolean>`exists (select from webhooks)`,
    })
    .from(sql`(select) as once`),
);

export async function getSetUpProgress(context: Context, sync: SyncStatus | undefined): Promise<SetUpProgress> {
  await authorize(context, { permission: "admin", action: "system.view", attempt: "see the system's settings" });
  const { db, settings, sources } = context.runtime;
  const [{ plan = false, forge = false, rule = false, team = false, webhook = false } = {}] = await readRecords(db);
  // The embedded store is always there, so it counts only once it holds a state.
  const isChosen = sources.some(({ backend }) => backend) || Boolean(sync?.versions);
  const bucket = isChosen && Boolean(sync?.sources.every(({ listedAt, problem }) => listedAt && !problem));
  const versioning = bucket && Boolean(sync?.sources.every((source) => source.versioning === "enabled"));
  return {
    bucket,
    versioning,
    plan,
    forge,
    rule,
    team,
    notifications: webhook || mailSettings(settings) !== undefined,
  };
}
