import { GitCompareArrows, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { ExternalNotice } from "@/components/apps/external-notice";
import { MaskingScope } from "@/components/masking/scope";
import { DownloadButton } from "@/components/reveal/download-button";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Time } from "@/components/ui/time";
import { type Actor, can } from "@/lib/core/permissions/access";
import { isExternal } from "@/lib/core/terraform/external-state";
import { diffPath, rollbackPath } from "@/lib/state/apps/links";
import { canRestore, versionLabel } from "@/lib/state/apps/version-words";
import type { VersionView } from "@/lib/state/browse/version-page";
import { VersionNotice } from "./version-notice";
import { VersionPicker } from "./version-picker";

interface VersionFrameProps {
  actor: Actor;
  view: VersionView;
  tab: "resources" | "outputs";
  children: ReactNode;
}

/** What surrounds a tab that shows one version. */
export function VersionFrame({
  actor,
  view: { detail, version, choices },
  tab,
  children,
}: VersionFrameProps): ReactNode {
  const { app } = detail;
  const facts = version?.status === "indexed" && [
    versionLabel(version),
    version.lineage && `lineage ${version.lineage}`,
    version.terraformVersion && `written by Terraform or OpenTofu ${version.terraformVersion}`,
    version.encrypted && "encrypted in the bucket",
  ];
  return (
    <>
      <AppHeader
        detail={detail}
        tab={tab}
        version={version?.id}
        actions={
          <>
            {choices.length > 0 && (
              <VersionPicker label="Version" choices={choices} value={version?.id} parameter="version" />
            )}
            {version && version.size > 0 && !version.gone && can(actor, "reveal", app) && (
              <DownloadButton appId={app.id} versionId={version.id} />
            )}
            {!isExternal(app) && (
              <ButtonLink href={`/estate/compare?a=${app.id}`}>
                <GitCompareArrows aria-hidden /> Compare with an app
              </ButtonLink>
            )}
          </>
        }
      />
      <div className="space-y-4">
        {version && version.id !== app.headId && (
          <Callout
            actions={
              <>
                {app.headId && (
                  <ButtonLink size="sm" href={diffPath(app.id, app.headId, version.id)}>
                    Changes since
                  </ButtonLink>
                )}
                {canRestore(app, version) && can(actor, "rollback", app) && (
                  <ButtonLink size="sm" href={rollbackPath(app.id, version.id)}>
                    <Undo2 aria-hidden /> Roll back to this
                  </ButtonLink>
                )}
              </>
            }
          >
            This is a past version: {versionLabel(version)}, stored <Time value={version.storedAt} absolute />.
            {version.gone && " The bucket no longer has it, so it cannot be rolled back to."}
          </Callout>
        )}
        {isExternal(app) ? <ExternalNotice appId={app.id} /> : <VersionNotice app={app} version={version} />}
        <MaskingScope appId={app.id} isAdmin={can(actor, "admin")}>
          {children}
        </MaskingScope>
        {facts && <p className="wrap-anywhere text-fg-subtle text-xs">{facts.filter(Boolean).join(" · ")}</p>}
      </div>
    </>
  );
}
