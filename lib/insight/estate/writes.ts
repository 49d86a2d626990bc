/** Who wrote a version, and which plan accounts for it: what blame and the timeline say of each. */

import { eq } from "drizzle-orm";
import * as z from "zod";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { query, read } from "@/lib/platform/db/reads";
import { reviewOutcomes } from "@/lib/review/attribution/outcomes";
import { versionReviews } from "@/lib/review/attribution/tables";
import { applies } from "@/lib/review/gate/tables";
import { ownWrites, versions } from "@/lib/state/apps/tables";
import { versionJson, versionSchema } from "@/lib/state/browse/version-json";
import { ownWriteOfVersion } from "@/lib/state/browse/versions";

export const writeSchema = versionSchema.extend({
  review: z
    .object({
      versionId: z.string(),
      outcome: z.enum(reviewOutcomes),
      planId: z.string().nullable(),
      planTitle: z.string().nullable(),
      approvers: z.array(z.string()),
      aroundGate: z.boolean(),
      differenceCount: z.number(),
    })
    .nullable(),
});

export type Write = z.infer<typeof writeSchema>;

/** By version id. The caller has authorised their apps. */
export async function loadWrites(db: Queryable, versionIds: readonly string[]): Promise<Map<string, Write>> {
  const entries = await read(
    db,
    query
      .select({ version: versions, ownWrite: ownWrites, review: versionReviews, applier: applies.actor })
      .from(versions)
      .leftJoin(ownWrites, ownWriteOfVersion)
      .leftJoin(versionReviews, eq(versionReviews.versionId, versions.id))
      .leftJoin(applies, eq(applies.id, versionReviews.applyId))
      .where(among(versions.id, versionIds)),
  );
  return new Map(
    entries.map(({ review, applier, ...entry }) => [
      entry.version.id,
      { ...versionJson({ ...entry, applier: applier?.displayName }), review: writeSchema.shape.review.parse(review) },
    ]),
  );
}
