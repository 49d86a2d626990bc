import { Clock } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { attempt } from "@/components/estate/attempt";
import { Pager } from "@/components/estate/pager";
import { PeriodPicker } from "@/components/timeline/period-picker";
import { WriteList } from "@/components/timeline/write-list";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { PageHeader } from "@/components/ui/page-header";
import { getActivity, listTimeline, timelineFilter } from "@/lib/insight/timeline/service";
import { parseInput } from "@/lib/platform/http/body";
import { type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Timeline" };

export default async function TimelinePage(props: PageProps): Promise<ReactNode> {
  const [context, params] = [await pageContext(), await queryOf(props)];
  const { value, problem } = await attempt(async () => {
    const filter = parseInput(timelineFilter, Object.fromEntries(params));
    const cursor = params.get("cursor") ?? undefined;
    return {
      activity: await getActivity(context, filter),
      page: await listTimeline(context, { ...filter, cursor, limit: 50 }),
    };
  });
  return (
    <>
      <PageHeader title="Timeline" description="Every write to every app." />
      <PeriodPicker activity={value?.activity} problem={problem} />
      {value && (
        <>
          {value.page.items.length > 0 ? (
            <WriteList items={value.page.items} utc={params.get("zone") === "utc"} />
          ) : (
            <Card>
              <EmptyState icon={<Clock />} title="No state was written in this period">
                Choose a longer period, or clear the app filter.
              </EmptyState>
            </Card>
          )}
          <Pager path="/timeline" params={params} next={value.page.next} nextLabel="Older writes" />
        </>
      )}
    </>
  );
}
