import { FileText } from "lucide-react";
import type { ReactNode } from "react";
import { AuditLog } from "@/components/audit/audit-log";
import { VerifyButton } from "@/components/audit/verify-button";
import { ButtonLink } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/lib/core/permissions/access";
import { type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Audit" };

export default async function AuditPage(props: PageProps): Promise<ReactNode> {
  const context = await pageContext();
  return (
    <>
      <PageHeader
        title="Audit"
        description="Who did what, when and from where. Verify shows whether entries were changed or removed."
        actions={
          <>
            <ButtonLink href="/audit/report">
              <FileText aria-hidden /> Change report and evidence
            </ButtonLink>
            {can(context.actor, "view") && <VerifyButton />}
          </>
        }
      />
      <AuditLog context={context} path="/audit" query={await queryOf(props)} />
    </>
  );
}
