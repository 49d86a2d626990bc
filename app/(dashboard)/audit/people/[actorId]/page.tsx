import type { ReactNode } from "react";
import { AuditLog } from "@/components/audit/audit-log";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { personPath } from "@/lib/insight/audit/sentence";
import { whoInLog } from "@/lib/insight/audit/service";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Activity" };

export default async function PersonAuditPage(props: PageProps<"actorId">): Promise<ReactNode> {
  const context = await pageContext();
  const actorId = decodeURIComponent((await props.params).actorId).replaceAll("\0", "");
  const { label, hint } = await orRefusalPage(whoInLog(context, actorId));
  const query = await queryOf(props);
  const about = query.get("about") === actorId;
  const path = personPath(actorId);
  return (
    <>
      <PageHeader breadcrumbs={[{ label: "Audit", href: "/audit" }]} title={label} description={hint} />
      <Tabs
        className="-mt-3 mb-4"
        tabs={[
          { label: "Activity", href: path, active: !about },
          { label: "Changes to their access", href: `${path}?about=${encodeURIComponent(actorId)}`, active: about },
        ]}
      />
      <AuditLog context={context} path={path} query={query} fixed={about ? {} : { actor: actorId }} />
    </>
  );
}
