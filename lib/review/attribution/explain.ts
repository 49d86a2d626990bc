import { authorizeList } from "@/lib/access/acts/authorize";
import { isServiceError, ServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { getApp } from "@/lib/state/apps/service";
import { findVersion } from "@/lib/state/apps/version-store";
import { isComparable, matchFully } from "./compare";
import type { ExplainedDifference } from "./outcomes";
import { reviewsOf, type VersionReview } from "./tables";
import { attributionTasks } from "./tasks";

export interface ExplainedReview extends Omit<VersionReview, "differences"> {
  differences: ExplainedDifference[];
}

function noSuchVersion(): ServiceError {
  return new ServiceError("not-found", "There is no such version, or sync has yet to reach it.");
}

/** A version's review, with the values in which it differs from its plan. */
export async function explainReview(context: Context, versionId: string): Promise<ExplainedReview> {
  const { runtime } = context;
  await authorizeList(context, "a state version");
  const review = (await reviewsOf(runtime.db, [versionId])).get(versionId);
  if (!review) throw noSuchVersion();
  const app = await getApp(context, review.appId).catch((error: unknown) => {
    throw isServiceError(error, "not-found") ? noSuchVersion() : error;
  });
  const { planId, revision, baseVersionId, differences } = review;
  const result = await findVersion(runtime.db, app.id, versionId);
  const base = await findVersion(runtime.db, app.id, baseVersionId);
  let explained: ExplainedDifference[] = [];
  if (planId && revision && differences.length > 0 && result && isComparable({ base, result })) {
    const { input } = await matchFully(runtime, { plan: { planId, revision }, base, result, run: "unfinished" });
    explained = await runtime.workers.run(attributionTasks.explainStored, {
      ...input,
      addresses: differences.map(({ address }) => address),
    });
  }
  const byAddress = new Map(explained.map((difference) => [difference.address, difference]));
  const bare = { sentence: "Its values are no longer in the index.", rows: [] };
  return { ...review, differences: differences.map((known) => byAddress.get(known.address) ?? { ...known, ...bare }) };
}
