"use client";

import { clsx } from "clsx";
import { Star } from "lucide-react";
import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";

export function PinButton({ appId, name, pinned }: { appId: string; name: string; pinned: boolean }): ReactNode {
  const { run, error } = useAction(() => api(`/apps/${appId}/pin`, { method: pinned ? "DELETE" : "PUT" }));
  return (
    <Button
      variant="ghost"
      size="icon"
      aria-label={`Pin ${name}`}
      aria-pressed={pinned}
      title={error ?? (pinned ? "Unpin" : "Pin")}
      onClick={() => run()}
    >
      <Star aria-hidden className={clsx(pinned && "fill-current text-change", error && "text-danger")} />
    </Button>
  );
}
