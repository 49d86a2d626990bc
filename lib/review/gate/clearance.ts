/** Whether a plan file may be applied. */

import { and, eq, gte } from "drizzle-orm";
import * as z from "zod";
import { isExternal } from "@/lib/core/terraform/external-state";
import type { Queryable } from "@/lib/platform/db/database";
import { ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { planPath } from "@/lib/review/plans/links";
import { planStatuses } from "@/lib/review/plans/model";
import { getPlan, listPlans, type PlanDetail } from "@/lib/review/plans/service";
import { planRevisions } from "@/lib/review/plans/tables";
import { idsOfAppsNamed } from "@/lib/state/apps/named";
import { readHead } from "./head";
import { reasonsToPrint } from "./turn";

export const fileDigest = z
  .string()
  .regex(/^[0-9a-f]{64}$/, "must be 64 hexadecimal digits in lower case")
  .describe("The SHA-256 of the saved plan file.");

export const clearance = z.object({
  id: z.string(),
  url: z.string(),
  revision: z.int(),
  status: z.enum([...planStatuses, "superseded"]).describe("`superseded`: a later revision differs from this file."),
  errored: z.boolean(),
  noChanges: z.boolean(),
  checkFailed: z.boolean().describe("A check has failed and is not waived."),
  changeSetId: z.string().nullable(),
  reasons: z.array(z.string()).describe("What stands in the way of applying it."),
  approvers: z.array(z.string()),
});

export type Clearance = z.infer<typeof clearance>;

export const SUPERSEDED = "A later revision differs from this plan file. Apply that revision's file instead.";

/** Identical re-plans share their approval, so the file of any of them will do. */
export async function isCurrentFile(db: Queryable, { plan, revision }: PlanDetail, sha256: string): Promise<boolean> {
  const [found] = await db
    .select({ revision: planRevisions.revision })
    .from(planRevisions)
    .where(
      and(
        eq(planRevisions.planId, plan.id),
        eq(planRevisions.fileSha256, sha256),
        gte(planRevisions.revision, revision.sameSince),
      ),
    );
  return found !== undefined;
}

/** A file may have been submitted more than once. The plan that has got furthest speaks for it, unless another objects. */
const FURTHEST_FIRST: Clearance["status"][] = [
  "applying",
  "changes-requested",
  "approved",
  "open",
  "applied",
  "failed",
  "stale",
  "superseded",
  "closed",
];

/** As far as the database knows. */
export async function indexedClearance(context: Context, sha256: string, key?: string): Promise<Clearance> {
  const { db, settings } = context.runtime;
  const named = key === undefined ? undefined : await idsOfAppsNamed(context, key);
  const found: Clearance[] = [];
  const { items } = await listPlans(context, { sha256 });
  for (const detail of items.toSorted((a, b) => b.revision.createdAt.getTime() - a.revision.createdAt.getTime())) {
    const { plan, app, revision, standing } = detail;
    // An app of a source may since have taken the name.
    if (named && !named.includes(app.id) && !(isExternal(app) && app.name === key)) continue;
    const current = await isCurrentFile(db, detail, sha256);
    found.push({
      id: plan.id,
      url: settings.url + planPath(plan.id),
      revision: plan.revision,
      status: current ? standing.status : "superseded",
      errored: revision.errored,
      noChanges: revision.noChanges,
      checkFailed: current && standing.lacks.includes("failed-check"),
      changeSetId: plan.changeSetId,
      reasons: current ? reasonsToPrint(context, detail) : [SUPERSEDED],
      approvers: current ? standing.approvers.map(({ email }) => email) : [],
    });
  }
  const [best] = found.sort((a, b) => FURTHEST_FIRST.indexOf(a.status) - FURTHEST_FIRST.indexOf(b.status));
  if (best) return best;
  const message = `This plan file has not been submitted${key ? ` for ${key}` : ""}. Run \`statehouse plan submit\` on this very file.`;
  throw new ServiceError("not-found", message, "not-submitted");
}

/** "Approved" also says that the plan is current, which only the bucket can confirm: sync may be a pass behind. */
export async function clearanceOfFile(context: Context, sha256: string, key?: string): Promise<Clearance> {
  const indexed = await indexedClearance(context, sha256, key);
  if (indexed.status !== "approved") return indexed;
  await readHead(context.runtime, await getPlan(context, indexed.id), "The approval cannot be confirmed");
  return indexedClearance(context, sha256, key);
}
