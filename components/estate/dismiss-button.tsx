"use client";

import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Button, type ButtonLook } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";

interface DismissButtonProps {
  ids: string[];
  /** False brings them back. */
  dismissed: boolean;
  /** Tells this button from its neighbours for a screen reader. */
  label?: string;
  variant?: ButtonLook["variant"];
  children: ReactNode;
}

export function DismissButton({ ids, dismissed, label, variant = "ghost", children }: DismissButtonProps): ReactNode {
  const action = useAction(() => api("/estate/anomalies/dismissals", { body: { ids, dismissed } }));
  return (
    <>
      <Button size="sm" variant={variant} aria-label={label} pending={action.pending} onClick={() => action.run()}>
        {children}
      </Button>
      {action.error && (
        <p role="alert" className="text-danger text-xs">
          {action.error}
        </p>
      )}
    </>
  );
}
