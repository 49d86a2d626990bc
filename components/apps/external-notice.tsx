import { FileLock2 } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";

/** In place of whatever a tab would show of a state. */
export function ExternalNotice({ appId }: { appId: string }): ReactNode {
  return (
    <Card>
      <EmptyState
        icon={<FileLock2 />}
        title="Statehouse cannot read this app's state"
        action={<ButtonLink href={`/apps/${appId}/plans`}>See its plans</ButtonLink>}
      >
        Its plans can be reviewed and applied, but the result is not checked, and an apply that skips{" "}
        <code className="text-xs">statehouse plan apply</code> is not seen. Its backend is not one of the sources.
      </EmptyState>
    </Card>
  );
}
