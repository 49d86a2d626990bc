import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Callout } from "@/components/ui/callout";
import { Time } from "@/components/ui/time";
import { withCode } from "@/components/ui/with-code";
import { appPath } from "@/lib/state/apps/links";
import type { App, Version } from "@/lib/state/apps/tables";
import { ArchivedRemedy } from "./archived-remedy";

/** Says why a version has nothing to show. Nothing for one that was read. */
export function VersionNotice({ app, version }: { app: App; version: Version | undefined }): ReactNode {
  const actions = app.stateId && (
    <ButtonLink size="sm" href={appPath(app.id, { version: app.stateId })}>
      See the last readable version
    </ButtonLink>
  );
  switch (version?.status) {
    case "indexed":
      return null;
    case undefined:
      return app.stateId ? (
        <Callout title="This state was deleted" actions={actions}>
          The bucket keeps no version of it. What Statehouse had already read is in History.
        </Callout>
      ) : (
        <Callout title="No state yet">Its resources appear here after the first apply.</Callout>
      );
    case "deleted":
      return (
        <Callout title="This state was deleted" actions={actions}>
          It was deleted <Time value={version.storedAt} />. Its earlier versions are in History, where an operator can
          bring one back.
        </Callout>
      );
    case "empty":
      return (
        <Callout title="This state file is empty" actions={actions}>
          Terraform reads that as no state, and would plan to create everything.
        </Callout>
      );
    case "pending":
      return (
        <Callout title="This version has not been read yet" actions={actions}>
          The bucket could not be reached. Statehouse keeps trying, and this page updates by itself.
        </Callout>
      );
    case "encrypted":
      return (
        <Callout standing tone="danger" title="This state is encrypted" actions={actions}>
          <p>{withCode(version.problem)}</p>
          <p className="mt-1 font-mono text-xs">
            serial {version.serial ?? "unknown"} · lineage {version.lineage ?? "unknown"}
          </p>
        </Callout>
      );
    case "archived":
      return (
        <Callout tone="warning" title="This version is archived" actions={actions}>
          {version.gone ? (
            "The bucket dropped it before it could be read."
          ) : (
            <ArchivedRemedy problem={version.problem} />
          )}
        </Callout>
      );
    case "unreadable":
      return (
        <Callout tone="danger" title="This version is unreadable" actions={actions}>
          {version.problem}
        </Callout>
      );
  }
}
