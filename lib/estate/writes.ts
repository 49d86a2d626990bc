/** Who wrote a version, and which plan accounts for it: what blame and the timeline say of each. */
import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { reviewOutcomes } from "@/lib/applies/outcomes";
import { reviewsOf } from "@/lib/applies/tables";
import { among } from "@/lib/db/columns";
import type { Queryable } from "@/lib/db/database";
import { versionJson, versionSchema } from "@/lib/versions/json";
import { versions } from "@/lib/versions/tables";
import { ownWrites } from "@/lib/writes/tables";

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
    .leftJoin(ownWrites, and(eq(ownWrites.appId, versions.appId), eq(ownWrites.contentDigest, versions.contentDigest)))
    .where(among(versions.id, versionIds));
  const reviews = await reviewsOf(db, versionIds);
  return new Map(
    entries.map((entry) => {
      const review = writeSchema.shape.review.parse(reviews.get(entry.version.id) ?? null);
      return [entry.version.id, { ...versionJson(entry), review }];
    }),
  );
}
