import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { DriftScreen } from "@/components/drift/drift-screen";
import { getDrift } from "@/lib/review/drift/service";
import { appTitle } from "@/lib/server/routes/app-title";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { getCurrentAppDetail } from "@/lib/state/locks/current";

export const generateMetadata = appTitle("Drift");

export default async function DriftPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const { appId } = await props.params;
  const detail = await orRefusalPage(getCurrentAppDetail(context, appId));
  return (
    <>
      <AppHeader detail={detail} tab="drift" />
      <DriftScreen
        context={context}
        drift={await orRefusalPage(getDrift(context, appId))}
        query={await queryOf(props)}
      />
    </>
  );
}
