import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { PlanOutputReaders } from "@/components/estate/output-readers";
import { PlanReview } from "@/components/reviews/plan-review";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/http/page";
import { comparisonQuery } from "@/lib/plans/compare";
import { openReview } from "@/lib/reviews/screen";

export const metadata: Metadata = { title: "Plan" };

export default async function PlanPage(props: PageProps<"planId">): Promise<ReactNode> {
  const context = await pageContext();
  const { planId } = await props.params;
  const params = await queryOf(props);
  const choice = comparisonQuery.safeParse(Object.fromEntries(params)).data ?? notFound();
  const screen = await orRefusalPage(openReview(context, planId, choice, params));
  return (
    <PlanReview request={`${planId} ${choice.revision} ${choice.since}`} screen={screen}>
      <PlanOutputReaders context={context} planId={planId} revision={screen.reading.revision} />
    </PlanReview>
  );
}
