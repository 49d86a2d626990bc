import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { AppHeader } from "@/components/apps/app-header";
import { newRollbackScreen, requestScreen } from "@/components/rollback/screens";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { getCurrentAppDetail } from "@/lib/state/locks/current";

export const metadata: Metadata = { title: "Roll back" };

export default async function RollbackPage(props: PageProps<"appId">): Promise<ReactNode> {
  const context = await pageContext();
  const [{ appId }, query] = [await props.params, await queryOf(props)];
  const [from, request] = [query.get("to") || query.get("undo"), query.get("request")];
  const input = { context, appId, query };
  // Before the header, which then shows the head and lock that the preview has just read.
  const screen = request ? await requestScreen(input, request) : from && (await newRollbackScreen(input));
  const detail = await orRefusalPage(getCurrentAppDetail(context, appId));
  if (!screen) redirect(`/apps/${detail.app.id}/history`);
  return (
    <>
      <AppHeader detail={detail} tab="history" />
      {screen}
    </>
  );
}
