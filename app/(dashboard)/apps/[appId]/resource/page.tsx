import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { BiographyView } from "@/components/blame/biography-view";
import { attempt, Problem } from "@/components/estate/attempt";
import { RestoreButton } from "@/components/rollback/restore-button";
import { blameOf, historyOf, openBiography } from "@/lib/insight/blame/service";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { appPath } from "@/lib/state/apps/links";
import { withApp } from "@/lib/state/apps/service";
import { getCurrentAppDetail } from "@/lib/state/locks/current";

export const metadata: Metadata = { title: "Resource history" };

export default async function ResourcePage(props: PageProps<"appId">): Promise<ReactNode> {
  const [context, { appId }, params] = [await pageContext(), await props.params, await queryOf(props)];
  const { resource = "", version, cursor, attribute = "" } = Object.fromEntries(params);
  const detail = await orRefusalPage(getCurrentAppDetail(context, appId));
  const { value, problem } = await attempt(async () => {
    const biography = await openBiography(withApp(context, detail.app, detail.head), appId, resource, version);
    const history = await historyOf(context.runtime, biography, { limit: 20, cursor });
    return { biography, history, blame: await blameOf(context.runtime, biography, { filter: attribute }) };
  });
  return (
    <>
      <AppHeader detail={detail} tab="resources" version={version} />
      {problem && (
        <Problem href={appPath(appId)} action="Go to the app">
          {problem}
        </Problem>
      )}
      {value && (
        <BiographyView
          {...value}
          params={params}
          action={<RestoreButton context={context} biography={value.biography} />}
        />
      )}
    </>
  );
}
