/** How an apply ended can change what its versions were first taken for. */
import { eq } from "drizzle-orm";
import type { AuditEvent } from "@/lib/access/audit/record";
import type { Transaction } from "@/lib/platform/db/database";
import type { App, Version } from "@/lib/state/apps/tables";
import { outcomeLabels } from "./outcomes";
import { type VersionReview, versionReviews } from "./tables";
import { outcomePath, serialOf } from "./words";

/** Gives the audit entry that corrects the one of the version's write. */
export async function reviseReview(
  tx: Transaction,
  app: App,
  version: Version,
  review: VersionReview,
): Promise<AuditEvent> {
  const { planId, outcome } = review;
  await tx.update(versionReviews).set(review).where(eq(versionReviews.versionId, version.id));
  return {
    app,
    action: "state.verify",
    phrase: `judged {subject} of {app} again once the apply had ended: ${outcomeLabels[outcome].toLowerCase()}`,
    subject: { label: serialOf(version), href: outcomePath(app, version, outcome) },
    details: { planId, review: outcome },
  };
}
