"use client";

import { TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { DeadEnd } from "@/components/shell/dead-end";
import { Button } from "@/components/ui/button";

export default function ErrorPage({ error }: { error: Error & { digest?: string } }): ReactNode {
  return (
    <DeadEnd
      icon={<TriangleAlert />}
      title="This page could not be loaded"
      action={
        <Button variant="primary" onClick={() => window.location.reload()}>
          Try again
        </Button>
      }
    >
      Nothing was changed. The database or the bucket may be briefly out of reach. If it goes on, run{" "}
      <code>statehouse doctor</code>
      {error.digest ? ` and look for ${error.digest} in the server's log.` : "."}
    </DeadEnd>
  );
}
