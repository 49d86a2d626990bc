"use client";

import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { HIDDEN_COOKIE } from "./hidden";

const YEAR_SECONDS = 365 * 86_400;

export function HideButton(): ReactNode {
  const router = useRouter();

  function hide(): void {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing over plain HTTP
    document.cookie = `${HIDDEN_COOKIE}=1; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
    router.refresh();
  }

  return (
    <Button size="sm" variant="ghost" title="It stays under Settings → Get started" onClick={hide}>
      Hide
    </Button>
  );
}
