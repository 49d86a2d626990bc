import type { ReactNode } from "react";
import { SyncWatcher } from "@/components/shell/sync-watcher";
import { TopBar } from "@/components/shell/top-bar";
import { pageContext, pageSyncStatus } from "@/lib/server/routes/page";

export default async function DashboardLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const context = await pageContext();
  const status = await pageSyncStatus();
  return (
    <>
      <a
        href="#main"
        className="sr-only rounded-md bg-surface px-3 py-2 focus:not-sr-only focus:absolute focus:top-1 focus:left-1 focus:z-50"
      >
        Skip to content
      </a>
      <TopBar actor={context.actor} demo={context.runtime.settings.demo} />
      <main id="main" className="mx-auto max-w-[1480px] px-4 pt-5 pb-16 sm:px-6">
        {status && <SyncWatcher rendered={status} />}
        {children}
      </main>
    </>
  );
}
