"use client";

import { useCallback, useState } from "react";
import { api, messageOf } from "@/components/ui/api";

export interface Viewed {
  keys: ReadonlySet<string>;
  mark(key: string, viewed: boolean): void;
  error: string | undefined;
}

/** A mark shows at once, and is taken back if it cannot be saved. */
export function useViewed(planId: string, revision: number, rendered: readonly string[]): Viewed {
  const [keys, setKeys] = useState<ReadonlySet<string>>(() => new Set(rendered));
  const [error, setError] = useState<string>();
  const mark = useCallback(
    (key: string, viewed: boolean): void => {
      const show = (isViewed: boolean): void =>
        setKeys((current) => new Set(isViewed ? [...current, key] : [...current].filter((other) => other !== key)));
      show(viewed);
      setError(undefined);
      api(`/plans/${planId}/viewed`, { method: "PUT", body: { revision, key, viewed } }).catch((cause: unknown) => {
        show(!viewed);
        setError(messageOf(cause));
      });
    },
    [planId, revision],
  );
  return { keys, mark, error };
}
