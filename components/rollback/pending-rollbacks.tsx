import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Time } from "@/components/ui/time";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { Context } from "@/lib/platform/runtime/context";
import { extentLabel, requestPath } from "@/lib/writes/rollback/model";
import { listRollbacks } from "@/lib/writes/rollback/service";

/** Rollbacks that await a second operator or have not finished. Draws nothing if there are none. */
export async function PendingRollbacks({ context, appId }: { context: Context; appId?: string }): Promise<ReactNode> {
  const pending = await listRollbacks(context, { app: appId, open: true });
  if (pending.length === 0) return null;
  return (
    <div className="mb-4 space-y-2">
      {pending.map((rollback) => (
        <Callout
          key={rollback.id}
          tone="warning"
          title={`A ${rollback.selection ? "restore in" : "rollback of"} ${appLabel(rollback.app)} ${rollback.status === "awaiting" ? "needs a second operator" : "has not finished"}`}
          actions={
            <ButtonLink size="sm" href={requestPath(rollback)}>
              {rollback.status === "awaiting" ? "Review" : "Details"}
            </ButtonLink>
          }
        >
          <p className="line-clamp-3">
            {rollback.requester.actor.name} asked for {extentLabel(rollback)} <Time value={rollback.createdAt} />:{" "}
            {rollback.reason}
          </p>
        </Callout>
      ))}
    </div>
  );
}
