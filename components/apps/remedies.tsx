import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { type Actor, type AppName, can } from "@/lib/core/permissions/access";
import { appLabel, type NamedApp } from "@/lib/core/terraform/workspace";
import type { TroubleKind } from "@/lib/insight/health/model";
import type { Signals } from "@/lib/insight/health/signals";
import { rollbackPath, undoPath } from "@/lib/state/apps/links";
import { MeantButton } from "./meant-button";

interface RemediesProps {
  actor: Actor;
  app: AppName & NamedApp & { id: string; headId: string | null };
  kind: TroubleKind;
  signals: Signals;
}

/** What an operator can do about a trouble. Each opens a preview or a dialog, so none acts on one click. */
export function Remedies({ actor, app, kind, signals: { deletion, unreviewed } }: RemediesProps): ReactNode {
  if (!can(actor, "rollback", app)) return null;
  if (kind === "deleted" && deletion)
    return (
      <>
        {deletion.restorable && (
          <ButtonLink size="sm" href={rollbackPath(app.id, deletion.stateId)}>
            <Undo2 aria-hidden /> Restore the state
          </ButtonLink>
        )}
        <MeantButton appId={app.id} label={appLabel(app)} headId={app.headId} />
      </>
    );
  if (kind !== "unreviewed" || !unreviewed?.undoable) return null;
  return (
    <ButtonLink size="sm" href={undoPath(app.id, unreviewed.versionId)}>
      <Undo2 aria-hidden /> Undo this write
    </ButtonLink>
  );
}
