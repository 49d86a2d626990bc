import type { ReactNode } from "react";
import { Badge, type Tone } from "@/components/ui/badge";
import type { AppStatus } from "@/lib/state/apps/status";

const badges: Record<Exclude<AppStatus, "ok">, { tone: Tone; label: string }> = {
  new: { tone: "info", label: "No state yet" },
  external: { tone: "neutral", label: "Plans only" },
  pending: { tone: "neutral", label: "Reading…" },
  empty: { tone: "neutral", label: "Empty file" },
  unreadable: { tone: "danger", label: "Unreadable" },
  encrypted: { tone: "warning", label: "Encrypted" },
  archived: { tone: "warning", label: "Archived" },
  deleted: { tone: "danger", label: "Deleted" },
};

/** Nothing for an app or version in good order. */
export function StatusBadge({ status }: { status: AppStatus | "indexed" }): ReactNode {
  if (status === "ok" || status === "indexed") return null;
  return <Badge tone={badges[status].tone}>{badges[status].label}</Badge>;
}
