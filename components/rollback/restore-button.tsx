import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { can } from "@/lib/core/permissions/access";
import type { Biography } from "@/lib/insight/blame/service";
import type { Context } from "@/lib/platform/runtime/context";
import { restorePath } from "@/lib/state/apps/links";
import { findVersion, readableBefore } from "@/lib/state/apps/version-store";

/** For a resource that is no longer in the state. It previews restoring it from the last version that held it. */
export async function RestoreButton({
  context,
  biography,
}: {
  context: Context;
  biography: Biography;
}): Promise<ReactNode> {
  const { app, version, present, steps } = biography;
  const [last] = steps;
  if (present || !last || version.id !== app.headId || !can(context.actor, "rollback", app)) return null;
  const { db } = context.runtime;
  const removal = last.action === "delete" ? await findVersion(db, app.id, last.versionId) : undefined;
  const heldIn = removal ? (await readableBefore(db, removal))?.id : app.stateId;
  if (!heldIn) return null;
  // What another app took over is not lost, so restoring it is not the page's main action.
  const variant = last.move ? undefined : "primary";
  return (
    <ButtonLink size="sm" variant={variant} href={restorePath(app.id, heldIn, last.address)}>
      <Undo2 aria-hidden /> Restore
    </ButtonLink>
  );
}
