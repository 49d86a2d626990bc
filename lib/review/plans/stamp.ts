/** Lets an open page learn with one small query that nothing has happened. */
import { sql } from "drizzle-orm";
import { prepareRead, query } from "@/lib/platform/db/reads";
import type { Context } from "@/lib/platform/runtime/context";

/** Every act leaves an audit entry: under its app, or under none if it is about people, rules or settings. */
const readActivity = prepareRead(["planId", "setId"], ({ planId, setId }) =>
  query
    .select({
      general: sql`(select seq from audit_entries where app_id is null order by app_id desc, at desc, seq desc limit 1)`,
      plans: sql`md5(string_agg(concat_ws(' ', plans.id, extract(epoch from plans.updated_at), revision, member,
        apply_state, result, outdated_by, head_id, scrubs_done, qualifier,
        (select seq from audit_entries where app_id = apps.id order by at desc, seq desc limit 1)), ',' order by plans.id))`,
    })
    .from(sql`plans join apps on apps.id = plans.app_id`)
    .where(sql`plans.id = ${planId} or change_set_id = ${setId}`),
);

/**
 * Differs whenever what this reader is shown of a plan, or of a set's plans, may. It is keyed and holds the reader's
 * rights. Read it before what it stands for, or with it: read after, it could cover a change that was not shown.
 */
export async function stampOfPlans(
  { runtime, actor }: Context,
  which: { planId: string } | { setId: string },
): Promise<string> {
  const activity = await readActivity(runtime.db, { planId: null, setId: null, ...which });
  return runtime.hasher.structure(JSON.stringify([which, actor, activity]));
}
