import { Fragment, type ReactNode } from "react";
import { Link } from "@/components/ui/link";
import { appLabel } from "@/lib/core/terraform/workspace";
import type { AppRef } from "@/lib/state/apps/app-ref";
import { appPath } from "@/lib/state/apps/links";

export function AppLink({ app }: { app: AppRef }): ReactNode {
  return (
    <Link href={appPath(app.id)} title={app.key} className="link wrap-anywhere font-medium">
      {appLabel(app)}
    </Link>
  );
}

export function AppLinks({ apps, limit = 4 }: { apps: readonly AppRef[]; limit?: number }): ReactNode {
  return (
    <span>
      {apps.slice(0, limit).map((app, index) => (
        <Fragment key={app.id}>
          {index > 0 && ", "}
          <AppLink app={app} />
        </Fragment>
      ))}
      {apps.length > limit && ` and ${(apps.length - limit).toLocaleString("en")} more`}
    </span>
  );
}
