/** Who wrote a version, and which plan accounts for it: what blame and the timeline say of each. */
import * as z from "zod";
import { among } from "@/lib/platform/db/columns";
import type { Queryable } from "@/lib/platform/db/database";
import { withAppliers } from "@/lib/review/attribution/appliers";
import { reviewOutcomes } from "@/lib/review/attribution/outcomes";
import { reviewsOf } from "@/lib/review/attribution/tables";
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
  const entries = await db
    .select({ version: versions, ownWrite: ownWrites })
    .from(versions)
    .leftJoin(ownWrites, ownWriteOfVersion)
    .where(among(versions.id, versionIds));
  const reviews = await reviewsOf(db, versionIds);
  return new Map(
    (await withAppliers(db, entries)).map((entry) => {
      const review = writeSchema.shape.review.parse(reviews.get(entry.version.id) ?? null);
      return [entry.version.id, { ...versionJson(entry), review }];
    }),
  );
}
