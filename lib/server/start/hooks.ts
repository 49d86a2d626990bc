import { scrubTypedTextOf } from "@/lib/admin/typed-text/scrub";
import { estateIsCurrent } from "@/lib/insight/estate/upkeep";
import { observeAll } from "@/lib/review/attribution/old-history";
import { reportRemovedHeads } from "@/lib/review/attribution/removed-heads";
import { watchedSince } from "@/lib/review/attribution/watching";
import { scrubDriftOf } from "@/lib/review/drift/scrub";
import { scrubPlansOf } from "@/lib/review/plans/scrub";
import { tellOfStalePlans } from "@/lib/review/plans/tell-stale";
import { markOutdated } from "@/lib/review/plans/upstreams";
import type { IndexHooks } from "@/lib/state/apps/hooks";

export const indexHooks: IndexHooks = {
  onSourceAdopted: ({ db }, sourceId) => watchedSince(db, sourceId),
  async onWritten(runtime, batch) {
    await observeAll(runtime, batch);
    await tellOfStalePlans(runtime, batch);
    await markOutdated(runtime, { upstreamIds: batch.map(({ app }) => app.id) });
  },
  onHeadsRemoved: reportRemovedHeads,
  async scrubPlans(runtime, appId) {
    await scrubPlansOf(runtime, appId);
    await scrubDriftOf(runtime, appId);
  },
  scrubTypedText: scrubTypedTextOf,
  viewsAreCurrent: ({ db }) => estateIsCurrent(db),
};
