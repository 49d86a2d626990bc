import type { Metadata } from "next";
import type { ReactNode } from "react";
import { IndexCard } from "@/components/system/index-card";
import { InstallationCard } from "@/components/system/installation-card";
import { SourcesCard } from "@/components/system/sources-card";
import { getSystemStatus } from "@/lib/admin/operations/system";
import { orRefusalPage, pageContext } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "System" };

export default async function SystemPage(): Promise<ReactNode> {
  const status = await orRefusalPage(getSystemStatus(await pageContext()));
  return (
    <div className="space-y-4">
      <InstallationCard status={status} />
      <SourcesCard sources={status.sources} />
      <IndexCard index={status.index} />
    </div>
  );
}
