import type { ReactNode } from "react";
import { Fragment } from "react";
import { Callout } from "@/components/ui/callout";
import type { Context } from "@/lib/platform/runtime/context";
import { pageSyncStatus } from "@/lib/server/routes/page";

function TurnOn({ commands }: { commands: string[] }): ReactNode {
  return (
    <>
      Turn it on with{" "}
      {commands.map((command, index) => (
        <Fragment key={command}>
          {index > 0 && " or "}
          <code className="text-xs">{command}</code>
        </Fragment>
      ))}
      .
    </>
  );
}

/** What a working source lacks: versioning, or a permission. `sourceId` narrows it to one. */
export async function SourceNotices({
  context,
  sourceId,
}: {
  context: Context;
  sourceId?: string;
}): Promise<ReactNode> {
  const sources = ((await pageSyncStatus())?.sources ?? []).filter(
    ({ id }) => sourceId === undefined || id === sourceId,
  );
  return sources.flatMap(({ id, versioning, warning }) => {
    // Someone who may not know the bucket's name is given another id.
    const commands = context.runtime.sources.find((source) => source.id === id)?.backend?.versioningCommands;
    return [
      (versioning === "off" || versioning === "suspended") && (
        <Callout key={`${id} versioning`} tone="warning" title={`Versioning is ${versioning} in ${id}`}>
          Each apply overwrites the last state, so history has only what Statehouse saw in time, and rollback is
          refused. {commands ? <TurnOn commands={commands} /> : "Ask an admin to turn it on."}
        </Callout>
      ),
      warning && (
        <Callout key={`${id} warning`} tone="warning" title={id}>
          {warning}
        </Callout>
      ),
    ];
  });
}
