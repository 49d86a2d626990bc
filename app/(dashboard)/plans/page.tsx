import { Inbox } from "lucide-react";
import type { ReactNode } from "react";
import { NoPlans } from "@/components/plans/no-plans";
import { PlanBrowser } from "@/components/plans/plan-browser";
import { UploadButton } from "@/components/plans/upload-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { can } from "@/lib/core/permissions/access";
import { countAwaiting } from "@/lib/review/change-sets/inbox";
import { appsTakingPlans } from "@/lib/review/plans/list";
import { type InboxView, inboxViews } from "@/lib/review/plans/model";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Plans" };

const views: Record<InboxView, { label: string; empty?: [title: string, advice: string] }> = {
  waiting: {
    label: "Waiting for me",
    empty: ["Nothing is waiting for you", "Plans that need your review appear here."],
  },
  mine: {
    label: "Mine",
    empty: [
      "You have no plans",
      "Those you upload appear here, as do those that CI submits under one of your addresses or logins.",
    ],
  },
  active: { label: "Active", empty: ["No plan is under way", "Every plan has been applied or closed."] },
  applied: {
    label: "Recently applied",
    empty: ["Nothing has been applied yet", "Plans appear here once they are applied."],
  },
  all: { label: "All" },
};

export default async function PlansPage(props: PageProps): Promise<ReactNode> {
  const context = await pageContext();
  const params = await queryOf(props);
  const [waiting, apps] = await Promise.all([
    orRefusalPage(countAwaiting(context)),
    can(context.actor, "plan:submit", "any") && appsTakingPlans(context),
  ]);
  const view = inboxViews.find((known) => known === params.get("view")) ?? (waiting ? "waiting" : "all");
  const tabs = inboxViews.map((name) => ({
    label: views[name].label,
    href: `/plans?view=${name}`,
    active: name === view,
    count: name === "waiting" ? waiting : undefined,
  }));
  const [title, advice] = views[view].empty ?? [];
  return (
    <>
      <PageHeader title="Plans" actions={apps && <UploadButton to={{ apps }} />} />
      <Tabs tabs={tabs} label="Views" className="-mt-3 mb-4" />
      <PlanBrowser
        context={context}
        params={params}
        scope={{ view }}
        empty={
          title ? (
            <EmptyState icon={<Inbox />} title={title}>
              {advice}
            </EmptyState>
          ) : (
            <NoPlans />
          )
        }
      />
    </>
  );
}
