import type { ReactNode } from "react";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";

const tabs = [
  { label: "Inventory", href: "/estate" },
  { label: "Search", href: "/search" },
  { label: "Outputs", href: "/estate/outputs" },
  { label: "Compare", href: "/estate/compare" },
  { label: "Anomalies", href: "/estate/anomalies" },
];

/** The top of every page that looks across all apps. */
export function EstateHeader({ description, actions }: { description: ReactNode; actions?: ReactNode }): ReactNode {
  return (
    <div className="mb-4">
      <PageHeader title="Explore" description={description} actions={actions} />
      <Tabs className="-mt-3 max-sm:gap-0 max-sm:*:px-1.5" tabs={tabs} />
    </div>
  );
}
