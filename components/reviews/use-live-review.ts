"use client";

import { useCallback, useEffect, useMemo, useRef, useState } from "react";
import { api } from "@/components/ui/api";
import type { Reading, ReviewState } from "@/lib/review/plans/screen";
import type { Review } from "./review-context";

const POLL_MS = 2500;

/** Keeps the standing and the discussion current without touching the diff that is being read. */
export function useLiveReview(rendered: ReviewState, { revision, since }: Reading): Review {
  const [state, setState] = useState(rendered);
  const order = useRef({ asked: 0, shown: 0 });
  const base = `/plans/${rendered.plan.id}`;

  const reload = useCallback(async (): Promise<void> => {
    const turn = ++order.current.asked;
    // The shell says when the server is not answering.
    const next = await api<ReviewState>(
      `${base}/discussion?revision=${revision}${since ? `&since=${since}` : ""}`,
    ).catch(() => undefined);
    if (!next || turn < order.current.shown) return;
    order.current.shown = turn;
    setState((current) => (JSON.stringify(current) === JSON.stringify(next) ? current : next));
  }, [base, revision, since]);

  useEffect(() => {
    let stopped = false;
    let timer = setTimeout(poll, POLL_MS);
    async function poll(): Promise<void> {
      if (!document.hidden) await reload();
      if (!stopped) timer = setTimeout(poll, POLL_MS);
    }
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [reload]);

  return useMemo(
    () => ({
      ...state,
      reading: { revision, since },
      async send(path, { method = "POST", body } = {}) {
        // After a refusal too, since a 409 means that the page is behind.
        await api(base + path, { method, body }).finally(reload);
      },
      draftName: (slot) => `${state.reader.id} ${state.plan.id} ${slot}`,
    }),
    [state, revision, since, base, reload],
  );
}
