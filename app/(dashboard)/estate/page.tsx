import { ArrowLeft, Download } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { attempt, Problem } from "@/components/estate/attempt";
import { EstateHeader } from "@/components/estate/estate-header";
import { InventoryChart } from "@/components/estate/inventory-chart";
import { InventoryOverview, largestOf, UseTable } from "@/components/estate/inventory-view";
import { Pager } from "@/components/estate/pager";
import { ButtonLink, buttonClass } from "@/components/ui/button";
import { plural } from "@/lib/core/text/words";
import { inventoryKinds, listUses, summariseUses, usesOf } from "@/lib/insight/estate/inventory";
import { withParams } from "@/lib/insight/estate/links";
import { slicePage } from "@/lib/platform/http/paging";
import { orRefusalPage, type PageProps, pageContext, queryOf } from "@/lib/server/routes/page";

export const metadata: Metadata = { title: "Inventory" };

export default async function InventoryPage(props: PageProps): Promise<ReactNode> {
  const [context, params] = [await pageContext(), await queryOf(props)];
  const kind = inventoryKinds.find((candidate) => candidate === params.get("kind"));
  const name = (kind && params.get("name")) || undefined;
  const uses = await orRefusalPage(listUses(context));
  const inventory = summariseUses(uses);
  const paging = { limit: 100, cursor: params.get("cursor") ?? undefined };

  const { value: detail, problem } = await attempt(async () => {
    if (!kind) return undefined;
    if (name) {
      const own = usesOf(uses, { kind, name });
      const page = slicePage(own, paging);
      return { next: page.next, view: <UseTable kind={kind} name={name} page={page} total={own.length} /> };
    }
    const { items, next } = slicePage(inventory.kinds[kind], paging);
    return { next, view: <InventoryChart kind={kind} entries={items} largest={largestOf(inventory, kind)} /> };
  });

  const csv = (
    <a
      href={withParams("/api/v1/estate/inventory/uses", { format: "csv", kind, name })}
      download
      className={buttonClass()}
    >
      <Download aria-hidden /> Export CSV
    </a>
  );
  return (
    <>
      <EstateHeader
        description={`${plural(inventory.resources, "managed resource")} in ${plural(inventory.apps, "app")}.`}
        actions={csv}
      />
      {problem && (
        <Problem href="/estate" action="Start again">
          {problem}
        </Problem>
      )}
      {!kind && <InventoryOverview inventory={inventory} />}
      {detail && (
        <>
          <ButtonLink href="/estate" variant="ghost" size="sm" className="mb-2">
            <ArrowLeft aria-hidden /> Whole inventory
          </ButtonLink>
          {detail.view}
          <Pager path="/estate" params={params} next={detail.next} />
        </>
      )}
    </>
  );
}
