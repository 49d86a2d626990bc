import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RefusedWriteCard } from "@/components/backend/refused-write-card";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { PageHeader } from "@/components/ui/page-header";
import { Tabs } from "@/components/ui/tabs";
import { encodeCursor } from "@/lib/platform/http/paging";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";
import { listRefusedWrites } from "@/lib/writes/backend/refused";

export const metadata: Metadata = { title: "Refused writes" };

const PAGE_SIZE = 50;

export default async function RefusedWritesPage(props: PageProps): Promise<ReactNode> {
  const context = await pageContext();
  const query = await queryOf(props);
  const all = query.get("show") === "all";
  const page = Number(/^[1-9]\d{0,5}$/.exec(query.get("page") ?? "")?.[0] ?? 1);
  const { items, next } = await orRefusalPage(
    listRefusedWrites(context, { limit: PAGE_SIZE, cursor: encodeCursor((page - 1) * PAGE_SIZE), dismissed: all }),
  );
  const tabs = [
    { label: "Waiting", href: "/refused-writes", active: !all },
    { label: "All", href: "/refused-writes?show=all", active: all },
  ];
  return (
    <>
      <PageHeader
        breadcrumbs={[{ label: "Apps", href: "/" }]}
        title="Refused writes"
        description="Terraform sends its state after it has changed the infrastructure, so a refused write may be the only record of those changes."
      />
      <Tabs tabs={tabs} className="mb-4" />
      <div className="space-y-4">
        {items.length === 0 && (
          <Card>
            <EmptyState icon={<CircleCheck />} title="No refused writes to deal with">
              When the HTTP backend refuses a state, it keeps the file and lists it here.
            </EmptyState>
          </Card>
        )}
        {items.map((write) => (
          <RefusedWriteCard key={write.id} write={write} actor={context.actor} />
        ))}
        {next && <ButtonLink href={`/refused-writes?${all ? "show=all&" : ""}page=${page + 1}`}>Older</ButtonLink>}
      </div>
    </>
  );
}
