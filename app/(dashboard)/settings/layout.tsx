import type { ReactNode } from "react";
import { SettingsScope } from "@/components/people/read-only";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { can } from "@/lib/core/permissions/access";
import { pageContext } from "@/lib/server/routes/page";

/** Who has access, and under which rules. An auditor may read these. */
const ACCESS = ["People", "Groups", "Access", "Owners", "Tokens", "CI", "Approvals"];
const OTHERS = ["Masking", "Forges", "Webhooks", "Mail", "System"];

export default async function SettingsLayout({ children }: { children: ReactNode }): Promise<ReactNode> {
  const readOnly = !can((await pageContext()).actor, "admin");
  const labels = readOnly ? ACCESS : [...ACCESS, ...OTHERS];
  const tabs = labels.map((label) => ({ label, href: `/settings/${label.toLowerCase()}` }));
  return (
    <>
      <PageHeader title="Settings" description={readOnly ? "Only an admin can change these." : undefined} />
      <Tabs
        tabs={readOnly ? tabs : [{ label: "Get started", href: "/settings/start" }, ...tabs]}
        label="Settings"
        className="-mt-3 mb-5"
      />
      <SettingsScope readOnly={readOnly}>{children}</SettingsScope>
    </>
  );
}
