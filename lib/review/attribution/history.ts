import { among } from "@/lib/platform/db/columns";
import type { Page } from "@/lib/platform/http/paging";
import type { Context } from "@/lib/platform/runtime/context";
import { type Version, versions } from "@/lib/state/apps/tables";
import { type HistoryEntry, listVersions } from "@/lib/state/browse/versions";
import { withAppliers } from "./appliers";
import { reviewsOf, type VersionReview } from "./tables";

export interface HistoryLine extends HistoryEntry {
  review: VersionReview | undefined;
  /** The version that a rollback went back to. */
  restored: Version | undefined;
  /** The head that it replaced. */
  replaced: Version | undefined;
}

const LINES_PER_PAGE = 30;

/** Versions and deletions, each with the plan or rollback behind it. */
export async function getHistory(
  context: Context,
  appId: string,
  cursor: string | undefined,
): Promise<Page<HistoryLine>> {
  const { db } = context.runtime;
  const { items, next } = await listVersions(context, appId, { limit: LINES_PER_PAGE, cursor, deletions: true });
  const reviews = await reviewsOf(
    db,
    items.map(({ version }) => version.id),
  );
  const targetIds = items.flatMap(({ ownWrite }) =>
    [ownWrite?.restoredVersionId ?? [], ownWrite?.replacedVersionId ?? []].flat(),
  );
  const targets = targetIds.length > 0 ? await db.select().from(versions).where(among(versions.id, targetIds)) : [];
  const lines = (await withAppliers(db, items)).map((entry) => ({
    ...entry,
    review: reviews.get(entry.version.id),
    restored: targets.find(({ id }) => id === entry.ownWrite?.restoredVersionId),
    replaced: targets.find(({ id }) => id === entry.ownWrite?.replacedVersionId),
  }));
  return { items: lines, next };
}
