import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { NoPlans } from "@/components/plans/no-plans";
import { PlanBrowser } from "@/components/plans/plan-browser";
import { UploadButton } from "@/components/plans/upload-dialog";
import { can } from "@/lib/core/permissions/access";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { getCurrentAppDetail } from "@/lib/state/locks/current";

export const metadata = { title: "Plans" };

export default async function AppPlansPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const detail = await orRefusalPage(getCurrentAppDetail(context, (await props.params).appId));
  const { app } = detail;
  return (
    <>
      <AppHeader detail={detail} tab="plans" />
      <PlanBrowser
        context={context}
        params={await queryOf(props)}
        scope={{ appId: app.id }}
        actions={can(context.actor, "plan:submit", app) && <UploadButton to={{ appId: app.id }} />}
        empty={<NoPlans />}
      />
    </>
  );
}
