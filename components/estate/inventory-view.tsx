import { Boxes } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card, CardHeader } from "@/components/ui/card";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Table, TBody, Td, THead, Th, Tr } from "@/components/ui/table";
import { plural } from "@/lib/core/text/words";
import { type Inventory, type InventoryKind, inventoryKinds, type Use } from "@/lib/insight/estate/inventory";
import { searchFilter, searchPath } from "@/lib/insight/estate/links";
import type { Page } from "@/lib/platform/http/paging";
import { AppLink } from "./app-link";
import { InventoryChart, inventoryTitles, sizeOf } from "./inventory-chart";

const BARS_IN_OVERVIEW = 8;

export function largestOf({ kinds }: Inventory, kind: InventoryKind): number {
  return kinds[kind].reduce((most, entry) => Math.max(most, sizeOf(kind, entry)), 1);
}

export function InventoryOverview({ inventory }: { inventory: Inventory }): ReactNode {
  if (inventory.apps === 0) {
    return (
      <Card>
        <EmptyState
          icon={<Boxes />}
          title="No app holds a resource yet"
          action={<ButtonLink href="/">Go to Apps</ButtonLink>}
        >
          The inventory fills in as states are read.
        </EmptyState>
      </Card>
    );
  }
  return (
    <div className="grid gap-4 lg:grid-cols-2">
      {inventoryKinds.map((kind) => (
        <InventoryChart
          key={kind}
          kind={kind}
          entries={inventory.kinds[kind].slice(0, BARS_IN_OVERVIEW)}
          total={inventory.kinds[kind].length}
          largest={largestOf(inventory, kind)}
        />
      ))}
    </div>
  );
}

interface UseTableProps {
  kind: InventoryKind;
  name: string;
  page: Page<Use>;
  total: number;
}

/** The apps that use one version, provider, type or module. */
export function UseTable({ kind, name, page, total }: UseTableProps): ReactNode {
  const filters = kind === "terraform" ? ["is:managed"] : [searchFilter(kind, `=${name}`), "is:managed"];
  const everywhere = kind !== "terraform" && (
    <ButtonLink size="sm" href={searchPath(filters.join(" "))}>
      List the resources
    </ButtonLink>
  );
  return (
    <Card>
      <CardHeader
        title={<code>{name}</code>}
        description={`${inventoryTitles[kind]} · used by ${plural(total, "app")}`}
        actions={everywhere}
      />
      <Table>
        <THead>
          <Tr>
            <Th>App</Th>
            <Th>Key</Th>
            <Th className="text-right">Resources</Th>
          </Tr>
        </THead>
        <TBody>
          {page.items.map(({ app, resources }) => (
            <Tr key={app.id}>
              <Td>
                <AppLink app={app} />
              </Td>
              <Td className="wrap-anywhere font-mono text-fg-muted text-xs">{app.key}</Td>
              <Td className="text-right tabular-nums">
                <Link href={searchPath([...filters, searchFilter("app", app.id)].join(" "))} className="link">
                  {plural(resources, "resource")}
                </Link>
              </Td>
            </Tr>
          ))}
        </TBody>
      </Table>
    </Card>
  );
}
