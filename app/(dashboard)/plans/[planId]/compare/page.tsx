import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { PlanBrowser } from "@/components/plans/plan-browser";
import { PlanComparison } from "@/components/plans/plan-comparison";
import { EmptyState } from "@/components/ui/empty-state";
import { PageHeader } from "@/components/ui/page-header";
import { openingOf } from "@/lib/platform/diffs/reading";
import { compareSides, comparisonQuery } from "@/lib/review/plans/compare";
import { getPlan, planPath } from "@/lib/review/plans/service";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata = { title: "Compare plans" };

export default async function ComparePlansPage(props: PageProps<"planId">): Promise<ReactNode> {
  const context = await pageContext();
  const params = await queryOf(props);
  const choice = comparisonQuery.safeParse(Object.fromEntries(params)).data ?? notFound();
  const detail = await orRefusalPage(getPlan(context, (await props.params).planId));
  const other = choice.against ? await orRefusalPage(getPlan(context, choice.against)) : undefined;
  const { id, title, revision } = detail.plan;
  const to = { detail, revision: choice.revision ?? revision };
  const from = other && { detail: other, revision: choice.since ?? other.plan.revision };
  return (
    <>
      <PageHeader
        breadcrumbs={[
          { label: "Plans", href: "/plans" },
          { label: title, href: planPath(id) },
        ]}
        title="Compare plans"
        description={
          !from && "Choose the plan to compare this one with, such as the same change for another environment."
        }
      />
      {from ? (
        <PlanComparison
          {...{ from, to }}
          opening={
            await openingOf(context.runtime, await orRefusalPage(compareSides(context.runtime, from, to)), params)
          }
        />
      ) : (
        <PlanBrowser
          {...{ context, params }}
          except={id}
          hrefOf={(against) => `/plans/${id}/compare?revision=${to.revision}&against=${against}`}
          empty={<EmptyState title="There is no other plan yet">Upload one, then come back to compare.</EmptyState>}
        />
      )}
    </>
  );
}
