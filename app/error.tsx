"use client";

import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/dead-end";
import { Button } from "@/components/ui/button";
import { DATABASE_UNAVAILABLE } from "@/lib/platform/http/digests";

export default function ErrorPage({ error: { digest } }: { error: Error & { digest?: string } }): ReactNode {
  const outage = digest === DATABASE_UNAVAILABLE;
  return (
    <DeadEnd
      icon={<TriangleAlert />}
      title={outage ? "The database is not answering" : "This page could not be loaded"}
      action={
        <Button variant="primary" onClick={() => window.location.reload()}>
          Try again
        </Button>
      }
    >
      Nothing was changed.{" "}
      {outage
        ? "Statehouse recovers by itself once it is back."
        : "The database or the bucket may be briefly out of reach."}{" "}
      If it goes on, run <code>statehouse doctor</code>
      {digest && !outage ? ` and look for ${digest} in the server's log.` : "."}
    </DeadEnd>
  );
}
