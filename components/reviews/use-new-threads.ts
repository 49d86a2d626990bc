"use client";

import { useCallback, useEffect, useMemo, useState } from "react";
import { readPath } from "@/lib/core/diff-view/query";
import type { Path } from "@/lib/core/terraform/value";
import { focusComposer } from "./composer-focus";
import { draftsStarting } from "./drafts";

/** A resource, or with a path one of its rows. */
export interface Spot {
  key: string;
  path?: Path;
}

export function spotName({ key, path = [] }: Spot): string {
  return JSON.stringify([key, ...path]);
}

export const NEW_THREAD = "new ";

export interface NewThreads {
  /** By `spotName`. */
  spots: ReadonlyMap<string, Spot>;
  open(spot: Spot): void;
  close(spot: Spot): void;
}

/** Where the reader is writing a thread's first comment. `draftPrefix` starts the names of those drafts. */
export function useNewThreads(draftPrefix: string): NewThreads {
  const [spots, setSpots] = useState<NewThreads["spots"]>(new Map());
  const add = useCallback((spot: Spot): void => {
    setSpots((current) => new Map(current).set(spotName(spot), spot));
  }, []);

  useEffect(() => {
    for (const name of draftsStarting(draftPrefix)) {
      const [key, ...path] = readPath(name) ?? [];
      if (typeof key === "string") add({ key, path: path.length > 0 ? path : undefined });
    }
  }, [draftPrefix, add]);

  return useMemo(
    () => ({
      spots,
      open(spot) {
        add(spot);
        focusComposer(draftPrefix + spotName(spot));
      },
      close: (spot) => setSpots((current) => new Map([...current].filter(([name]) => name !== spotName(spot)))),
    }),
    [spots, add, draftPrefix],
  );
}
