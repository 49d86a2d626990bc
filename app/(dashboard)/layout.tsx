import type { ReactNode } from "react";
import { SyncWatcher } from "@/components/shell/sync-watcher";
import { TopBar } from "@/components/shell/top-bar";
import { SkipLink } from "@/components/ui/skip-link";
import { pageContext, pageSyncStatus } from "@/lib/server/routes/page";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const context = await pageContext();
  const status = await pageSyncStatus();
  return (
    <>
      <SkipLink href="#main">Skip to content</SkipLink>
      <TopBar actor={context.actor} demo={context.runtime.settings.demo} />
      <main id="main" className="mx-auto max-w-[1480px] px-4 pt-5 pb-16 sm:px-6">
        {status && <SyncWatcher rendered={status} />}
        {children}
      </main>
    </>
  );
}
