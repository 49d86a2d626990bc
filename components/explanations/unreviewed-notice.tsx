import type { ReactNode } from "react";
import { Callout } from "@/components/ui/callout";
import type { Context } from "@/lib/platform/runtime/context";
import { unreviewedAmong } from "@/lib/review/explanations/list";
import type { App, Version } from "@/lib/state/apps/tables";
import { versionLabel } from "@/lib/state/apps/version-words";
import { ExplanationOf } from "./explanation";

interface UnreviewedNoticeProps {
  context: Context;
  app: App;
  version: Version;
}

export async function UnreviewedNotice({ context, app, version }: UnreviewedNoticeProps): Promise<ReactNode> {
  const change = (await unreviewedAmong(context, app, [version.id])).get(version.id);
  if (!change) return null;
  const label = versionLabel(version);
  return (
    <Callout standing tone={change.explanation ? "info" : "danger"} title={`No approved plan accounts for ${label}`}>
      <ExplanationOf change={change} of={label} />
    </Callout>
  );
}
