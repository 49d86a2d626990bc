import type { ReactNode } from "react";
import { AppLink } from "@/components/estate/app-link";
import { WriteCredit } from "@/components/estate/write-credit";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { diffLink } from "@/lib/core/diff-view/query";
import type { Write } from "@/lib/insight/estate/writes";
import type { AppRef } from "@/lib/state/apps/app-ref";
import { diffPath } from "@/lib/state/apps/links";
import { versionLabel } from "@/lib/state/apps/version-words";

interface VersionLineProps {
  appId: string;
  /** The object to open the version's diff at. */
  resource: string;
  write: Write;
  /** The app that it was in then, if another. */
  former: AppRef | null;
  children?: ReactNode;
}

export function VersionLine({ appId, resource, write, former, children }: VersionLineProps): ReactNode {
  return (
    <div className="flex flex-wrap items-center gap-x-2.5 gap-y-1 text-[13px]">
      {children}
      <Link href={diffLink(diffPath(former?.id ?? appId, write.id), resource)} className="link font-medium">
        {versionLabel(write)}
      </Link>
      {former && (
        <span className="text-fg-muted">
          of <AppLink app={former} />
        </span>
      )}
      {write.afterArchived && <span className="text-fg-muted">or an archived version before it</span>}
      <Time value={write.storedAt} absolute className="text-fg-muted" />
      <WriteCredit write={write} />
    </div>
  );
}
