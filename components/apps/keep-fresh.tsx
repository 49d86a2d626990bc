"use client";

import { useRouter } from "next/navigation";
import { useEffect } from "react";

const EVERY_MS = 60_000;

/** An apply can fail, and a check fall overdue, with no change in the bucket to refresh the page. */
export function KeepFresh(): null {
  const router = useRouter();
  useEffect(() => {
    // A refresh that gets no answer would replace the page with the browser's error.
    const refresh = async (): Promise<void> => {
      if (!document.hidden && (await fetch("/api/ready").catch(() => undefined))?.ok) router.refresh();
    };
    const timer = setInterval(refresh, EVERY_MS);
    return () => clearInterval(timer);
  }, [router]);
  return null;
}
