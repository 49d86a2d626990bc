"use client";

import { useCallback, useState } from "react";
import { api, messageOf } from "@/components/ui/api";
import { inBatches } from "@/lib/core/lists/in-batches";

const KEYS_PER_REQUEST = 2000;

export interface Viewed {
  keys: ReadonlySet<string>;
  mark(keys: readonly string[], viewed: boolean): void;
  error?: string;
}

/** A mark shows at once, and is taken back if it cannot be saved. */
export function useViewed(planId: string, revision: number, rendered: readonly string[]): Viewed {
  const [keys, setKeys] = useState<ReadonlySet<string>>(() => new Set(rendered));
  const [error, setError] = useState<string>();
  const mark = useCallback(
    (marked: readonly string[], viewed: boolean): void => {
      setError(undefined);
      for (const batch of inBatches(marked, KEYS_PER_REQUEST)) {
        const some = new Set(batch);
        const show = (isViewed: boolean): void =>
          setKeys(
            (current) => new Set(isViewed ? [...current, ...some] : [...current].filter((key) => !some.has(key))),
          );
        const body = { revision, keys: batch, viewed };
        show(viewed);
        api(`/plans/${planId}/viewed`, { method: "PUT", body }).catch((cause: unknown) => {
          show(!viewed);
          setError(messageOf(cause));
        });
      }
    },
    [planId, revision],
  );
  return { keys, mark, error };
}
