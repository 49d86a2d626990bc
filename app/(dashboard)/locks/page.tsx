import type { Metadata } from "next";
import type { ReactNode } from "react";
import { LockList } from "@/components/locks/lock-list";
import { PendingRollbacks } from "@/components/rollback/pending-rollbacks";
import { PageHeader } from "@/components/ui/page-header";
import { orRefusalPage, pageContext, pageSourceIsFailing } from "@/lib/server/routes/page";
import { listLocks } from "@/lib/state/locks/service";

export const metadata: Metadata = { title: "Locks" };

export default async function LocksPage(): Promise<ReactNode> {
  const context = await pageContext();
  const locks = await orRefusalPage(listLocks(context));
  const outOfDate = await pageSourceIsFailing();
  const unseen = new Set(context.runtime.sources.map((source) => source.locks.unseenKind));
  return (
    <>
      <PageHeader
        title="Locks"
        description="Held locks, oldest first. Who holds one, and since when, is as its client reports it."
      />
      <PendingRollbacks context={context} />
      <LockList locks={locks} actor={context.actor} outOfDate={outOfDate} unseen={[...unseen].join(" ")} />
    </>
  );
}
