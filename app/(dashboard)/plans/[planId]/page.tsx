import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { cache, type ReactNode } from "react";
import { OutputReaders } from "@/components/estate/output-readers";
import { MaskingScope } from "@/components/masking/scope";
import { SetPlace } from "@/components/plans/set-place";
import { PlanReview } from "@/components/reviews/plan-review";
import { can } from "@/lib/core/permissions/access";
import { placeOfPlan } from "@/lib/review/change-sets/plan-place";
import { comparisonQuery } from "@/lib/review/plans/compare";
import { findPlan, openReview } from "@/lib/review/plans/screen";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

/** Shared by the title and the page, so that a refusal is audited once. */
const findOnce = cache(async (planId: string) => orRefusalPage(findPlan(await pageContext(), planId)));

export async function generateMetadata({ params }: PageProps<"planId">): Promise<Metadata> {
  return { title: (await findOnce((await params).planId)).plan.title };
}

export default async function PlanPage(props: PageProps<"planId">): Promise<ReactNode> {
  const context = await pageContext();
  const detail = await findOnce((await props.params).planId);
  const { id: planId, appId } = detail.plan;
  const params = await queryOf(props);
  const choice = comparisonQuery.safeParse(Object.fromEntries(params)).data ?? notFound();
  const [screen, place] = await Promise.all([
    orRefusalPage(openReview(context, detail, choice, params)),
    placeOfPlan(context, detail),
  ]);
  return (
    <MaskingScope appId={appId} isAdmin={can(context.actor, "admin")}>
      <PlanReview request={`${planId} ${choice.revision} ${choice.since}`} screen={screen}>
        {place && <SetPlace place={place} applied={detail.plan.applyState === "applied"} />}
        {screen.outputs.length > 0 && <OutputReaders context={context} appId={appId} outputs={screen.outputs} />}
      </PlanReview>
    </MaskingScope>
  );
}
