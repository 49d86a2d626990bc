import type { Metadata } from "next";
import type { ReactNode } from "react";
import { IndexCard } from "@/components/system/index-card";
import { InstallationCard } from "@/components/system/installation-card";
import { SourcesCard } from "@/components/system/sources-card";
import { orRefusalPage, pageContext } from "@/lib/http/page";
import { getSystemStatus } from "@/lib/operations/system";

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
