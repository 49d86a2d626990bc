"use client";

import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useTransition } from "react";
import { Progress } from "@/components/ui/progress";
import type { MaskingProgress } from "@/lib/admin/masking/model";
import { plural } from "@/lib/core/text/words";

const POLL_MS = 600;

/** Shows the work that is left, and then `children`, once the page behind has been drawn again. */
export function UntilMasked({ children }: { children?: ReactNode }): ReactNode {
  const router = useRouter();
  const [refreshing, startRefresh] = useTransition();
  const { data, error } = useQuery<MaskingProgress>({
    queryKey: ["/masking/progress"],
    refetchInterval: ({ state }) => !state.data?.done && POLL_MS,
  });
  const { done = false, apps = 0, stalled = 0 } = data ?? {};
  useEffect(() => {
    if (done) startRefresh(() => router.refresh());
  }, [done, router]);
  if (done && !refreshing) return children;
  return (
    <div className="space-y-2">
      <p className="text-fg-muted">
        {error?.message ?? `Masking again${apps > 0 ? `: ${plural(apps, "app")} to go` : "…"}`}
        {stalled > 0 && `. Sync could not read ${plural(stalled, "app")}, and keeps trying.`}
      </p>
      <Progress label="Masking" />
    </div>
  );
}
