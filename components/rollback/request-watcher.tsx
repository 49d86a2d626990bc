"use client";

import { usePolled } from "@/components/shell/use-polled";

/** Refreshes the page when the rollback is confirmed, cancelled or settled. */
export function RequestWatcher({ id, stamp }: { id: string; stamp: string }): null {
  usePolled(`/rollbacks/${id}`, { stamp });
  return null;
}
