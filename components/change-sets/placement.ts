import type { FoldedChange } from "@/lib/insight/change-sets/model";
import type { SetScreen } from "@/lib/insight/change-sets/screen";
import type { AppSpot } from "@/lib/review/plans/review-model";
import type { SetThread } from "@/lib/review/set-threads/threads";

type OnScreen = Pick<SetScreen, "shown" | "folded">;

export function spotsOf({ section, shares }: FoldedChange, { shown }: OnScreen): AppSpot[] {
  const appIds = new Map(shown.map(({ planId, appId }) => [planId, appId]));
  return shares.map(({ planId, key }) => ({ appId: appIds.get(planId) ?? "", section, address: key }));
}

function nameOf({ appId, section, address }: AppSpot): string {
  return `${appId} ${section} ${address}`;
}

/** By thread, the change that has most of its resources. A push may alter the change, or split it, and the thread stays. */
export function placeThreads(
  threads: readonly Pick<SetThread, "id" | "spots">[],
  screen: OnScreen,
): Map<string, FoldedChange> {
  const places = new Map<string, FoldedChange>();
  if (threads.every(({ spots }) => !spots)) return places;
  const changeAt = new Map(
    screen.folded.changes.flatMap((change) => spotsOf(change, screen).map((spot) => [nameOf(spot), change])),
  );
  for (const { id, spots } of threads) {
    const votes = new Map<FoldedChange, number>();
    for (const change of spots?.flatMap((spot) => changeAt.get(nameOf(spot)) ?? []) ?? [])
      votes.set(change, (votes.get(change) ?? 0) + 1);
    const [best] = [...votes].sort(([, a], [, b]) => b - a);
    if (best) places.set(id, best[0]);
  }
  return places;
}
