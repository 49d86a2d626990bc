import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import type { Context } from "@/lib/platform/runtime/context";
import { listSources } from "@/lib/state/sync/service";
import { turnOnVersioning } from "@/lib/state/sync/versioning";

/** What a working source lacks: versioning, or a permission. `sourceId` narrows it to one. */
export async function SourceNotices({
  context,
  sourceId,
}: {
  context: Context;
  sourceId?: string;
}): Promise<ReactNode> {
  const sources = (await listSources(context)).filter(({ id }) => sourceId === undefined || id === sourceId);
  return sources.flatMap(({ id, versioning, warning }) => {
    const [minio, aws] = turnOnVersioning(id);
    return [
      (versioning === "off" || versioning === "suspended") && (
        <Callout key={`${id} versioning`} tone="warning" title={`Versioning is ${versioning} in ${id}`}>
          Each apply overwrites the last state, so history has only what Statehouse saw in time, and rollback is
          refused. Turn it on with <code className="text-xs">{minio}</code> or <code className="text-xs">{aws}</code>.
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
