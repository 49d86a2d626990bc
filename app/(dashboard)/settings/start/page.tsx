import type { ReactNode } from "react";
import { KeepFresh } from "@/components/apps/keep-fresh";
import { Checklist } from "@/components/first-run/checklist";
import { getSetUpProgress } from "@/lib/admin/first-run/progress";
import { orRefusalPage, pageContext, pageSyncStatus } from "@/lib/server/routes/page";

export const metadata = { title: "Get started" };

export default async function StartPage(): Promise<ReactNode> {
  const context = await pageContext();
  const progress = await orRefusalPage(getSetUpProgress(context, await pageSyncStatus()));
  return (
    <>
      <KeepFresh />
      <Checklist expanded runtime={context.runtime} progress={progress} />
    </>
  );
}
