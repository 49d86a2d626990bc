"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { createContext, use, useMemo } from "react";
import type { Discussion } from "@/components/reviews/discussion-context";
import { POLL_MS } from "@/components/shell/use-polled";
import { api } from "@/components/ui/api";
import { listed } from "@/lib/core/text/words";
import type { PlanOnScreen, SetScreen } from "@/lib/insight/change-sets/screen";
import type { SetState } from "@/lib/insight/change-sets/state";

export interface LiveSet extends SetState, Pick<Discussion, "send" | "draftName"> {
  /** What is being read, which no poll changes. */
  screen: SetScreen;
  /** By plan. */
  shown: ReadonlyMap<string, PlanOnScreen>;
  /** The set has other plans or revisions than those on screen. */
  behind: boolean;
  /** The apps of these plans, in words. */
  named(planIds: readonly string[], limit?: number): string;
}

export const SetContext = createContext<LiveSet | undefined>(undefined);

export function useSet(): LiveSet {
  const set = use(SetContext);
  if (!set) throw new Error("This belongs inside the change set's page.");
  return set;
}

/** Keeps the standing and the threads current without touching the changes that are being read. */
export function useLiveSet(screen: SetScreen): LiveSet {
  const client = useQueryClient();
  const base = `/change-sets/${screen.state.set.id}`;
  // The shell says when the server is not answering.
  const { data: state } = useQuery({
    // A new render drops what was heard before it.
    queryKey: [base, screen.state.stamp],
    initialData: screen.state,
    refetchInterval: POLL_MS,
    async queryFn({ queryKey, signal }): Promise<SetState> {
      const known = client.getQueryData<SetState>(queryKey) ?? screen.state;
      const path = `${base}/discussion?${new URLSearchParams({ known: known.stamp })}`;
      return (await api<{ state: SetState | null }>(path, { signal })).state ?? known;
    },
  });

  return useMemo(() => {
    const shown = new Map(screen.shown.map((plan) => [plan.planId, plan]));
    const labels = new Map(screen.shown.map(({ planId, label }) => [planId, label]));
    for (const { id, label } of state.plans) labels.set(id, label);
    return {
      ...state,
      screen,
      shown,
      behind:
        state.plans.length !== shown.size ||
        state.plans.some(({ id, revision }) => shown.get(id)?.revision !== revision),
      named: (planIds, limit) =>
        listed(
          planIds.flatMap((id) => labels.get(id) ?? []),
          limit,
        ),
      async send(path, { method = "POST", body } = {}) {
        // After a refusal too, since a 409 means that the page is behind.
        await api(path.startsWith("/api/") ? path : base + path, { method, body }).finally(() =>
          client.invalidateQueries({ queryKey: [base] }),
        );
      },
      draftName: (slot) => `${state.reader.id} ${state.set.id} ${slot}`,
    };
  }, [state, screen, base, client]);
}
