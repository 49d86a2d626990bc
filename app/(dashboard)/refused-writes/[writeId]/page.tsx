import type { Metadata } from "next";
import type { ReactNode } from "react";
import { BothSides } from "@/components/backend/both-sides";
import { RefusalActions } from "@/components/backend/refused-write-card";
import { WayOn } from "@/components/backend/way-on";
import { DiffView } from "@/components/diff/diff-view";
import { Callout } from "@/components/ui/callout";
import { PageHeader } from "@/components/ui/page-header";
import { appLabel } from "@/lib/core/terraform/workspace";
import { openingOf } from "@/lib/platform/diffs/reading";
import { explain } from "@/lib/platform/http/responses";
import { isStorageError } from "@/lib/platform/storage/port/storage";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { compareRefusedWrite } from "@/lib/writes/recovery/compare";

export const metadata: Metadata = { title: "Refused write" };

const breadcrumbs = [
  { label: "Apps", href: "/" },
  { label: "Refused writes", href: "/refused-writes" },
];

export default async function RefusedWritePage(props: PageProps<"writeId">): Promise<ReactNode> {
  const context = await pageContext();
  const { writeId } = await props.params;
  const compared = await orRefusalPage(compareRefusedWrite(context, writeId)).catch((error: unknown) => {
    if (isStorageError(error)) return { fault: explain(error)?.message };
    throw error;
  });
  if ("fault" in compared)
    return (
      <>
        <PageHeader breadcrumbs={breadcrumbs} title="Refused write" />
        <Callout tone="danger" title="It cannot be compared until storage answers">
          {compared.fault}
        </Callout>
      </>
    );
  const { write, outlook, diff, stamp } = compared;
  return (
    <>
      <PageHeader
        breadcrumbs={breadcrumbs}
        title={`Refused write to ${appLabel(write)}`}
        description={write.reason}
        actions={<RefusalActions write={write} actor={context.actor} />}
      />
      <div className="space-y-4">
        <WayOn write={write} outlook={outlook} />
        <BothSides write={write} outlook={outlook} />
        {diff && (
          <section aria-labelledby="difference">
            <h2 id="difference" className="mb-2 font-semibold">
              From the current state to the refused write
            </h2>
            <DiffView
              key={stamp}
              opening={await openingOf(context.runtime, diff, await queryOf(props))}
              source={`/api/v1/refused-writes/${write.id}/view?head=${outlook.head?.stamp ?? "none"}`}
            />
          </section>
        )}
      </div>
    </>
  );
}
