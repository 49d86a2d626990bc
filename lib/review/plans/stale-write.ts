/** The write that made a plan stale, with who made it and when. */
import { sql } from "drizzle-orm";
import * as z from "zod";
import { type Actor, can } from "@/lib/core/permissions/access";
import { appLabel } from "@/lib/core/terraform/workspace";
import { diffPath } from "@/lib/state/apps/links";
import type { App, Version } from "@/lib/state/apps/tables";
import type { PlanRow } from "./tables";

export interface StaleWrite extends Pick<Version, "id" | "appId" | "status" | "serial" | "writer"> {
  at: string;
  /** Who ran the apply through the gate, and who had Statehouse store it. */
  applier: Pick<Actor, "displayName"> | null;
  author: string | null;
}

/** A file that was stale when it was sent may have a base that the index does not know. */
const basePosition = sql`case when plan_revisions.base_version_id is null and plan_revisions.base <> 'mismatch' then -1
  else (select position from versions where id = plan_revisions.base_version_id) end`;

/** Over plans joined to their apps and latest revisions: the first version after its base, or else another app's. */
export const staleWrite = sql<StaleWrite | null>`case
  when plans.closed_at is null and plans.apply_state is null and (plans.outdated_by is not null
    or plan_revisions.base = 'mismatch' or plan_revisions.base_version_id is distinct from apps.head_id)
  then (
    select json_build_object('id', id, 'appId', app_id, 'status', status, 'serial', serial, 'at', stored_at,
      'writer', writer::json,
      'applier', (select actor::json from applies
        where id = (select apply_id from version_reviews where version_id = cause.id)),
      'author', (select actor_name from own_writes
        where app_id = cause.app_id and content_digest = cause.content_digest))
    from versions as cause where id = case
      when plan_revisions.base = 'mismatch' or plan_revisions.base_version_id is distinct from apps.head_id
      then (select id from versions where app_id = plans.app_id and position > ${basePosition} order by position limit 1)
      else substring(plans.outdated_by from '"versionId":"([^"]+)"') end) end`;

export const staleBySchema = z
  .object({
    versionId: z.string(),
    path: z.string().describe("The page that shows what it changed."),
    what: z.string().describe("Such as `Serial 12 was written`."),
    at: z.string(),
    by: z.string().nullable(),
    verified: z.boolean().describe("False when only the client's lock names `by`."),
  })
  .nullable()
  .describe("The write that made it stale, where that is known and you may see it.");

export type StaleBy = NonNullable<z.infer<typeof staleBySchema>>;

export function staleByOf(
  reader: Actor,
  {
    plan,
    app,
    staleWrite: write,
  }: { plan: Pick<PlanRow, "outdatedBy">; app: Pick<App, "id">; staleWrite?: StaleWrite | null },
): StaleBy | null {
  if (!write) return null;
  const other = write.appId === app.id ? undefined : plan.outdatedBy?.app;
  if (other && !can(reader, "view", other)) return null;
  const of = other ? ` of ${appLabel(other)}` : "";
  const version = write.serial === null ? "A new version" : `Serial ${write.serial}`;
  const known = write.applier?.displayName ?? write.author;
  return {
    versionId: write.id,
    path: diffPath(write.appId, write.id),
    what: write.status === "deleted" ? `The state${of} was deleted` : `${version}${of} was written`,
    at: new Date(write.at).toISOString(),
    by: known ?? (write.writer?.who || null),
    verified: known !== null,
  };
}
