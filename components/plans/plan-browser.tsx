import { SearchX } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { ListKeys } from "@/components/ui/list-keys";
import type { Page } from "@/lib/platform/http/paging";
import { isServiceError } from "@/lib/platform/process/errors";
import type { Context } from "@/lib/platform/runtime/context";
import { type InboxItem, listInbox } from "@/lib/review/change-sets/inbox";
import { listPlans, type PlanFilter, plansActivity } from "@/lib/review/plans/list";
import { planStatuses } from "@/lib/review/plans/model";
import { PlanFilters } from "./plan-filters";
import { PlanList } from "./plan-list";

const PLANS_PER_PAGE = 50;

interface PlanBrowserProps {
  context: Context;
  /** The page's query, which holds the filters and the cursor. */
  params: URLSearchParams;
  /** Which plans the page is about, before the reader's filters. With a view, a change set is one item. */
  scope?: PlanFilter;
  /** A plan to leave out. */
  except?: string;
  hrefOf?: (planId: string) => string;
  actions?: ReactNode;
  /** Shown when the scope has no plans at all. */
  empty: ReactNode;
}

async function listEachPlan(context: Context, filter: PlanFilter): Promise<Page<InboxItem>> {
  const { items, next } = await listPlans(context, filter);
  return {
    items: items.map((detail) => ({ id: detail.plan.id, activeAt: detail.plan.updatedAt, plans: [detail] })),
    next,
  };
}

/** A list of plans with its filters and pages, which keeps itself current. */
export async function PlanBrowser(props: PlanBrowserProps): Promise<ReactNode> {
  const { context, params, scope, except, hrefOf, actions, empty } = props;
  const status = planStatuses.find((known) => known === params.get("status"));
  const [q, cursor] = [params.get("q") || undefined, params.get("cursor") || undefined];
  const filter = { ...scope, status, q, limit: PLANS_PER_PAGE };
  const list = scope?.view ? listInbox : listEachPlan;
  const listing = list(context, { ...filter, cursor }).catch((error: unknown) => {
    // A cursor cut short in copying leads to the first page.
    if (isServiceError(error, "invalid")) return list(context, filter);
    throw error;
  });
  const [activity, page] = await Promise.all([plansActivity(context), listing]);
  const [items, next] = [page.items.filter(({ id }) => id !== except), page.next];
  const keep = scope?.view && { view: scope.view };
  const linkWith = (changes: Record<string, string>): string => {
    const fields = Object.entries({ ...keep, ...Object.fromEntries(params), ...changes });
    return `?${new URLSearchParams(fields.filter(([, value]) => value))}`;
  };
  const noMatch = (
    <EmptyState
      icon={<SearchX />}
      title="No plan matches"
      action={<ButtonLink href={linkWith({ q: "", status: "", cursor: "" })}>Clear filters</ButtonLink>}
    />
  );
  return (
    <div className="space-y-3">
      <div className="flex flex-wrap items-center gap-2">
        <PlanFilters activity={activity} keep={keep} />
        {actions}
        <ListKeys />
      </div>
      <Card>
        {items.length > 0 ? (
          <PlanList items={items} hrefOf={hrefOf} ofOneApp={Boolean(scope?.appId)} />
        ) : q || status || cursor ? (
          noMatch
        ) : (
          empty
        )}
      </Card>
      {(cursor || next) && (
        <nav aria-label="Pages" className="flex justify-center gap-2">
          {cursor && <ButtonLink href={linkWith({ cursor: "" })}>Newest</ButtonLink>}
          {next && <ButtonLink href={linkWith({ cursor: next })}>Older</ButtonLink>}
        </nav>
      )}
    </div>
  );
}
