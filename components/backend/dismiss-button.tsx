"use client";

import type { ReactNode } from "react";
import { api } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { useAction } from "@/components/ui/use-action";

export function DismissButton({ writeId }: { writeId: string }): ReactNode {
  const dismiss = useAction(() => api(`/refused-writes/${writeId}/dismiss`, { method: "POST" }));
  return (
    <>
      <Button size="sm" pending={dismiss.pending} onClick={() => dismiss.run()}>
        Dismiss
      </Button>
      {dismiss.error && (
        <p role="alert" className="basis-full text-danger text-xs">
          {dismiss.error}
        </p>
      )}
    </>
  );
}
