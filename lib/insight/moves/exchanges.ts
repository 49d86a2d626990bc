import { groupBy } from "@/lib/core/lists/group-by";
import type { AppRef } from "@/lib/state/apps/app-ref";
import type { AppMove } from "./service";

/** All that one version took from, or gave to, one version of another app. */
export interface Exchange {
  direction: "to" | "from";
  app: AppRef;
  versionId: string;
  resources: { here: string; there: string; certain: boolean }[];
}

export function exchangesOf(moves: readonly AppMove[], versionId: string): Exchange[] {
  const seen = moves.flatMap(({ from, to, certain }) => [
    ...(from.versionId === versionId ? [{ direction: "to" as const, here: from, there: to, certain }] : []),
    ...(to.versionId === versionId ? [{ direction: "from" as const, here: to, there: from, certain }] : []),
  ]);
  return [...groupBy(seen, ({ direction, there }) => direction + there.versionId).values()].flatMap((group) =>
    group.slice(0, 1).map(({ direction, there: { app, versionId } }) => ({
      ...{ direction, app, versionId },
      resources: group.map(({ here, there, certain }) => ({ here: here.address, there: there.address, certain })),
    })),
  );
}
